#pragma once

#include <sycl/detail/forward.hpp>
#include <sycl/detail/kernel_entry.hpp>

namespace sycl::detail {

/// A parameter that takes a handler, or a queue to which it submits without an event.
class command_target {
public:
  command_target(handler &group) : m_group(&group) {}
  command_target(const queue &target) : m_queue(&target) {}

  template <typename Function> DPCXX_HIDDEN void record(const Function &function) const {
    record_erased(call<Function>, __builtin_addressof(function));
  }

private:
  template <typename Function> DPCXX_HIDDEN static void call(const void *function, handler &group) {
    (*static_cast<const Function *>(function))(group);
  }
  DPCXX_API void record_erased(void (*call)(const void *function, handler &),
                               const void *function) const;

  handler *m_group = nullptr;
  const queue *m_queue = nullptr;
};

} // namespace sycl::detail
