// Preloaded, this plays a full disk mounted at MOCK_DISK_FULL: files there can be made, but hold at
// most one byte. It also takes away root's right to ignore write permissions.
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace {

bool isOnFullDisk(const char *path) {
  const char *folder = std::getenv("MOCK_DISK_FULL");
  if (!folder || std::strncmp(path, folder, std::strlen(folder)) != 0)
    return false;
  const char next = path[std::strlen(folder)];
  return next == '/' || next == '\0';
}

bool isOnFullDisk(int descriptor) {
  char link[32], path[PATH_MAX] = {};
  std::snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  return readlink(link, path, sizeof path - 1) > 0 && isOnFullDisk(path);
}

int failWith(int error) {
  errno = error;
  return -1;
}

[[gnu::constructor]] void obeyPermissions() {
  __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct sets[2] = {};
  syscall(SYS_capget, &header, sets);
  sets[0].effective &= ~CAP_TO_MASK(CAP_DAC_OVERRIDE);
  syscall(SYS_capset, &header, sets);
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
extern "C" {

ssize_t write(int descriptor, const void *bytes, size_t size) {
  if (!isOnFullDisk(descriptor))
    return syscall(SYS_write, descriptor, bytes, size);
  return lseek(descriptor, 0, SEEK_CUR) == 0 ? syscall(SYS_write, descriptor, bytes, size ? 1 : 0)
                                             : failWith(ENOSPC);
}

int ftruncate(int descriptor, off_t size) {
  return size > 1 && isOnFullDisk(descriptor)
             ? failWith(ENOSPC)
             : static_cast<int>(syscall(SYS_ftruncate, descriptor, size));
}

int rename(const char *from, const char *to) {
  return isOnFullDisk(from) != isOnFullDisk(to) ? failWith(EXDEV)
                                                : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int statfs(const char *path, struct statfs *status) {
  const long result = syscall(SYS_statfs, path, status);
  if (result == 0 && isOnFullDisk(path)) {
    status->f_blocks = 1;
    status->f_bfree = status->f_bavail = 0;
  }
  return static_cast<int>(result);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
