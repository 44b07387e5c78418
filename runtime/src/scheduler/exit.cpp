// A pending command may use a static object, and so should end before that is destroyed. Or it may
// run until a static object's destructor tells it to stop. Nothing tells the two apart, so exit has
// three stages:
//
// 1. Before any static object is destroyed, commands get as long as they keep completing, and then
//    a grace period. A driver that shuts down among the static objects is waited for in any case,
//    and what only its devices hold is copied to the host.
// 2. Static objects are destroyed. They may submit commands and wait for them as ever.
// 3. The runtime library, which is finalised after all its users, waits for what is left.
#include "runtime/src/scheduler/exit.hpp"

#include "runtime/src/scheduler/memory_object.hpp"
#include "runtime/src/scheduler/timeline.hpp"
#include "runtime/src/scheduler/workers.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <chrono>
#include <cstdlib>
#include <thread>

namespace dpcxx::runtime {
namespace {

constexpr std::chrono::milliseconds Tick(1);
constexpr unsigned GraceTicks = 1000;

constinit std::atomic<bool> hasSubmitted = false, exiting = false, hasHandler = false,
                            isExitingInTask = false;

bool diesAmongStatics(const DeviceState &device) {
  return !device.platform.backend.traits.outlivesStaticObjects;
}

/// Gives up after the grace period. Commands that were submitted since the exit began do not renew
/// that, since a host task may go on submitting itself.
template <typename Condition> void waitWithGrace(const Condition &isDone) {
  static std::atomic<uint64_t> seen = 0;
  static std::atomic<unsigned> stalledTicks = 0;
  while (!isDone()) {
    if (const uint64_t count = resolvedBeforeExitCount(); seen.exchange(count) != count)
      stalledTicks = 0;
    if (++stalledTicks > GraceTicks)
      return;
    std::this_thread::sleep_for(Tick);
  }
}

/// The main thread's `thread_local` objects go before every static one, even those that a driver
/// makes after our `atexit` call and that its running kernels need.
struct MainThreadExit {
  ~MainThreadExit() { beginExit(); }
};

[[gnu::constructor]] void watchProcess() {
  if (gettid() == getpid()) {
    [[maybe_unused]] thread_local const MainThreadExit watcher;
  }
  pthread_atfork(nullptr, nullptr, [] { hasSubmitted = false; });
}

[[gnu::destructor]] void endExit() {
  if (!hasSubmitted)
    return;
  while (!areWorkersIdle())
    std::this_thread::sleep_for(Tick);
  Timeline::finishAll([](const DeviceState &) { return true; });
}

} // namespace

void finishCommandsAtExit() {
  if (hasSubmitted.load(std::memory_order_relaxed))
    return;
  hasSubmitted = true;
  // For an exit from any other thread.
  if (!hasHandler.exchange(true))
    std::atexit(beginExit);
}

void renewExitHandler() {
  // A handler runs before the destructors of the objects that exist by now. None can be removed,
  // so they thin out.
  constexpr uint64_t Always = 256;
  static std::atomic<uint64_t> calls = 0;
  if (const uint64_t count = ++calls; !exiting && (count < Always || std::has_single_bit(count)))
    std::atexit(beginExit);
}

bool ownsCommands() { return hasSubmitted; }
bool isExiting() { return exiting; }

void yieldToExit() {
  while (isExitingInTask && gettid() == getpid())
    pause();
}

void beginExit() noexcept {
  exiting = true;
  if (!hasSubmitted)
    return;
  if (isInHostTask() && gettid() != getpid())
    isExitingInTask = true;
  abandonOwnHostTask();
  waitWithGrace([] {
    const bool areIdle = areWorkersIdle();
    Timeline::finishAll(diesAmongStatics);
    return areIdle && Timeline::areAllIdle();
  });
  MemoryObject::snapshotAll();
}

void finishCommandsOf(const void *library) noexcept {
  if (exiting && !hasSubmitted)
    return;
  const auto isDone = [&] { return !hasPendingCommandOf(library) || areWorkersIdle(); };
  if (exiting)
    waitWithGrace(isDone);
  else
    while (!isDone())
      std::this_thread::sleep_for(Tick);
  Timeline::finishKernelsOf(library);
}

} // namespace dpcxx::runtime
