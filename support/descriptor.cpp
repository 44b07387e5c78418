#include "support/descriptor.hpp"

#include <llvm/Support/Errno.h>

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace dpcxx {

Descriptor::~Descriptor() {
  if (number >= 0)
    close(number);
}

llvm::Expected<Descriptor> Descriptor::inMemory() {
  const int number = memfd_create("dpcxx", MFD_CLOEXEC);
  if (number < 0)
    return llvm::createStringError("cannot create a file in memory: " + llvm::sys::StrError());
  return Descriptor(number);
}

std::string Descriptor::path() const {
  // In a new PID namespace, /proc may know this process by another number than getpid's.
  char process[32];
  const ssize_t length = readlink("/proc/self", process, sizeof process);
  return "/proc/" + std::string(process, std::max<ssize_t>(length, 0)) + "/fd/" +
         std::to_string(number);
}

std::string Descriptor::contents() const {
  struct stat status = {};
  fstat(number, &status);
  std::string bytes(status.st_size, '\0');
  size_t done = 0;
  while (done < bytes.size()) {
    const ssize_t count = llvm::sys::RetryAfterSignal(-1, pread, number, bytes.data() + done,
                                                      bytes.size() - done, done);
    if (count <= 0)
      break;
    done += count;
  }
  bytes.resize(done);
  return bytes;
}

} // namespace dpcxx
