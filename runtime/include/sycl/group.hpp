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
  /// The caller's work-group.
  explicit group(detail::internal_tag) noexcept
      : m_id(detail::query_axes<id_type, detail::group_id>()),
        m_local_range(detail::query_axes<range_type, detail::local_size>()),
        m_group_range(detail::query_axes<range_type, detail::group_count>()) {}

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

  template <typename Function>
  void parallel_for_work_item(const Function &function) const noexcept {
    detail::at_work_item_scope<dpcxx::builtin::WorkItems::Physical>(
        [&] { function(make_h_item(get_local_id(), m_local_range)); });
  }
  template <typename Function>
  void parallel_for_work_item(range_type logical_range, const Function &function) const noexcept {
    detail::at_work_item_scope<dpcxx::builtin::WorkItems::Logical>(
        [&] { visit_logical_ids<0>({}, logical_range, function); });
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
    const size_t step =
        DPCXX_DEVICE_OR_HOST(__dpcxx_is_work_group_scope(), true) ? 1 : get_local_linear_range();
    for (size_t i = get_local_linear_id(); i < count; i += step)
      destination.get()[to_local ? i : i * stride] = source.get()[to_local ? i * stride : i];
    return device_event(detail::internal_tag());
  }
  template <typename... Events> void wait_for(Events...) const noexcept {
    barrier(detail::internal_tag());
  }

  void barrier(detail::internal_tag) const noexcept {
    DPCXX_ON_DEVICE(__dpcxx_work_group_barrier());
  }

  friend bool operator==(const group &a, const group &b) noexcept {
    return a.m_id == b.m_id && a.m_local_range == b.m_local_range &&
           a.m_group_range == b.m_group_range;
  }
  friend bool operator!=(const group &a, const group &b) noexcept { return !(a == b); }

private:
  /// Those that equal the caller's physical id, modulo the group's size.
  template <int Dimension, typename Function>
  void visit_logical_ids(id_type logical, const range_type &extent,
                         const Function &function) const {
    if constexpr (Dimension == Dimensions)
      function(make_h_item(logical, extent));
    else
      for (size_t i = detail::local_id(Dimensions - 1 - Dimension); i < extent[Dimension];
           i += m_local_range[Dimension]) {
        logical[Dimension] = i;
        visit_logical_ids<Dimension + 1>(logical, extent, function);
      }
  }

  h_item<Dimensions> make_h_item(const id_type &logical, const range_type &logical_range) const {
    const detail::internal_tag tag;
    const id_type physical = get_local_id();
    return {tag,
            {tag, detail::query_axes<id_type, detail::global_id>(),
             detail::query_axes<range_type, detail::global_size>()},
            {tag, logical, logical_range},
            {tag, physical, m_local_range}};
  }

  id_type m_id;
  range_type m_local_range;
  range_type m_group_range;
};

} // namespace sycl
