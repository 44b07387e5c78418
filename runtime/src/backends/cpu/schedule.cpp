#include "runtime/src/backends/cpu/schedule.hpp"

#include <algorithm>
#include <cstddef>
#include <thread>
#include <utility>

namespace dpcxx::runtime::cpu {

static thread_local SpinDetector *detector = nullptr;

SpinDetector::SpinDetector(Loop &groups, uint64_t begin, uint64_t end)
    : index(begin), end(end), groups(groups) {
  detector = this;
}

SpinDetector::~SpinDetector() { detector = nullptr; }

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

static uint32_t earliestOf(const uint32_t *states, size_t begin, size_t end) {
  uint32_t earliest = abi::CpuItemDone;
  for (size_t i = begin; i < end; ++i)
    earliest = states[i] < earliest ? states[i] : earliest;
  return earliest;
}

/// The earliest point might never end, so all who can run take turns: those who have yielded, and
/// those whom nobody in their own sub-group lags behind.
static uint32_t takeTurns(const uint32_t *states, uint8_t *active, abi::CpuSchedule &schedule) {
  const size_t size = schedule.yieldingSubGroupSize, begin = schedule.begin, end = schedule.end;
  for (size_t first = begin / size * size; first < end; first += size) {
    const size_t last = std::min(first + size, end);
    const uint32_t earliest = earliestOf(states, first, last);
    for (size_t i = first; i < last; ++i)
      active[i] = states[i] < abi::CpuItemWaits &&
                  (states[i] == earliest || states[i] & abi::CpuItemYields);
  }
  do
    schedule.turn = schedule.turn + 1 < end ? schedule.turn + 1 : begin;
  while (!active[schedule.turn]);
  const uint32_t point = states[schedule.turn];
  for (size_t i = begin; i < end; ++i)
    active[i] &= states[i] == point;
  // Those who run now have had their turn.
  while (schedule.turn + 1 < end && active[schedule.turn + 1])
    ++schedule.turn;
  if (point & abi::CpuItemYields)
    detector->noteSpin();
  return point;
}

uint32_t scheduleWorkItems(uint32_t *states, uint8_t *active, abi::CpuSchedule *schedule) {
  const size_t begin = schedule->begin, end = schedule->end;
  uint32_t point = earliestOf(states, begin, end);
  if (point == abi::CpuItemDone)
    return point;
  if (point >= abi::CpuItemWaits) {
    point -= abi::CpuItemWaits;
    for (size_t i = begin; i < end; ++i)
      states[i] -= states[i] == abi::CpuItemDone ? 0 : abi::CpuItemWaits;
  }
  if (schedule->yieldingSubGroupSize != 0)
    point = takeTurns(states, active, *schedule);
  else
    for (size_t i = begin; i < end; ++i)
      active[i] = states[i] == point;
  while (states[schedule->begin] == abi::CpuItemDone)
    ++schedule->begin;
  while (states[schedule->end - 1] == abi::CpuItemDone)
    --schedule->end;
  return point;
}

} // namespace dpcxx::runtime::cpu
