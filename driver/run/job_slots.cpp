// llvm::JobserverClient prints, and takes every token for a moment to count them.
#include "driver/run/job_slots.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Threading.h>

#include <fcntl.h>
#include <unistd.h>

namespace dpcxx {

/// The path of the pipe that MAKEFLAGS names; empty if it names none.
static std::string jobserverPath() {
  const std::string flags = llvm::sys::Process::GetEnv("MAKEFLAGS").value_or("");
  std::string path;
  for (llvm::StringRef flag : llvm::split(flags, ' ')) {
    if (!flag.consume_front("--jobserver-auth=") && !flag.consume_front("--jobserver-fds="))
      continue;
    // Opening the pipe anew lets us read without blocking, and leaves make's own end as it is.
    path =
        flag.consume_front("fifo:") ? flag.str() : "/proc/self/fd/" + flag.split(',').first.str();
  }
  return path;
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
  const std::string path = jobserverPath();
  underMake = !path.empty();
  if (underMake && llvm::sys::fs::get_file_type(path) == llvm::sys::fs::file_type::fifo_file)
    jobserver = Descriptor(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
}

JobSlots::~JobSlots() {
  while (used > 0)
    release();
}

bool JobSlots::tryAcquire() {
  if (used >= limit)
    return false;
  if (used > 0 && jobserver.get() >= 0) {
    char token = 0;
    if (read(jobserver.get(), &token, 1) != 1)
      return false;
    tokens += token;
  } else if (used > 0 && underMake && !machineHasIdleCore()) {
    // Before 4.4, make hides its jobserver from recipes that are not marked with '+'.
    return false;
  }
  ++used;
  return true;
}

void JobSlots::release() {
  --used;
  if (tokens.empty())
    return;
  std::ignore = write(jobserver.get(), &tokens.back(), 1);
  tokens.pop_back();
}

} // namespace dpcxx
