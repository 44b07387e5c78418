// Swizzles, and the members that they share with `vec`.
#pragma once

#include <sycl/detail/convert.hpp>
#include <sycl/detail/simple_swizzles.hpp>

namespace sycl::detail {

/// Up to 16 indices into a `vec`, of four bits each, the first one lowest.
using lane_list = uint64_t;
inline constexpr lane_list lanes_in_order = 0xFEDCBA9876543210;

constexpr int lane_at(lane_list lanes, int index) { return (lanes >> (4 * index)) & 15; }

template <int... Indices> constexpr lane_list select_lanes(lane_list lanes) {
  lane_list selected = 0;
  int count = 0;
  ((selected |= lane_list(lane_at(lanes, Indices)) << (4 * count++)), ...);
  return selected;
}

/// Half of `size` lanes. Three count as four, and the missing lane repeats the one before it.
constexpr lane_list half_of_lanes(lane_list lanes, int size, int first, int step) {
  lane_list selected = 0;
  for (int i = 0, index = first; i < (size + 1) / 2; ++i, index += step)
    selected |= lane_list(lane_at(lanes, index < size ? index : index - step)) << (4 * i);
  return selected;
}

/// A pointer or a `multi_ptr` itself, or where an accessor's memory starts.
template <typename Memory> auto pointer_of(const Memory &memory) {
  if constexpr (std::is_convertible_v<const Memory &, const volatile void *>)
    return memory;
  else
    return memory.get_pointer();
}

template <typename Element, int N, lane_list Lanes> class swizzled_vec;

/// `Self` has a `lane_data()` that `Lanes` index. Its elements are `Element`, or `ConstElement`
/// where `Self` is `const`.
template <typename Self, typename Element, typename ConstElement, int N, lane_list Lanes>
class vec_interface : public simple_swizzles<Self, (N <= 4)> {
  static_assert((N >= 1 && N <= 4) || N == 8 || N == 16, "a vec has 1, 2, 3, 4, 8 or 16 elements");
  using T = std::remove_const_t<Element>;

public:
  using shape_type = vec_shape<T, N>;
  using element_type = T;
  using value_type = T;

  static constexpr size_t size() noexcept { return N; }
  static constexpr size_t byte_size() noexcept { return sizeof(T) * (N == 3 ? 4 : N); }
  static constexpr size_t get_count() noexcept { return N; }
  static constexpr size_t get_size() noexcept { return byte_size(); }

  constexpr operator scalar_if_single<T, N>() const { return scalar_if_single<T, N>(self()[0]); }
  template <typename U, std::enable_if_t<N == 1 && !__is_same(U, T) &&
                                             (std::is_arithmetic_v<U> || is_narrow_float<U>),
                                         int> = 0>
  constexpr explicit operator U() const {
    return static_cast<U>(self()[0]);
  }

  template <typename To, rounding_mode Mode = rounding_mode::automatic> vec<To, N> convert() const {
    vec<To, N> result{};
    for (int i = 0; i < N; ++i)
      result[i] = detail::convert<To, Mode>(self()[i]);
    return result;
  }

  template <typename To> To as() const {
    static_assert(sizeof(To) == byte_size(), "as() needs a type of the same size");
    const vec<T, N> value = self();
    To result;
    __builtin_memcpy(static_cast<void *>(&result), &value, sizeof(To));
    return result;
  }

  /// `Pointer` is a pointer, a `multi_ptr` or an accessor, and `offset` counts whole vectors.
  template <typename Pointer> void load(size_t offset, Pointer source) {
    self().assign(loaded(offset, detail::pointer_of(source)));
  }
  template <typename Pointer> void load(size_t offset, Pointer source) const {
    self().assign(loaded(offset, detail::pointer_of(source)));
  }
  template <typename Pointer> void store(size_t offset, Pointer destination) const {
    T *const elements = detail::pointer_of(destination);
    for (int i = 0; i < N; ++i)
      elements[offset * N + i] = self()[i];
  }

  template <int... Indices> constexpr auto swizzle() {
    return view<Indices...>(self().lane_data());
  }
  template <int... Indices> constexpr auto swizzle() const {
    return view<Indices...>(self().lane_data());
  }

#define DPCXX_HALF(name, first, step)                                                              \
  constexpr auto name() { return half_view<first, step>(self().lane_data()); }                     \
  constexpr auto name() const { return half_view<first, step>(self().lane_data()); }
  DPCXX_HALF(lo, 0, 1)
  DPCXX_HALF(hi, (N + 1) / 2, 1)
  DPCXX_HALF(even, 0, 2)
  DPCXX_HALF(odd, 1, 2)
#undef DPCXX_HALF

#define DPCXX_ELEMENT(name, index)                                                                 \
  constexpr Element &name() { return self().lane_data()[lane<index>]; }                            \
  constexpr ConstElement &name() const { return self().lane_data()[lane<index>]; }
  // clang-format off
  DPCXX_ELEMENT(x, 0) DPCXX_ELEMENT(y, 1) DPCXX_ELEMENT(z, 2) DPCXX_ELEMENT(w, 3)
  DPCXX_ELEMENT(r, 0) DPCXX_ELEMENT(g, 1) DPCXX_ELEMENT(b, 2) DPCXX_ELEMENT(a, 3)
  DPCXX_ELEMENT(s0, 0) DPCXX_ELEMENT(s1, 1) DPCXX_ELEMENT(s2, 2) DPCXX_ELEMENT(s3, 3)
  DPCXX_ELEMENT(s4, 4) DPCXX_ELEMENT(s5, 5) DPCXX_ELEMENT(s6, 6) DPCXX_ELEMENT(s7, 7)
  DPCXX_ELEMENT(s8, 8) DPCXX_ELEMENT(s9, 9) DPCXX_ELEMENT(sA, 10) DPCXX_ELEMENT(sB, 11)
  DPCXX_ELEMENT(sC, 12) DPCXX_ELEMENT(sD, 13) DPCXX_ELEMENT(sE, 14) DPCXX_ELEMENT(sF, 15)
#undef DPCXX_ELEMENT

private:
  __attribute__((always_inline)) constexpr Self &self() { return *static_cast<Self *>(this); }
  // clang-format on
  __attribute__((always_inline)) constexpr const Self &self() const {
    return *static_cast<const Self *>(this);
  }

  template <int Index> static constexpr int checked_lane() {
    static_assert(Index >= 0 && Index < N, "the vector has no such element");
    return lane_at(Lanes, Index);
  }
  template <int Index> static constexpr int lane = checked_lane<Index>();

  template <int... Indices, typename E> static constexpr auto view(E *data) {
    return swizzled_vec<E, sizeof...(Indices), select_lanes<lane<Indices>...>(lanes_in_order)>(
        data);
  }
  template <int First, int Step, typename E> static constexpr auto half_view(E *data) {
    static_assert(N > 1, "a vector of one element has no halves");
    return swizzled_vec<E, (N + 1) / 2, half_of_lanes(Lanes, N, First, Step)>(data);
  }

  static auto loaded(size_t offset, const T *elements) {
    vec<T, N> result{};
    for (int i = 0; i < N; ++i)
      result[i] = elements[offset * N + i];
    return result;
  }
};

/// A view of some elements of a `vec`. `Element` is `const` if the `vec` is.
template <typename Element, int N, lane_list Lanes>
class swizzled_vec
    : public vec_interface<swizzled_vec<Element, N, Lanes>, Element, Element, N, Lanes> {
  using whole = vec<std::remove_const_t<Element>, N>;

public:
  constexpr explicit swizzled_vec(Element *data) : m_data(data) {}
  swizzled_vec(const swizzled_vec &) = default;

  constexpr Element &operator[](int index) const { return m_data[lane_at(Lanes, index)]; }

  constexpr const swizzled_vec &operator=(const swizzled_vec &other) const { return assign(other); }
  template <typename U, std::enable_if_t<vector_operators::fits<whole, U>, int> = 0>
  constexpr const swizzled_vec &operator=(const U &value) const {
    return assign(whole(value));
  }
  constexpr const swizzled_vec &operator=(const whole &values) const { return assign(values); }

  /// Takes a copy, since the source may overlap. Of repeated lanes the first one counts.
  constexpr const swizzled_vec &assign(whole values) const {
    for (int i = N - 1; i >= 0; --i)
      (*this)[i] = values[i];
    return *this;
  }
  constexpr Element *lane_data() const { return m_data; }

private:
  Element *m_data;
};

} // namespace sycl::detail
