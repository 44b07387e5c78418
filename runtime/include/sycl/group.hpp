#pragma once

#include <sycl/detail/work_item.hpp>
#include <sycl/device_event.hpp>
#include <sycl/h_item.hpp>
#include <sycl/memory_model.hpp>
#include <sycl/multi_ptr.hpp>

namespace sycl {

template <int Dimensions> class group {
public:
  using id_type = id<Dimensions>;
  using range_type = range<Dimensions>;
  using linear_id_type = size_t;
  static constexpr int dimensions = Dimensions;
  static constexpr memory_scope fence_scope = memory_scope::work_group;

  group() = delete;
  /// The caller's work-group. In a `hierarchical` one only the leader runs.
  explicit group(detail::internal_tag, bool hierarchical = false) noexcept
      : m_id(detail::query_axes<id_type, detail::group_id>()),
        m_local_range(detail::query_axes<range_type, detail::local_size>()),
        m_group_range(detail::query_axes<range_type, detail::group_count>()),
        m_hierarchical(hierarchical) {}

  id_type get_group_id() const noexcept { return m_id; }
  size_t get_group_id(int dimension) const noexcept { return m_id[dimension]; }
  size_t operator[](int dimension) const noexcept { return m_id[dimension]; }
  id_type get_local_id() const noexcept { return detail::query_axes<id_type, detail::local_id>(); }
  size_t get_local_id(int dimension) const noexcept { return get_local_id()[dimension]; }
  range_type get_local_range() const noexcept { return m_local_range; }
  size_t get_local_range(int dimension) const noexcept { return m_local_range[dimension]; }
  range_type get_max_local_range() const noexcept { return m_local_range; }
  range_type get_group_range() const noexcept { return m_group_range; }
  size_t get_group_range(int dimension) const noexcept { return m_group_range[dimension]; }
  size_t get_group_linear_id() const noexcept { return detail::linearize(m_id, m_group_range); }
  size_t get_local_linear_id() const noexcept {
    return detail::linearize(get_local_id(), m_local_range);
  }
  size_t get_group_linear_range() const noexcept { return m_group_range.size(); }
  size_t get_local_linear_range() const noexcept { return m_local_range.size(); }
  bool leader() const noexcept { return get_local_linear_id() == 0; }

  // SYCL 1.2.1.
  id_type get_id() const noexcept { return m_id; }
  size_t get_id(int dimension) const noexcept { return m_id[dimension]; }
  size_t get_linear_id() const noexcept { return get_group_linear_id(); }
  range_type get_global_range() const noexcept { return m_group_range * m_local_range; }
  size_t get_global_range(int dimension) const noexcept { return get_global_range()[dimension]; }
  template <access_mode = access_mode::read_write>
  void mem_fence(access::fence_space = access::fence_space::global_and_local) const noexcept {
    atomic_fence(memory_order::acq_rel, memory_scope::work_group);
  }

  template <typename Function> void parallel_for_work_item(const Function &function) const {
    detail::for_each_id(m_local_range, [&](const id_type &local) {
      function(make_h_item(local, m_local_range, local));
    });
  }
  template <typename Function>
  void parallel_for_work_item(range_type logical_range, const Function &function) const {
    detail::for_each_id(logical_range, [&](const id_type &logical) {
      function(make_h_item(logical, logical_range, logical % id_type(m_local_range)));
    });
  }

  /// `stride` applies to the side that is in global memory.
  template <typename To, typename From, access::address_space ToSpace,
            access::address_space FromSpace, access::decorated ToDecorated,
            access::decorated FromDecorated>
  device_event async_work_group_copy(multi_ptr<To, ToSpace, ToDecorated> destination,
                                     multi_ptr<From, FromSpace, FromDecorated> source, size_t count,
                                     size_t stride = 1) const noexcept {
    static_assert(std::is_same_v<To, std::remove_const_t<From>>, "the element types differ");
    constexpr bool to_local = ToSpace == addrspace_local;
    static_assert(to_local != (FromSpace == addrspace_local), "one side must be local memory");
    barrier(detail::internal_tag());
    const size_t step = m_hierarchical ? 1 : get_local_linear_range();
    for (size_t i = get_local_linear_id(); i < count; i += step)
      destination.get()[to_local ? i : i * stride] = source.get()[to_local ? i * stride : i];
    return {detail::internal_tag(), !m_hierarchical};
  }
  template <typename... Events> void wait_for(Events...) const noexcept {
    barrier(detail::internal_tag());
  }

  void barrier(detail::internal_tag) const noexcept {
    if (!m_hierarchical)
      DPCXX_ON_DEVICE(__dpcxx_work_group_barrier());
  }

  friend bool operator==(const group &a, const group &b) noexcept {
    return a.m_id == b.m_id && a.m_local_range == b.m_local_range &&
           a.m_group_range == b.m_group_range;
  }
  friend bool operator!=(const group &a, const group &b) noexcept { return !(a == b); }

private:
  h_item<Dimensions> make_h_item(const id_type &logical, const range_type &logical_range,
                                 const id_type &physical) const {
    const detail::internal_tag tag;
    return {tag,
            {tag, m_id * id_type(m_local_range) + physical, get_global_range()},
            {tag, logical, logical_range},
            {tag, physical, m_local_range}};
  }

  id_type m_id;
  range_type m_local_range;
  range_type m_group_range;
  bool m_hierarchical;
};

} // namespace sycl
