// A group made of some work-items of a sub-group, while the others may be elsewhere. Its members
// are numbered in the order of their lanes, and every collective is a barrier among them.
#pragma once

#include <sycl/detail/native_folds.hpp>
#include <sycl/sub_group.hpp>

namespace sycl::detail {

/// `Size` is 0, or says that the members are that many neighbours.
template <uint32_t Size> class lane_set {
public:
  using id_type = id<1>;
  using range_type = range<1>;
  using linear_id_type = uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;

  /// `members` has a bit for each, by its id in the sub-group.
  lane_set(internal_tag, uint64_t members, uint32_t index = 0, uint32_t count = 1)
      : m_members(members), m_index(index), m_count(count) {}

  uint32_t get_group_linear_id() const { return m_index; }
  uint32_t get_group_linear_range() const { return m_count; }
  uint32_t get_local_linear_id() const {
    if constexpr (Size != 0)
      return lane() % Size;
    else
      return members_below(lane());
  }
  uint32_t get_local_linear_range() const {
    return Size != 0 ? Size : static_cast<uint32_t>(__builtin_popcountll(m_members));
  }
  id<1> get_group_id() const { return m_index; }
  range<1> get_group_range() const { return m_count; }
  id<1> get_local_id() const { return get_local_linear_id(); }
  range<1> get_local_range() const { return get_local_linear_range(); }
  bool leader() const { return get_local_linear_id() == 0; }

  // For the group functions. A source outside the group gives the caller's own value.
  void barrier() const {
#ifdef __SYCL_DEVICE_ONLY__
    if (__dpcxx_target_has_independent_sub_groups())
      __dpcxx_warp_barrier(in_warp());
    else
      __dpcxx_sub_group_barrier();
#endif
  }
  uint64_t votes(bool predicate) const {
    barrier();
#ifdef __SYCL_DEVICE_ONLY__
    if (__dpcxx_target_has_independent_sub_groups())
      return __dpcxx_warp_ballot(in_warp(), predicate) >> first_in_warp() & m_members;
    return __dpcxx_ballot(predicate) & m_members;
#else
    return predicate;
#endif
  }
  template <typename T> T shuffle(T x, id<1> source) const {
    barrier();
    return read(x, static_cast<uint32_t>(source[0]));
  }
  template <typename T> T shuffle_down(T x, uint32_t delta) const {
    return shuffle(x, get_local_linear_id() + delta);
  }
  template <typename T> T shuffle_up(T x, uint32_t delta) const {
    return shuffle(x, get_local_linear_id() - delta);
  }
  template <typename T> T shuffle_xor(T x, id<1> mask) const {
    return shuffle(x, get_local_linear_id() ^ mask[0]);
  }

  /// Orders no memory.
  template <typename T> T read(T x, [[maybe_unused]] uint32_t member) const {
#ifdef __SYCL_DEVICE_ONLY__
    const uint32_t source = member < get_local_linear_range() ? lane_of(member) : lane();
    return detail::move_words(x, [&](uint32_t word) {
      if (__dpcxx_target_has_independent_sub_groups())
        return __dpcxx_warp_shuffle(in_warp(), shuffle_kind::Index, word, first_in_warp() + source);
      return __dpcxx_shuffle(shuffle_kind::Index, word, source);
    });
#else
    return x;
#endif
  }

private:
  static uint32_t lane() { return sub_group(internal_tag()).get_local_linear_id(); }
  uint32_t members_below(uint32_t end) const {
    return static_cast<uint32_t>(__builtin_popcountll(m_members & ((uint64_t(1) << end) - 1)));
  }
  /// The last lane with only `member` members below it.
  uint32_t lane_of(uint32_t member) const {
    if constexpr (Size != 0)
      return lane() / Size * Size + member;
    uint32_t found = 0;
    for (uint32_t step = 32; step != 0; step /= 2)
      if (members_below(found + step) <= member)
        found += step;
    return found;
  }
#ifdef __SYCL_DEVICE_ONLY__
  static uint32_t first_in_warp() { return __dpcxx_warp_lane() - lane(); }
  uint64_t in_warp() const { return m_members << first_in_warp(); }
#endif

  uint64_t m_members;
  uint32_t m_index, m_count;
};

template <uint32_t Size> bool any_of(const lane_set<Size> &g, bool predicate) {
  return g.votes(predicate) != 0;
}

/// The members for which the predicate holds, by their ids in the sub-group.
template <typename Group> uint64_t ballot(const Group &g, bool predicate) {
  if constexpr (std::is_same_v<Group, sub_group>)
    return detail::ballot(predicate);
  else
    return g.votes(predicate);
}

/// The `Size` neighbours that the caller is among. `parent` starts at a multiple of that.
template <typename Chunk, size_t Size, typename Parent> Chunk own_chunk(const Parent &parent) {
  static_assert(Size != 0 && Size <= 64 && (Size & (Size - 1)) == 0,
                "the size must be a power of two");
  const uint32_t first = sub_group(internal_tag()).get_local_linear_id() / Size * Size;
  return {internal_tag(), ~uint64_t(0) >> (64 - Size) << first,
          uint32_t(parent.get_local_linear_id() / Size),
          uint32_t(parent.get_local_linear_range() / Size)};
}

#ifdef __SYCL_DEVICE_ONLY__

/// Those of a warp's `lanes` that are in the caller's sub-group, by their ids there.
DPCXX_INLINE uint64_t in_own_sub_group(uint64_t lanes) {
  const uint32_t first = __dpcxx_warp_lane() - __dpcxx_sub_group_local_id();
  return lanes >> first & ~uint64_t(0) >> (64 - __dpcxx_sub_group_max_size());
}

template <uint32_t Size, typename T> T broadcast(const lane_set<Size> &g, T x, size_t source) {
  return g.shuffle(x, source);
}

template <uint32_t Size, typename T, typename Operation>
T reduce(const lane_set<Size> &g, T x, Operation op, size_t count) {
  g.barrier();
  const uint32_t own = g.get_local_linear_id();
  for (uint32_t distance = 1; distance < g.get_local_linear_range(); distance *= 2) {
    const T next = g.read(x, own + distance);
    if (own + distance < count)
      x = op(x, next);
  }
  return g.read(x, 0);
}

template <scan_kind Kind, uint32_t Size, typename T, typename Operation>
T scan(const lane_set<Size> &g, T x, Operation op) {
  g.barrier();
  const uint32_t own = g.get_local_linear_id();
  for (uint32_t distance = 1; distance < g.get_local_linear_range(); distance *= 2) {
    const T previous = g.read(x, own - distance);
    if (own >= distance)
      x = op(previous, x);
  }
  if constexpr (Kind == scan_kind::Exclusive)
    return g.read(x, own - 1);
  else
    return x;
}

#endif

} // namespace sycl::detail
