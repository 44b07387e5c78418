#include "runtime/src/commands/accessor.hpp"

#include <cstdint>
#include <utility>

namespace dpcxx::runtime {
namespace {

/// The addresses of the accessors that this thread makes while it copies a closure.
struct ClosureCopy {
  std::vector<uintptr_t> accessors;
  uintptr_t start = 0;
};

thread_local ClosureCopy *closureCopy = nullptr;

} // namespace

void noteAccessorCopy(const void *accessor) {
  if (closureCopy)
    closureCopy->accessors.push_back(reinterpret_cast<uintptr_t>(accessor));
}

void noteClosureCopy(const void *closure) {
  closureCopy->start = reinterpret_cast<uintptr_t>(closure);
}

std::vector<CapturedAccessor> findAccessors(const sycl::detail::kernel_closure &kernel) {
  struct Recording {
    ClosureCopy copy;
    ClosureCopy *const outer = std::exchange(closureCopy, &copy);
    ~Recording() { closureCopy = outer; }
  } recording;
  kernel.find_accessors(kernel.object);
  closureCopy = nullptr;

  std::vector<CapturedAccessor> found;
  found.reserve(recording.copy.accessors.size());
  for (const uintptr_t address : recording.copy.accessors)
    if (const size_t offset = address - recording.copy.start; offset < kernel.size)
      found.push_back({offset, *reinterpret_cast<const sycl::detail::accessor_handle *>(
                                   static_cast<const std::byte *>(kernel.object) + offset)});
  return found;
}

} // namespace dpcxx::runtime
