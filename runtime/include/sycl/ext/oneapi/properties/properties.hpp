// sycl_ext_oneapi_properties: lists of properties whose type says what they hold.
//
// A compile-time property is a `property_value` of its key. Any other class is a run-time property,
// and its own key. A list is sorted by the names of its keys, so its type does not depend on the
// order in which they were written.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#define SYCL_EXT_ONEAPI_PROPERTIES 1

namespace sycl::ext::oneapi::experimental {
template <typename Key, typename... Parameters> struct property_value;
} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

/// The base of every key.
struct property_key {};

template <typename... Values> struct property_values {};

template <typename Value> struct key_of {
  using type = Value;
};
template <typename Key, typename... Parameters>
struct key_of<ext::oneapi::experimental::property_value<Key, Parameters...>> {
  using type = Key;
};
template <typename Value> using key_of_t = typename key_of<Value>::type;

template <typename... Parameters> struct sole_parameter {};
template <typename T> struct sole_parameter<T> {
  using value_t = T;
};
template <typename T, T Value> struct sole_parameter<std::integral_constant<T, Value>> {
  using value_t = std::integral_constant<T, Value>;
  static constexpr T value = Value;
};

template <typename Value> constexpr const char *name_of() { return __PRETTY_FUNCTION__; }

constexpr bool is_before(const char *a, const char *b) {
  while (*a && *a == *b)
    ++a, ++b;
  return *a < *b;
}

template <std::size_t Rank, typename Value> struct ranked {};
template <std::size_t Rank, typename Value> Value with_rank(const ranked<Rank, Value> &);

template <typename... Values> struct property_sorter {
  template <typename Value>
  static constexpr std::size_t uses = (0 + ... + std::is_same_v<key_of_t<Value>, key_of_t<Values>>);
  static_assert(((uses<Values> == 1) && ...), "a list cannot hold one property twice");

  template <typename Value>
  static constexpr std::size_t rank =
      (0 + ... + is_before(name_of<key_of_t<Values>>(), name_of<key_of_t<Value>>()));
  struct all : ranked<rank<Values>, Values>... {};
  template <std::size_t... Ranks>
  static auto sort(std::index_sequence<Ranks...>)
      -> property_values<decltype(detail::with_rank<Ranks>(std::declval<all>()))...>;
  using type = decltype(sort(std::index_sequence_for<Values...>()));
};

/// The first of `Values` with this key, or `void`.
template <typename Key, typename... Values> struct value_with {
  using type = void;
};
template <typename Key, typename First, typename... Rest>
struct value_with<Key, First, Rest...>
    : std::conditional_t<std::is_same_v<Key, key_of_t<First>>, std::enable_if<true, First>,
                         value_with<Key, Rest...>> {};

template <typename Value> struct stored_property {
  Value m_value;
};
template <typename Key, typename... Parameters>
struct stored_property<ext::oneapi::experimental::property_value<Key, Parameters...>> {};

template <typename Value> constexpr stored_property<Value> store_property() { return {}; }
template <typename Value, typename First, typename... Rest>
constexpr stored_property<Value> store_property(const First &first, const Rest &...rest) {
  if constexpr (std::is_same_v<Value, First> && std::is_same_v<Value, key_of_t<Value>>)
    return {first};
  else
    return detail::store_property<Value>(rest...);
}

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

template <typename Key, typename... Parameters>
struct property_value : sycl::detail::sole_parameter<Parameters...> {
  using key_t = Key;
};

template <typename Key, typename... A, typename... B>
constexpr bool operator==(property_value<Key, A...> a, property_value<Key, B...> b) {
  return std::is_same_v<decltype(a), decltype(b)>;
}
template <typename Key, typename... A, typename... B>
constexpr bool operator!=(property_value<Key, A...> a, property_value<Key, B...> b) {
  return !(a == b);
}

template <typename List> class properties;

template <typename... Values>
class properties<sycl::detail::property_values<Values...>>
    : sycl::detail::stored_property<Values>... {
  template <typename Key>
  using value_with = typename sycl::detail::value_with<Key, Values...>::type;
  template <typename Value> static constexpr bool holds = (std::is_same_v<Value, Values> || ...);

public:
  template <typename... Given, std::enable_if_t<(holds<Given> && ...), int> = 0>
  constexpr properties(Given... given)
      : sycl::detail::stored_property<Values>(sycl::detail::store_property<Values>(given...))... {
    (static_cast<void>(given), ...);
  }

  template <typename Key> static constexpr bool has_property() {
    return !std::is_void_v<value_with<Key>>;
  }
  template <typename Key, std::enable_if_t<has_property<Key>() && !holds<Key>, int> = 0>
  static constexpr auto get_property() {
    return value_with<Key>();
  }
  template <typename Key, std::enable_if_t<holds<Key>, long> = 0>
  constexpr Key get_property() const {
    return sycl::detail::stored_property<Key>::m_value;
  }
};

template <typename... Values>
properties(Values...) -> properties<typename sycl::detail::property_sorter<Values...>::type>;
template <typename List> properties(properties<List>) -> properties<List>;

template <typename... Values>
using properties_t = properties<typename sycl::detail::property_sorter<Values...>::type>;
using empty_properties_t = properties<sycl::detail::property_values<>>;

template <typename T> struct is_property_list : std::false_type {};
template <typename List> struct is_property_list<properties<List>> : std::true_type {};
template <typename List> struct is_property_list<const properties<List>> : std::true_type {};
template <typename T> inline constexpr bool is_property_list_v = is_property_list<T>::value;

template <typename T>
struct is_property_key : std::bool_constant<std::is_base_of_v<sycl::detail::property_key, T>> {};
template <typename T> struct is_property_value : is_property_key<T> {};
template <typename Key, typename... Parameters>
struct is_property_value<property_value<Key, Parameters...>> : std::true_type {};
template <typename Key, typename Object> struct is_property_key_of : std::false_type {};
template <typename Value, typename Object>
struct is_property_value_of : is_property_key_of<sycl::detail::key_of_t<Value>, Object> {};

template <typename T> inline constexpr bool is_property_key_v = is_property_key<T>::value;
template <typename T> inline constexpr bool is_property_value_v = is_property_value<T>::value;
template <typename Key, typename Object>
inline constexpr bool is_property_key_of_v = is_property_key_of<Key, Object>::value;
template <typename Value, typename Object>
inline constexpr bool is_property_value_of_v = is_property_value_of<Value, Object>::value;

} // namespace sycl::ext::oneapi::experimental
