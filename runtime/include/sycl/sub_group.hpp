#pragma once

#include <sycl/detail/shuffle.hpp>
#include <sycl/detail/vector_traits.hpp>
#include <sycl/detail/work_item.hpp>
#include <sycl/id.hpp>
#include <sycl/memory_model.hpp>
#include <sycl/multi_ptr.hpp>

namespace sycl {

class sub_group {
public:
  using id_type = id<1>;
  using range_type = range<1>;
  using linear_id_type = uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;

  sub_group() = delete;
  explicit sub_group(detail::internal_tag) noexcept {}

  uint32_t get_group_linear_id() const noexcept {
    return DPCXX_DEVICE_OR_HOST(__dpcxx_sub_group_id(), 0);
  }
  uint32_t get_local_linear_id() const noexcept {
    return DPCXX_DEVICE_OR_HOST(__dpcxx_sub_group_local_id(), 0);
  }
  uint32_t get_group_linear_range() const noexcept {
    return DPCXX_DEVICE_OR_HOST(__dpcxx_sub_group_count(), 1);
  }
  uint32_t get_local_linear_range() const noexcept {
    return DPCXX_DEVICE_OR_HOST(__dpcxx_sub_group_size(), 1);
  }
  id<1> get_group_id() const noexcept { return get_group_linear_id(); }
  id<1> get_local_id() const noexcept { return get_local_linear_id(); }
  range<1> get_group_range() const noexcept { return get_group_linear_range(); }
  range<1> get_local_range() const noexcept { return get_local_linear_range(); }
  range<1> get_max_local_range() const noexcept { return max_size(); }
  bool leader() const noexcept { return get_local_linear_id() == 0; }

  friend bool operator==(const sub_group &, const sub_group &) noexcept { return true; }
  friend bool operator!=(const sub_group &, const sub_group &) noexcept { return false; }

  // The members from before SYCL 2020's group functions.
  void barrier(access::fence_space = access::fence_space::global_and_local) const noexcept {
    DPCXX_ON_DEVICE(__dpcxx_sub_group_barrier());
  }
  template <typename T> T shuffle(T x, id<1> source) const {
    return detail::ordered_shuffle<detail::shuffle_kind::Index>(x,
                                                                static_cast<uint32_t>(source[0]));
  }
  template <typename T> T shuffle_down(T x, uint32_t delta) const {
    return detail::ordered_shuffle<detail::shuffle_kind::Down>(x, delta);
  }
  template <typename T> T shuffle_up(T x, uint32_t delta) const {
    return detail::ordered_shuffle<detail::shuffle_kind::Up>(x, delta);
  }
  template <typename T> T shuffle_xor(T x, id<1> mask) const {
    return detail::ordered_shuffle<detail::shuffle_kind::Xor>(x, static_cast<uint32_t>(mask[0]));
  }

  /// Work-item i takes element i. `Pointer` is a pointer or a `multi_ptr`.
  template <typename Pointer> auto load(Pointer source) const {
    return source[get_local_linear_id()];
  }
  /// Work-item i takes elements i, i + the maximum size, and so on.
  template <int N, typename Pointer> auto load(Pointer source) const {
    vec<decltype(load(source)), N> result;
    for (int i = 0; i < N; ++i)
      result[i] = load(source + i * max_size());
    return result;
  }
  template <typename Pointer, typename T> void store(Pointer destination, const T &x) const {
    destination[get_local_linear_id()] = x;
  }
  template <int N, typename Pointer, typename T>
  void store(Pointer destination, const vec<T, N> &x) const {
    if constexpr (std::is_same_v<decltype(load(destination)), vec<T, N>>)
      destination[get_local_linear_id()] = x;
    else
      for (int i = 0; i < N; ++i)
        store(destination + i * max_size(), x[i]);
  }

private:
  static uint32_t max_size() noexcept {
    return DPCXX_DEVICE_OR_HOST(__dpcxx_sub_group_max_size(), 1);
  }
};

} // namespace sycl
