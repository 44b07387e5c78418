// The threads are looked at one by one, so a single look could miss one that wakes another and then
// sleeps. But if two looks find all asleep with the same time run, none has run in between.
#include "runtime/src/scheduler/deadlock.hpp"

#include "runtime/src/platform/discovery.hpp"
#include "runtime/src/platform/fork.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <optional>
#include <set>
#include <string>
#include <thread>

extern "C" [[gnu::weak]] void __tsan_init();

namespace dpcxx::runtime {
namespace {

namespace fs = std::filesystem;

struct Waiters {
  ForkSafeMutex mutex;
  std::set<std::string> threadIds;
} &waiters = *new Waiters;

std::string firstLine(const fs::path &file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

/// ThreadSanitizer has a thread that wakes for ever. It has no name, but blocks signals.
bool isSanitizers(const fs::path &thread) {
  if (!__tsan_init ||
      !firstLine(thread / "syscall").starts_with(std::to_string(SYS_nanosleep) + ' '))
    return false;
  std::ifstream status(thread / "status");
  std::string word;
  while (status >> word && word != "SigBlk:") {
  }
  return status >> word && word.find_first_not_of('0') != std::string::npos;
}

bool isIgnored(const fs::path &thread) {
  if (isSanitizers(thread))
    return true;
  const std::string name = firstLine(thread / "comm");
  const std::lock_guard lock(waiters.mutex);
  return waiters.threadIds.contains(thread.filename()) ||
         std::ranges::any_of(allBackends(), [&](const Backend *each) {
           return each->traits.threadPrefix && name.starts_with(each->traits.threadPrefix);
         });
}

bool sleepsUntilWoken(const fs::path &thread) {
  std::ifstream call(thread / "syscall");
  long number = 0;
  std::string address, operation, value, timeout;
  return call >> number >> address >> operation >> value >> timeout && number == SYS_futex &&
         timeout == "0x0";
}

/// How long each thread has run; nothing if one is not asleep.
std::optional<std::string> lookAtSleepers() {
  std::string times;
  std::error_code error;
  for (const fs::path &thread : fs::directory_iterator("/proc/self/task", error)) {
    if (isIgnored(thread))
      continue;
    if (!sleepsUntilWoken(thread))
      return std::nullopt;
    times += thread.string() + ' ' + firstLine(thread / "schedstat") + '\n';
  }
  return times;
}

} // namespace

void waitUnlessDeadlocked(const std::function<bool()> &condition) {
  if (condition())
    return;
  const std::string self = std::to_string(gettid());
  std::unique_lock lock(waiters.mutex);
  waiters.threadIds.insert(self);
  lock.unlock();
  constexpr std::chrono::microseconds LongestPause(10'000);
  for (std::chrono::microseconds pause(100); !condition();
       pause = std::min(2 * pause, LongestPause)) {
    if (const auto first = lookAtSleepers(); first && first == lookAtSleepers())
      break;
    std::this_thread::sleep_for(pause);
  }
  lock.lock();
  waiters.threadIds.erase(self);
}

} // namespace dpcxx::runtime
