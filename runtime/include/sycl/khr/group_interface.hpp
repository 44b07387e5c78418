// sycl_khr_group_interface: shorter names for what a group and its members know.
#pragma once

#include <sycl/group.hpp>
#include <sycl/sub_group.hpp>

#if __cplusplus > 202002L && __has_include(<mdspan>)
#include <mdspan>
#endif

#define SYCL_KHR_GROUP_INTERFACE 1

namespace sycl::detail {

/// What `khr::work_group` and `khr::sub_group` share.
template <typename Group> class khr_group {
public:
  using id_type = typename Group::id_type;
  using linear_id_type = typename Group::linear_id_type;
  using range_type = typename Group::range_type;
  using size_type = linear_id_type;
  static constexpr int dimensions = Group::dimensions;
  static constexpr memory_scope fence_scope = Group::fence_scope;

  khr_group(const Group &g) noexcept : m_group(g) {}
  operator Group() const noexcept { return m_group; }

  id_type id() const noexcept { return m_group.get_group_id(); }
  linear_id_type linear_id() const noexcept { return m_group.get_group_linear_id(); }
  range_type range() const noexcept { return m_group.get_group_range(); }
  size_type size() const noexcept { return m_group.get_local_linear_range(); }

#ifdef __cpp_lib_mdspan
  using extents_type = std::dextents<size_type, dimensions>;
  extents_type extents() const noexcept {
    std::array<size_type, dimensions> sizes;
    for (int dimension = 0; dimension < dimensions; ++dimension)
      sizes[dimension] = extent(dimension);
    return extents_type(sizes);
  }
  size_type extent(std::size_t r) const noexcept { return m_group.get_local_range()[r]; }
  static constexpr std::size_t rank() noexcept { return dimensions; }
  static constexpr std::size_t rank_dynamic() noexcept { return dimensions; }
  static constexpr std::size_t static_extent(std::size_t) noexcept { return std::dynamic_extent; }
#endif

  friend bool operator==(const khr_group &a, const khr_group &b) noexcept {
    return a.m_group == b.m_group;
  }
  friend bool operator!=(const khr_group &a, const khr_group &b) noexcept { return !(a == b); }

  const Group &underlying(internal_tag) const noexcept { return m_group; }

private:
  Group m_group;
};

} // namespace sycl::detail

namespace sycl::khr {

template <int Dimensions = 1> class work_group : public detail::khr_group<group<Dimensions>> {
public:
  work_group(const group<Dimensions> &g) noexcept : detail::khr_group<group<Dimensions>>(g) {}
};

class sub_group : public detail::khr_group<sycl::sub_group> {
public:
  using khr_group::khr_group;
  size_type max_size() const noexcept {
    return static_cast<size_type>(underlying(detail::internal_tag()).get_max_local_range()[0]);
  }
};

template <typename ParentGroup> class member_item {
public:
  using id_type = typename ParentGroup::id_type;
  using linear_id_type = typename ParentGroup::linear_id_type;
  using range_type = typename ParentGroup::range_type;
  using size_type = typename ParentGroup::size_type;
  static constexpr int dimensions = ParentGroup::dimensions;
  static constexpr memory_scope fence_scope = memory_scope::work_item;

  member_item(detail::internal_tag tag, const ParentGroup &parent) noexcept
      : m_id(parent.underlying(tag).get_local_id()),
        m_range(parent.underlying(tag).get_local_range()) {}

  id_type id() const noexcept { return m_id; }
  linear_id_type linear_id() const noexcept {
    return static_cast<linear_id_type>(detail::linearize(m_id, m_range));
  }
  range_type range() const noexcept { return m_range; }
  constexpr size_type size() const noexcept { return 1; }

#ifdef __cpp_lib_mdspan
  using extents_type =
      std::conditional_t<dimensions == 1, std::extents<size_type, 1>,
                         std::conditional_t<dimensions == 2, std::extents<size_type, 1, 1>,
                                            std::extents<size_type, 1, 1, 1>>>;
  constexpr extents_type extents() const noexcept { return {}; }
  constexpr size_type extent(std::size_t) const noexcept { return 1; }
  static constexpr std::size_t rank() noexcept { return dimensions; }
  static constexpr std::size_t rank_dynamic() noexcept { return 0; }
  static constexpr std::size_t static_extent(std::size_t) noexcept { return 1; }
#endif

  friend bool operator==(const member_item &a, const member_item &b) noexcept {
    return a.m_id == b.m_id && a.m_range == b.m_range;
  }
  friend bool operator!=(const member_item &a, const member_item &b) noexcept { return !(a == b); }

private:
  id_type m_id;
  range_type m_range;
};

template <typename Group, typename = decltype(&Group::underlying)>
member_item<Group> get_member_item(const Group &g) noexcept {
  return {detail::internal_tag(), g};
}

template <typename Group, typename = decltype(&Group::underlying)>
bool leader_of(const Group &g) noexcept {
  return g.underlying(detail::internal_tag()).leader();
}
template <typename Parent> bool leader_of(const member_item<Parent> &) noexcept { return true; }

} // namespace sycl::khr
