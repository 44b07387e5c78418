#pragma once

#include <sycl/detail/work_item.hpp>

namespace sycl {

/// Each work-item does its share of an asynchronous copy at once, so waiting is a barrier.
class device_event {
public:
  explicit device_event(detail::internal_tag) noexcept {}

  void wait() noexcept { DPCXX_ON_DEVICE(__dpcxx_work_group_barrier()); }
};

} // namespace sycl
