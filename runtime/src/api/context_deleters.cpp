#include "runtime/src/platform/platform_model.hpp"

#include <sycl/detail/ur.hpp>

#include <mutex>

void sycl::detail::pi::contextSetExtendedDeleter(const context &owner,
                                                 pi_context_extended_deleter deleter, void *data) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  state_of(owner).leases.emplace_back(data, deleter);
}
