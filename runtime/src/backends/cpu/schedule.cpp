#include "runtime/src/backends/cpu/schedule.hpp"

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstring>
#include <thread>
#include <utility>

namespace dpcxx::runtime::cpu {

static thread_local SpinDetector *detector = nullptr;

SpinDetector::SpinDetector(Loop &groups, uint64_t begin, uint64_t end)
    : index(begin), end(end), groups(groups) {
  detector = this;
}

SpinDetector::~SpinDetector() { detector = nullptr; }

SpinDetector &SpinDetector::current() { return *detector; }

void SpinDetector::noteSpin() {
  constexpr uint64_t SpinsPerLook = 64, SpinLimitNanoseconds = 2'000'000;
  if (std::exchange(spinningIndex, index) != index)
    spins = 0;
  if (++spins % SpinsPerLook != 0)
    return;
  const uint64_t now = steadyNanoseconds();
  if (spins == SpinsPerLook)
    firstSpinTime = now;
  if (now - firstSpinTime < SpinLimitNanoseconds)
    return;
  if (!compensation &&
      (compensation = ThreadPool::CompensationThread::start(groups, index + 1, end)))
    end = index + 1;
  std::this_thread::yield();
}

using Status = abi::CpuItemStatus;

static bool canRun(Status status) { return status <= Status::Yielded; }

/// Of the work-items that can run. Without branches, so that the loop is vectorised.
static abi::CpuPoint earliestPoint(const abi::CpuSchedule &schedule, size_t begin, size_t end) {
  abi::CpuPoint earliest = abi::CpuNoPoint;
  for (size_t i = begin; i < end; ++i) {
    const abi::CpuPoint point = schedule.points[i];
    earliest = std::min(earliest, canRun(schedule.statuses[i]) ? point : abi::CpuNoPoint);
  }
  return earliest;
}

/// The first of the flags from `begin` on that has this value, or `end`.
static size_t findFlag(const uint8_t *flags, size_t begin, size_t end, bool value) {
  const void *found = std::memchr(flags + begin, value, end - begin);
  return found ? static_cast<const uint8_t *>(found) - flags : end;
}

/// The earliest point might never end, so all who can run take turns: those who have yielded, and
/// those whom nobody in their own sub-group lags behind. Those who lag may also be spinning until
/// one that only keeps in step acts. If that goes on for long, the work-group gives up lock step
/// until its next barrier.
static abi::CpuPoint takeTurns(abi::CpuSchedule &schedule) {
  constexpr uint32_t Patience = 256;
  const auto [points, statuses, active, begin, end, size, lastTurn, turnsHeldUp] = schedule;
  const Status leastFree = turnsHeldUp < Patience ? Status::Yielded : Status::Stepping;
  // Bytes and no branches, so that the loop is vectorised.
  uint8_t isHeldUp = 0;
  for (size_t first = size_t(begin) / size * size; first < end; first += size) {
    const size_t last = std::min<size_t>(first + size, end);
    const abi::CpuPoint earliest = earliestPoint(schedule, first, last);
    for (size_t i = first; i < last; ++i) {
      const Status status = statuses[i];
      const uint8_t mayRun =
          uint8_t(canRun(status)) & (uint8_t(status >= leastFree) | uint8_t(points[i] == earliest));
      active[i] = mayRun;
      isHeldUp |= uint8_t(status == Status::Stepping) & (mayRun ^ 1);
    }
  }
  if (!isHeldUp && turnsHeldUp < Patience)
    schedule.turnsHeldUp = 0;
  size_t turn = findFlag(active, std::clamp(lastTurn + 1, begin, end), end, true);
  if (turn == end)
    turn = findFlag(active, begin, end, true);
  assert(turn != end);
  const abi::CpuPoint point = points[turn];
  for (size_t i = begin; i < end; ++i)
    active[i] &= points[i] == point;
  if (statuses[turn] == Status::Yielded) {
    schedule.turnsHeldUp += isHeldUp;
    detector->noteSpin();
  }
  // Those who run now have had their turn.
  schedule.turn = findFlag(active, turn, end, false) - 1;
  return point;
}

abi::CpuPoint scheduleWorkItems(abi::CpuSchedule *schedule) {
  const auto [points, statuses, active, begin, end, yieldingSize, turn, turnsHeldUp] = *schedule;
  abi::CpuPoint point = earliestPoint(*schedule, begin, end);
  if (point == abi::CpuNoPoint) {
    for (size_t i = begin; i < end; ++i)
      statuses[i] = statuses[i] == Status::AtBarrier ? Status::Ready : statuses[i];
    point = earliestPoint(*schedule, begin, end);
    // Nobody spins any more, and what follows the barrier may count on lock step again.
    schedule->turnsHeldUp = 0;
  }
  if (point == abi::CpuNoPoint)
    return point;
  if (yieldingSize != 0)
    point = takeTurns(*schedule);
  else
    for (size_t i = begin; i < end; ++i)
      active[i] = (points[i] == point) & uint8_t(canRun(statuses[i]));
  while (statuses[schedule->begin] == Status::Done)
    ++schedule->begin;
  while (statuses[schedule->end - 1] == Status::Done)
    --schedule->end;
  return point;
}

} // namespace dpcxx::runtime::cpu
