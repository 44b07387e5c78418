// The result types of the built-in functions, and the one form that most of them have.
//
// Each function is a variadic template. That ranks it below the overloads and templates of <cmath>,
// <algorithm> and the user, so `using namespace sycl` makes no call ambiguous.
#pragma once

#include <sycl/detail/vector_traits.hpp>

#include <utility>

namespace sycl::detail {

/// The number or vector that an argument stands for, or `void`.
template <typename T, typename = void> struct number {
  using type = void;
};
template <typename T>
struct number<T, std::enable_if_t<std::is_arithmetic_v<T> || is_narrow_float<T> || is_vector<T>>> {
  using type = std::conditional_t<__is_same(T, long double), void, whole_t<T>>;
};
/// The integer that a class converts to, before unary plus promotes it.
int8_t unpromoted(int8_t);
uint8_t unpromoted(uint8_t);
int16_t unpromoted(int16_t);
uint16_t unpromoted(uint16_t);
int unpromoted(int);
template <typename T, typename Promoted = decltype(+std::declval<T>()), typename = void>
struct converted : number<Promoted> {};
template <typename T>
struct converted<T, int, decltype(void(detail::unpromoted(std::declval<T>())))>
    : number<decltype(detail::unpromoted(std::declval<T>()))> {};
/// Enumerators, and classes that convert to a number.
template <typename T>
struct number<T,
              std::enable_if_t<!std::is_arithmetic_v<T> && !is_narrow_float<T> && !is_vector<T> &&
                               (std::is_arithmetic_v<decltype(+std::declval<T>())> ||
                                is_narrow_float<decltype(+std::declval<T>())>)>>
    : std::conditional_t<__is_enum(T), number<decltype(+std::declval<T>())>, converted<T>> {};

/// A pointer to the type in which a function of `A` and `B` works, or to `void`.
template <typename A, typename B> constexpr auto *common_of_two() {
  if constexpr (__is_same(A, B))
    return static_cast<A *>(nullptr);
  else if constexpr (std::is_void_v<A> || std::is_void_v<B> ||
                     (shape<A>::size > 1 && shape<B>::size > 1))
    return static_cast<void *>(nullptr);
  else if constexpr (is_vector<A> || is_vector<B>)
    return static_cast<std::conditional_t<is_vector<A> && shape<B>::size == 1, A, B> *>(nullptr);
  else
    return static_cast<
        std::conditional_t<std::is_floating_point_v<A> || std::is_floating_point_v<B>,
                           decltype(widened<A>() + widened<B>()), decltype(A() + B())> *>(nullptr);
}

template <typename... Arguments> struct common_number {
  using type = void;
};
template <typename Only> struct common_number<Only> : number<Only> {};
template <typename First, typename Second, typename... Rest>
struct common_number<First, Second, Rest...> {
  using type = std::remove_pointer_t<
      decltype(common_of_two<typename number<First>::type,
                             typename common_number<Second, Rest...>::type>())>;
};

template <typename T, bool Accepted>
using accept = std::enable_if_t<Accepted && !std::is_void_v<T>, T>;

template <typename T> using as_number = accept<T, true>;
template <typename T> using as_integer = accept<T, std::is_integral_v<element_t<T>>>;
/// Integers alone count as `double`, as in <cmath>.
template <typename T>
using as_float = std::conditional_t<std::is_integral_v<T>, double,
                                    accept<T, std::is_integral_v<T> || is_float<element_t<T>>>>;
/// Every scalar counts as `float`.
template <typename T>
using as_single = std::conditional_t<is_vector<T>, as_float<T>, accept<float, !std::is_void_v<T>>>;

/// The common type of exactly `Arity` arguments, or `void`.
template <size_t Arity, typename... Arguments>
using common_t =
    typename std::enable_if_t<sizeof...(Arguments) == Arity, common_number<Arguments...>>::type;

template <typename... Arguments>
using float_result = as_float<typename common_number<Arguments...>::type>;

template <typename Result, typename... Arguments> struct elementwise {
  using T = widened<element_t<Result>>;
  template <typename> using parameter = T;

  template <T Function(parameter<Arguments>...)>
  __attribute__((always_inline)) static Result apply(Arguments... arguments) {
    if constexpr (is_vector<Result>) {
      Result result{};
      for (int i = 0; i < shape<Result>::size; ++i)
        result[i] = Function(at<element_t<Result>>(arguments, i)...);
      return result;
    } else if constexpr (is_narrow_float<Result>) {
      return Function(at<T>(arguments, 0)...);
    } else {
      return Function(static_cast<T>(arguments)...);
    }
  }
};

} // namespace sycl::detail

/// Defines `name`, which applies the scalar `function` to each element. The rest is its result
/// type, in terms of the arguments `A`. It is expanded a hundred times, so it is kept short.
#define DPCXX_ELEMENTWISE_TO(name, function, ...)                                                  \
  template <typename... A, typename R = detail::__VA_ARGS__> R name(A... a) {                      \
    return detail::elementwise<R, A...>::template apply<detail::function>(a...);                   \
  }
/// `as_result` is one of the aliases above.
#define DPCXX_ELEMENTWISE(name, arity, as_result, function)                                        \
  DPCXX_ELEMENTWISE_TO(name, function, as_result<detail::common_t<arity, A...>>)
