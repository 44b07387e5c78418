#pragma once

#include <sycl/detail/work_item.hpp>

namespace sycl {

/// Each work-item does its share of an asynchronous copy at once, so waiting is a barrier.
class device_event {
public:
  device_event(detail::internal_tag, bool needs_barrier) noexcept
      : m_needs_barrier(needs_barrier) {}

  void wait() noexcept {
    if (m_needs_barrier)
      DPCXX_ON_DEVICE(__dpcxx_work_group_barrier());
  }

private:
  bool m_needs_barrier;
};

} // namespace sycl
