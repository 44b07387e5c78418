#pragma once

#include <sycl/detail/work_item.hpp>
#include <sycl/group.hpp>
#include <sycl/nd_range.hpp>
#include <sycl/sub_group.hpp>

namespace sycl {

namespace ext::oneapi::experimental {
template <int Dimensions> class root_group;
} // namespace ext::oneapi::experimental

/// Holds only the launch's offset, and asks the device for the rest.
template <int Dimensions = 1> class nd_item {
  using id_type = id<Dimensions>;
  using range_type = range<Dimensions>;

public:
  static constexpr int dimensions = Dimensions;

  nd_item() = delete;
  explicit nd_item(detail::internal_tag, const id_type &offset = {}) noexcept : m_offset(offset) {}

  id_type get_global_id() const noexcept { return detail::offset_global_id(m_offset); }
  size_t get_global_id(int dimension) const noexcept {
    return DPCXX_INDEX(detail::global_id(Dimensions - 1 - dimension) + m_offset[dimension]);
  }
  size_t get_global_linear_id() const noexcept {
    return detail::linearize(detail::query_axes<id_type, detail::global_id>(), get_global_range());
  }
  id_type get_local_id() const noexcept { return detail::query_axes<id_type, detail::local_id>(); }
  size_t get_local_id(int dimension) const noexcept {
    return detail::local_id(Dimensions - 1 - dimension);
  }
  size_t get_local_linear_id() const noexcept {
    return detail::linearize(get_local_id(), get_local_range());
  }

  group<Dimensions> get_group() const noexcept { return group<Dimensions>(detail::internal_tag()); }
  sub_group get_sub_group() const noexcept { return sub_group(detail::internal_tag()); }
  ext::oneapi::experimental::root_group<Dimensions> ext_oneapi_get_root_group() const {
    return {detail::internal_tag(), *this};
  }
  size_t get_group(int dimension) const noexcept {
    return detail::group_id(Dimensions - 1 - dimension);
  }
  size_t get_group_linear_id() const noexcept {
    return detail::linearize(detail::query_axes<id_type, detail::group_id>(), get_group_range());
  }

  range_type get_group_range() const noexcept {
    return detail::query_axes<range_type, detail::group_count>();
  }
  size_t get_group_range(int dimension) const noexcept {
    return detail::group_count(Dimensions - 1 - dimension);
  }
  range_type get_local_range() const noexcept {
    return detail::query_axes<range_type, detail::local_size>();
  }
  size_t get_local_range(int dimension) const noexcept {
    return detail::local_size(Dimensions - 1 - dimension);
  }
  range_type get_global_range() const noexcept {
    return detail::query_axes<range_type, detail::global_size>();
  }
  size_t get_global_range(int dimension) const noexcept {
    return detail::global_size(Dimensions - 1 - dimension);
  }
  id_type get_offset() const noexcept { return m_offset; }
  nd_range<Dimensions> get_nd_range() const noexcept {
    return {get_global_range(), get_local_range(), m_offset};
  }

  void barrier(access::fence_space = access::fence_space::global_and_local) const noexcept {
    DPCXX_ON_DEVICE(__dpcxx_work_group_barrier());
  }
  template <access_mode = access_mode::read_write>
  void mem_fence(access::fence_space = access::fence_space::global_and_local) const noexcept {
    atomic_fence(memory_order::acq_rel, memory_scope::work_group);
  }

  template <typename... Types, typename To, typename From>
  device_event async_work_group_copy(To destination, From source, size_t count,
                                     size_t stride = 1) const noexcept {
    return get_group().template async_work_group_copy<Types...>(destination, source, count, stride);
  }
  template <typename... Events> void wait_for(Events...) const noexcept { barrier(); }

  friend bool operator==(const nd_item &a, const nd_item &b) noexcept {
    return a.m_offset == b.m_offset;
  }
  friend bool operator!=(const nd_item &a, const nd_item &b) noexcept { return !(a == b); }

private:
  id_type m_offset;
};

} // namespace sycl
