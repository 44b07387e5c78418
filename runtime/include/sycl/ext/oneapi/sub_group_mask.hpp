// One bit for each work-item of a sub-group.
#pragma once

#include <sycl/detail/vector_traits.hpp>
#include <sycl/group_functions.hpp>

#define SYCL_EXT_ONEAPI_SUB_GROUP_MASK 2

namespace sycl::ext::oneapi {

class sub_group_mask {
public:
  static constexpr size_t max_bits = 64;

  class reference {
  public:
    reference(sub_group_mask &mask, size_t position) : m_mask(mask), m_position(position) {}
    reference(const reference &) = default;
    reference &operator=(bool value) {
      m_mask.set(m_position, value);
      return *this;
    }
    reference &operator=(const reference &other) { return *this = static_cast<bool>(other); }
    operator bool() const { return m_mask.test(m_position); }
    bool operator~() const { return !*this; }
    reference &flip() { return *this = !*this; }

  private:
    sub_group_mask &m_mask;
    size_t m_position;
  };

  sub_group_mask() : sub_group_mask(0ULL) {}
  sub_group_mask(unsigned long long bits)
      : m_size(DPCXX_DEVICE_OR_HOST(__dpcxx_sub_group_max_size(), uint32_t(max_bits))),
        m_bits(bits & lowest_bits(m_size)) {}
  template <typename T, size_t N> sub_group_mask(const marray<T, N> &words) : sub_group_mask() {
    insert_bits(words);
  }

  bool operator[](id<1> position) const { return test(position); }
  reference operator[](id<1> position) { return {*this, position[0]}; }
  bool test(id<1> position) const { return m_bits & bit(position); }
  bool all() const { return m_bits == lowest_bits(m_size); }
  bool any() const { return m_bits != 0; }
  bool none() const { return m_bits == 0; }
  uint32_t count() const { return static_cast<uint32_t>(__builtin_popcountll(m_bits)); }
  uint32_t size() const { return m_size; }
  /// Both give `size()` if no bit is set.
  id<1> find_low() const { return any() ? static_cast<size_t>(__builtin_ctzll(m_bits)) : m_size; }
  id<1> find_high() const {
    return any() ? max_bits - 1 - static_cast<size_t>(__builtin_clzll(m_bits)) : m_size;
  }

  /// `T` is an integer, or an `marray` of integers with the lowest bits first.
  template <typename T> void insert_bits(const T &words, id<1> position = 0) {
    using word = std::make_unsigned_t<sycl::detail::element_t<T>>;
    size_t first = position[0];
    for (int i = 0; i < sycl::detail::shape<T>::size && first < m_size; ++i) {
      const uint64_t field = (lowest_bits(8 * sizeof(word)) << first) & lowest_bits(m_size);
      m_bits = (m_bits & ~field) | ((uint64_t(sycl::detail::at<word>(words, i)) << first) & field);
      first += 8 * sizeof(word);
    }
  }
  template <typename T> void extract_bits(T &words, id<1> position = 0) const {
    if constexpr (sycl::detail::is_vector<T>)
      for (size_t i = 0; i < T::size(); ++i)
        extract_bits(words[i], position[0] + i * 8 * sizeof(words[i]));
    else
      words = static_cast<T>((*this >> position[0]).m_bits);
  }

  void set() { m_bits = lowest_bits(m_size); }
  void set(id<1> position, bool value = true) {
    m_bits = value ? m_bits | bit(position) : m_bits & ~bit(position);
  }
  void reset() { m_bits = 0; }
  void reset(id<1> position) { set(position, false); }
  void reset_low() { reset(find_low()); }
  void reset_high() { reset(find_high()); }
  void flip() { *this = ~*this; }
  void flip(id<1> position) { m_bits ^= bit(position); }

  bool operator==(const sub_group_mask &other) const { return m_bits == other.m_bits; }
  bool operator!=(const sub_group_mask &other) const { return m_bits != other.m_bits; }

  sub_group_mask operator~() const { return with_bits(~m_bits); }
#define DPCXX_BITWISE(op)                                                                          \
  friend sub_group_mask operator op(const sub_group_mask &a, const sub_group_mask &b) {            \
    return a.with_bits(a.m_bits op b.m_bits);                                                      \
  }                                                                                                \
  sub_group_mask &operator op## = (const sub_group_mask &other) { return *this = *this op other; }
#define DPCXX_SHIFT(op)                                                                            \
  sub_group_mask operator op(size_t count) const {                                                 \
    return with_bits(count < max_bits ? m_bits op count : 0);                                      \
  }                                                                                                \
  sub_group_mask &operator op## = (size_t count) { return *this = *this op count; }
  DPCXX_BITWISE(&)
  DPCXX_BITWISE(|)
  DPCXX_BITWISE(^)
  DPCXX_SHIFT(<<)
  DPCXX_SHIFT(>>)
#undef DPCXX_BITWISE
#undef DPCXX_SHIFT

private:
  static uint64_t lowest_bits(size_t count) {
    return count < max_bits ? (uint64_t(1) << count) - 1 : ~uint64_t(0);
  }
  uint64_t bit(id<1> position) const {
    return position[0] < m_size ? uint64_t(1) << position[0] : 0;
  }
  sub_group_mask with_bits(uint64_t bits) const {
    sub_group_mask result = *this;
    result.m_bits = bits & lowest_bits(m_size);
    return result;
  }

  uint32_t m_size;
  uint64_t m_bits;
};

template <typename Group>
sycl::detail::if_sub_group<Group, sub_group_mask> group_ballot(Group, bool predicate = true) {
  return sycl::detail::ballot(predicate);
}

} // namespace sycl::ext::oneapi
