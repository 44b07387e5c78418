// llvm::JobserverClient prints, and takes every token for a moment to count them.
#include "driver/run/job_slots.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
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

/// The extra step keeps the cores busy when equal steps do not divide evenly among them.
static unsigned defaultLimit() { return llvm::hardware_concurrency().compute_thread_count() + 1; }

JobSlots::JobSlots(unsigned limit) : limit(limit != 0 ? limit : defaultLimit()) {
  const std::optional<std::string> option = jobserverOption();
  if (option)
    jobserver = openJobserver(*option);
  // Before 4.4, make hides its jobserver from recipes without '+', as all of CMake's are. With one
  // step at a time, a lone rebuild would run its three passes in turn; without a bound, `make -jN`
  // would run 3N. So the dpcxx commands on this machine share its cores, through locks on a file
  // that all can open. The kernel frees those however a process ends.
  if (option && jobserver.get() < 0)
    sharedSlots = Descriptor(open("/dev/null", O_WRONLY | O_CLOEXEC));
}

bool JobSlots::setSharedSlot(unsigned slot, short lock) {
  const struct flock range = {.l_type = lock, .l_whence = SEEK_SET, .l_start = slot, .l_len = 1};
  return fcntl(sharedSlots.get(), F_OFD_SETLK, &range) == 0;
}

bool JobSlots::tryTakeSharedSlot() {
  for (unsigned slot = 0, count = defaultLimit(); slot < count; ++slot) {
    if (!llvm::is_contained(heldSlots, slot) && setSharedSlot(slot, F_WRLCK)) {
      heldSlots.push_back(slot);
      return true;
    }
  }
  return false;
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
  } else if (sharedSlots.get() >= 0 && !tryTakeSharedSlot() && needsPermission) {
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
  for (; heldSlots.size() > used; heldSlots.pop_back())
    setSharedSlot(heldSlots.back(), F_UNLCK);
}

} // namespace dpcxx
