#pragma once

#include <sycl/buffer.hpp>
#include <sycl/functional.hpp>
#include <sycl/properties.hpp>
#include <sycl/span.hpp>

#include <cstddef>
#include <type_traits>

namespace sycl {
namespace detail {

template <typename T, typename Operation>
DPCXX_INLINE void combine_into(T &total, const T &value, const Operation &combiner) {
#ifdef __SYCL_DEVICE_ONLY__
  // A reduction has no order, and the vectoriser needs to be told.
  if constexpr (std::is_floating_point_v<T> && std::is_same_v<Operation, plus<T>>) {
#pragma clang fp reassociate(on)
    total = total + value;
  } else if constexpr (std::is_floating_point_v<T> && std::is_same_v<Operation, plus<>>) {
    detail::combine_into(total, value, plus<T>());
  } else
#endif
    total = static_cast<T>(combiner(static_cast<const T &>(total), value));
}

/// A running result. `T` need not have a default constructor.
template <typename T, bool HasIdentity> struct accumulator {
  DPCXX_INLINE accumulator() {}
  explicit accumulator(const T &identity) : value(identity) {}

  DPCXX_INLINE void set(const accumulator &other) { value = other.value; }
  template <typename Operation> DPCXX_INLINE void add(const T &more, const Operation &combiner) {
    detail::combine_into(value, more, combiner);
  }
  template <typename Operation>
  DPCXX_INLINE void merge(const accumulator &other, const Operation &combiner) {
    add(other.value, combiner);
  }

  union {
    T value;
  };
};

/// Without an identity, it is empty until the first value comes.
template <typename T> struct accumulator<T, false> {
  DPCXX_INLINE accumulator() {}

  DPCXX_INLINE void set(const accumulator &other) {
    has_value = other.has_value;
    if (has_value)
      value = other.value;
  }
  template <typename Operation> DPCXX_INLINE void add(const T &more, const Operation &combiner) {
    if (has_value)
      detail::combine_into(value, more, combiner);
    else
      value = more;
    has_value = true;
  }
  template <typename Operation>
  DPCXX_INLINE void merge(const accumulator &other, const Operation &combiner) {
    if (other.has_value)
      add(other.value, combiner);
  }

  union {
    T value;
  };
  bool has_value = false;
};

} // namespace detail

/// Refers to accumulators in the work-item's private memory.
template <typename T, typename BinaryOperation, int Dimensions, typename Variable> class reducer {
  using operation = detail::operation;
  template <operation Kind, bool Allowed>
  using if_is =
      std::enable_if_t<Dimensions == 0 && detail::operation_of<BinaryOperation> == Kind && Allowed,
                       int>;
  static constexpr bool is_integral = std::is_integral_v<detail::element_t<T>>;
  static constexpr bool is_counter = std::is_integral_v<T> && !std::is_same_v<T, bool>;

public:
  using value_type = T;
  using binary_operation = BinaryOperation;
  static constexpr int dimensions = Dimensions;

  DPCXX_INLINE reducer(const Variable &variable, typename Variable::accumulator *totals)
      : m_variable(variable), m_totals(totals) {}
  reducer(const reducer &) = delete;
  reducer &operator=(const reducer &) = delete;

  template <int N = Dimensions, std::enable_if_t<N == 0, int> = 0>
  DPCXX_INLINE reducer &combine(const T &partial) {
    m_totals->add(partial, m_variable.operation);
    return *this;
  }
  template <int N = Dimensions, std::enable_if_t<N != 0, int> = 0>
  DPCXX_INLINE reducer<T, BinaryOperation, 0, Variable> operator[](std::size_t index) {
    return {m_variable, m_totals + index};
  }
  template <bool Known = Variable::has_identity, std::enable_if_t<Known, int> = 0>
  T identity() const {
    return m_variable.start.value;
  }

#define DPCXX_REDUCER_OPERATOR(symbol, kind, allowed)                                              \
  template <bool Allowed = allowed, if_is<operation::kind, Allowed> = 0>                           \
  DPCXX_INLINE reducer &operator symbol(const T &partial) {                                        \
    return combine(partial);                                                                       \
  }
  DPCXX_REDUCER_OPERATOR(+=, plus, true)
  DPCXX_REDUCER_OPERATOR(*=, multiplies, true)
  DPCXX_REDUCER_OPERATOR(&=, bit_and, is_integral)
  DPCXX_REDUCER_OPERATOR(|=, bit_or, is_integral)
  DPCXX_REDUCER_OPERATOR(^=, bit_xor, is_integral)
#undef DPCXX_REDUCER_OPERATOR

  template <bool Allowed = is_counter, if_is<operation::plus, Allowed> = 0>
  DPCXX_INLINE reducer &operator++() {
    return combine(1);
  }
  template <bool Allowed = is_counter, if_is<operation::plus, Allowed> = 0>
  DPCXX_INLINE void operator++(int) {
    combine(1);
  }

private:
  const Variable &m_variable;
  typename Variable::accumulator *m_totals;
};

namespace detail {

/// `Place` is a pointer or an accessor. A span has `Dimensions` 1, and others an `Extent` of 1.
template <typename T, typename Operation, typename Place, int Dimensions, std::size_t Extent,
          bool HasIdentity>
struct reduction_variable {
  static constexpr std::size_t extent = Extent;
  static constexpr bool has_identity = HasIdentity;
  using accumulator = detail::accumulator<T, HasIdentity>;
  struct totals {
    accumulator elements[Extent];
  };

  DPCXX_INLINE reducer<T, Operation, Dimensions, reduction_variable>
  make_reducer(totals &own) const {
    return {*this, own.elements};
  }
  DPCXX_INLINE void reset(totals &own) const {
    for (std::size_t i = 0; i < Extent; ++i)
      own.elements[i].set(start);
  }
  DPCXX_INLINE static void copy(totals &to, const totals &from) {
    for (std::size_t i = 0; i < Extent; ++i)
      to.elements[i].set(from.elements[i]);
  }
  DPCXX_INLINE void merge(totals &own, const totals &other) const {
    for (std::size_t i = 0; i < Extent; ++i)
      own.elements[i].merge(other.elements[i], operation);
  }
  DPCXX_INLINE void publish(totals &all) const {
    for (std::size_t i = 0; i < Extent; ++i) {
      if (!overwrites)
        all.elements[i].add(place[i], operation);
      place[i] = all.elements[i].value;
    }
  }

  Place place;
  accumulator start;
  Operation operation;
  bool overwrites;
};

/// `Identity` is the one that the user gave, or nothing.
template <typename T, int Dimensions, std::size_t Extent, typename Place, typename Operation,
          typename... Identity>
auto make_reduction(const Place &place, const Operation &combiner, const property_list &properties,
                    const Identity &...identity) {
  static_assert(Extent != dynamic_extent, "a reduction needs a span with a static extent");
  constexpr bool has_identity = sizeof...(Identity) != 0 || has_known_identity_v<Operation, T>;
  using variable = reduction_variable<T, Operation, Place, Dimensions, Extent, has_identity>;
  using start = typename variable::accumulator;
  const bool overwrites = properties.has_property<property::reduction::initialize_to_identity>();
  if (overwrites && !has_identity)
    throw_exception(errc::invalid, "initialize_to_identity needs a reduction with an identity");
  if constexpr (has_identity && sizeof...(Identity) == 0)
    return variable{place, start(known_identity<Operation, T>::value), combiner, overwrites};
  else
    return variable{place, start(identity...), combiner, overwrites};
}

template <typename T, int Dimensions, typename Allocator>
accessor<T> access_reduction_variable(const buffer<T, Dimensions, Allocator> &variable,
                                      handler &group) {
  if (variable.size() != 1)
    throw_exception(errc::invalid, "a reduction needs a buffer of exactly one element");
  return {variable.template reinterpret<T, 1>(), group};
}

/// Keeps a braced or converted property list from being taken for the operation.
template <typename Operation>
using if_operation = std::enable_if_t<!std::is_convertible_v<Operation, property_list>, int>;

} // namespace detail

template <typename T, int Dimensions, typename Allocator, typename Operation>
auto reduction(const buffer<T, Dimensions, Allocator> &variable, handler &group, Operation combiner,
               const property_list &properties = {}) {
  return detail::make_reduction<T, 0, 1>(detail::access_reduction_variable(variable, group),
                                         combiner, properties);
}
template <typename T, int Dimensions, typename Allocator, typename Operation,
          detail::if_operation<Operation> = 0>
auto reduction(const buffer<T, Dimensions, Allocator> &variable, handler &group,
               const std::remove_cv_t<T> &identity, Operation combiner,
               const property_list &properties = {}) {
  return detail::make_reduction<T, 0, 1>(detail::access_reduction_variable(variable, group),
                                         combiner, properties, identity);
}

template <typename T, typename Operation>
auto reduction(T *variable, Operation combiner, const property_list &properties = {}) {
  return detail::make_reduction<T, 0, 1>(variable, combiner, properties);
}
template <typename T, typename Operation, detail::if_operation<Operation> = 0>
auto reduction(T *variable, const std::remove_cv_t<T> &identity, Operation combiner,
               const property_list &properties = {}) {
  return detail::make_reduction<T, 0, 1>(variable, combiner, properties, identity);
}

template <typename T, std::size_t Extent, typename Operation>
auto reduction(span<T, Extent> variables, Operation combiner,
               const property_list &properties = {}) {
  return detail::make_reduction<T, 1, Extent>(variables.data(), combiner, properties);
}
template <typename T, std::size_t Extent, typename Operation, detail::if_operation<Operation> = 0>
auto reduction(span<T, Extent> variables, const std::remove_cv_t<T> &identity, Operation combiner,
               const property_list &properties = {}) {
  return detail::make_reduction<T, 1, Extent>(variables.data(), combiner, properties, identity);
}

} // namespace sycl
