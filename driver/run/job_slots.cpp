// llvm::JobserverClient prints, and takes every token for a moment to count them.
#include "driver/run/job_slots.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Threading.h>

#include <optional>
#include <vector>

#include <fcntl.h>
#include <unistd.h>

namespace dpcxx {

/// The value of the last jobserver option in MAKEFLAGS, if there is one.
static std::optional<std::string> jobserverOption() {
  const std::string flags = llvm::sys::Process::GetEnv("MAKEFLAGS").value_or("");
  std::vector<std::string> words(1);
  for (size_t at = 0; at < flags.size(); ++at) {
    if (flags[at] == ' ')
      words.emplace_back();
    else
      words.back() += flags[at] == '\\' && at + 1 < flags.size() ? flags[++at] : flags[at];
  }
  std::optional<std::string> value;
  for (llvm::StringRef word : words)
    if (word.consume_front("--jobserver-auth=") || word.consume_front("--jobserver-fds="))
      value = word.str();
  return value;
}

/// The option is "fifo:PATH", or the two descriptors of a pipe. Opening that anew lets us read
/// without blocking, and leaves make's own end as it is.
static Descriptor openJobserver(llvm::StringRef option) {
  namespace fs = llvm::sys::fs;
  const bool isNamed = option.consume_front("fifo:");
  const auto [readEnd, writeEnd] = option.split(',');
  const std::string path = isNamed ? option.str() : "/proc/self/fd/" + readEnd.str();
  // Where make has closed its descriptors, their numbers may belong to other pipes by now.
  if (fs::get_file_type(path) != fs::file_type::fifo_file ||
      (!isNamed && !fs::equivalent(path, "/proc/self/fd/" + writeEnd)))
    return {};
  return Descriptor(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
}

static bool machineHasIdleCore() {
  const auto load = llvm::MemoryBuffer::getFileAsStream("/proc/loadavg");
  unsigned runnable = 0;
  if (!load || (*load)->getBuffer().split('/').first.rsplit(' ').second.getAsInteger(10, runnable))
    return false;
  // This process counts itself, and is about to sleep.
  return runnable <= static_cast<unsigned>(sysconf(_SC_NPROCESSORS_ONLN));
}

static unsigned defaultLimit() {
  const unsigned cores = llvm::hardware_concurrency().compute_thread_count();
  // The default targets make three equal passes, of which the last would leave a core idle.
  return cores == 2 ? 3 : cores;
}

JobSlots::JobSlots(unsigned limit) : limit(limit != 0 ? limit : defaultLimit()) {
  if (const std::optional<std::string> option = jobserverOption()) {
    underMake = true;
    jobserver = openJobserver(*option);
  }
}

JobSlots::~JobSlots() {
  if (!tokens.empty())
    std::ignore = write(jobserver.get(), tokens.data(), tokens.size());
}

bool JobSlots::tryAcquire() {
  if (used >= limit)
    return false;
  const bool needsPermission = used > excused + tokens.size();
  if (needsPermission && jobserver.get() >= 0) {
    char token = 0;
    if (read(jobserver.get(), &token, 1) != 1)
      return false;
    tokens += token;
  } else if (needsPermission && underMake && !machineHasIdleCore()) {
    // Before 4.4, make hides its jobserver from recipes that are not marked with '+'.
    return false;
  }
  ++used;
  return true;
}

void JobSlots::release(bool wasExcused) {
  excused -= wasExcused ? 1 : 0;
  --used;
  for (; !tokens.empty() && excused + tokens.size() >= used; tokens.pop_back())
    std::ignore = write(jobserver.get(), &tokens.back(), 1);
}

} // namespace dpcxx
