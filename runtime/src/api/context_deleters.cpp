#include "runtime/src/platform/fork.hpp"
#include "runtime/src/platform/platform_model.hpp"

#include <sycl/detail/ur.hpp>

#include <mutex>

static std::mutex &mutex = *new dpcxx::runtime::ForkSafeMutex;

void sycl::detail::pi::contextSetExtendedDeleter(const context &owner,
                                                 pi_context_extended_deleter deleter, void *data) {
  const std::lock_guard lock(mutex);
  state_of(owner).leases.emplace_back(data, deleter);
}
