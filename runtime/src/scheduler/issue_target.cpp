#include "runtime/src/scheduler/issue_target.hpp"

#include "runtime/src/errors.hpp"

namespace dpcxx::runtime {

void *IssueTarget::allocateScratch(size_t size) const {
  constexpr size_t Alignment = 128;
  void *const address = device->native.allocate(MemoryKind::Device, size, Alignment);
  if (!address)
    fail(sycl::errc::memory_allocation,
         "the device has no memory left for a kernel's scratch data");
  return address;
}

} // namespace dpcxx::runtime
