// One view of scalars and of the vector classes (`vec`, its swizzles and `marray`), so that each
// operator and built-in function is one template.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <type_traits>

namespace sycl {

class half;
template <typename T, int N> class vec;
template <typename T, size_t N> class marray;
namespace ext::oneapi {
class bfloat16;
} // namespace ext::oneapi

namespace detail {

template <typename T>
inline constexpr bool is_narrow_float = __is_same(T, half) || __is_same(T, ext::oneapi::bfloat16);
template <typename T>
inline constexpr bool is_float = std::is_floating_point_v<T> || is_narrow_float<T>;

/// The type in which arithmetic on `T` is done.
template <typename T> using widened = std::conditional_t<is_narrow_float<T>, float, T>;

template <size_t Size>
using signed_of_size = std::conditional_t<
    Size == 1, int8_t,
    std::conditional_t<Size == 2, int16_t, std::conditional_t<Size == 4, int32_t, int64_t>>>;
template <size_t Size> using unsigned_of_size = std::make_unsigned_t<signed_of_size<Size>>;

/// `whole` is the type that holds the value (a `vec` for a swizzle), `with<U>` is that type with
/// other elements, and `truth` is the element of a comparison's result.
template <typename T, typename = void> struct shape {
  static constexpr bool is_vector = false;
  static constexpr int size = 1;
  using whole = T;
  using element = T;
  template <typename U> using with = U;
  using truth = bool;
};
template <typename T> struct shape<T, std::void_t<typename T::shape_type>> : T::shape_type {};

template <typename T, int N> struct vec_shape {
  static constexpr bool is_vector = true;
  static constexpr int size = N;
  using whole = vec<T, N>;
  using element = T;
  template <typename U> using with = vec<U, N>;
  using truth = signed_of_size<sizeof(T)>;
};

template <typename T, size_t N> struct marray_shape {
  static constexpr bool is_vector = true;
  static constexpr int size = static_cast<int>(N);
  using whole = marray<T, N>;
  using element = T;
  template <typename U> using with = marray<U, N>;
  using truth = bool;
};

template <typename T> inline constexpr bool is_vector = shape<T>::is_vector;
template <typename T> using whole_t = typename shape<T>::whole;
template <typename T> using element_t = typename shape<T>::element;
template <typename T, typename U> using with_element = typename shape<T>::template with<U>;
template <typename T> using mask_t = with_element<T, typename shape<T>::truth>;

/// True has all bits set, except in a `bool`.
template <typename Truth> constexpr Truth truth_value(bool value) {
  return static_cast<Truth>(-static_cast<int>(value));
}

/// Element `index` as a `T`. A single value stands for every element.
template <typename T, typename Operand> constexpr T at(const Operand &operand, int index) {
  if constexpr (is_vector<Operand>)
    return static_cast<T>(operand[shape<Operand>::size == 1 ? 0 : index]);
  else if constexpr (__is_class(Operand) && !__is_constructible(T, const Operand &))
    return static_cast<T>(+operand); // It converts to `half`, which converts to `T`.
  else
    return static_cast<T>(operand);
}

/// Whether `Operand` is one value that converts to `T`.
template <typename Operand, typename T>
inline constexpr bool is_single =
    shape<Operand>::size == 1 && std::is_convertible_v<const element_t<Operand> &, T>;

/// Whether `Parts` together hold the elements of `Vector`.
template <typename Vector, typename... Parts>
inline constexpr bool makes_up =
    (shape<Parts>::size + ... + 0) == shape<Vector>::size &&
    ((is_single<Parts, element_t<Vector>> ||
      (__is_same(element_t<Parts>, element_t<Vector>) &&
       __is_same(typename shape<Parts>::truth, typename shape<Vector>::truth))) &&
     ...);

template <typename T, typename Part> constexpr T *append(T *elements, const Part &part) {
  if constexpr (is_vector<Part>)
    for (int i = 0; i < shape<Part>::size; ++i)
      *elements++ = static_cast<T>(part[i]);
  else
    *elements++ = static_cast<T>(part);
  return elements;
}

/// What a vector converts to, where one of a single element converts to that element.
struct not_a_scalar {
  template <typename T> constexpr explicit not_a_scalar(const T &) {}
};
template <typename T, size_t N>
using scalar_if_single = std::conditional_t<N == 1, T, not_a_scalar>;

} // namespace detail
} // namespace sycl
