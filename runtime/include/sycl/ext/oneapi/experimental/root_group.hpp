// sycl_ext_oneapi_root_group: all work-items of a launch.
#pragma once

#include <sycl/ext/oneapi/free_function_queries.hpp>
#include <sycl/group_functions.hpp>

#define SYCL_EXT_ONEAPI_ROOT_GROUP 1

namespace sycl::ext::oneapi::experimental {

template <int Dimensions> class root_group {
public:
  using id_type = id<Dimensions>;
  using range_type = range<Dimensions>;
  using linear_id_type = std::size_t;
  static constexpr int dimensions = Dimensions;
  static constexpr memory_scope fence_scope = memory_scope::device;

  root_group(sycl::detail::internal_tag, const nd_item<Dimensions> &item) : m_item(item) {}

  id_type get_group_id() const { return {}; }
  id_type get_local_id() const { return m_item.get_global_id() - m_item.get_offset(); }
  range_type get_group_range() const { return range_type() + 1; }
  range_type get_local_range() const { return m_item.get_global_range(); }
  range_type get_max_local_range() const { return get_local_range(); }
  std::size_t get_group_linear_id() const { return 0; }
  std::size_t get_local_linear_id() const { return m_item.get_global_linear_id(); }
  std::size_t get_group_linear_range() const { return 1; }
  std::size_t get_local_linear_range() const { return get_local_range().size(); }
  bool leader() const { return get_local_linear_id() == 0; }

  /// For `group_barrier`, in a kernel with `use_root_sync`.
  void barrier(sycl::detail::internal_tag) const {
    [[maybe_unused]] const auto groups = static_cast<uint32_t>(m_item.get_group_range().size());
    m_item.barrier();
    if (groups > 1 && m_item.get_local_linear_id() == 0)
      DPCXX_ON_DEVICE(__dpcxx_meet_work_groups(groups, m_item.get_group_linear_id() == 0));
    m_item.barrier();
  }

private:
  nd_item<Dimensions> m_item;
};

namespace this_work_item {
template <int Dimensions> root_group<Dimensions> get_root_group() {
  return oneapi::this_work_item::get_nd_item<Dimensions>().ext_oneapi_get_root_group();
}
} // namespace this_work_item

namespace this_kernel {
using this_work_item::get_root_group;
} // namespace this_kernel

} // namespace sycl::ext::oneapi::experimental

template <int Dimensions>
struct sycl::is_group<sycl::ext::oneapi::experimental::root_group<Dimensions>> : std::true_type {};
