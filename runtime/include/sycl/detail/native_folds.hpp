// The reductions and scans of a sub-group that a device does in one instruction.
#pragma once

#include <sycl/detail/builtins.hpp>
#include <sycl/functional.hpp>

#include <type_traits>

namespace sycl::detail {

/// The first work-item's result of an exclusive scan is unspecified.
using scan_kind = dpcxx::builtin::Fold;

/// Makes the operation take and return `T`, whatever it promotes to.
template <typename T, typename Operation> struct closed_operation {
  Operation op;
  template <typename V> T operator()(const T &a, const V &b) const {
    return static_cast<T>(op(a, static_cast<T>(b)));
  }
};

/// Unknown if the function object computes in a type other than `T`.
template <typename Closed> inline constexpr operation closed_kind = operation::unknown;
template <typename T, template <typename> class Function, typename Operand>
inline constexpr operation closed_kind<closed_operation<T, Function<Operand>>> =
    std::is_void_v<Operand> || std::is_same_v<Operand, T> ? operation_of<Function<Operand>>
                                                          : operation::unknown;

template <typename T>
constexpr bool has_native_fold([[maybe_unused]] scan_kind kind, operation op) {
  [[maybe_unused]] const bool is_arithmetic =
      op == operation::plus || op == operation::minimum || op == operation::maximum;
#if defined(__SYCL_DEVICE_ONLY__) && defined(__SPIR__)
  return std::is_integral_v<T>
             ? is_arithmetic && (sizeof(T) == 4 || sizeof(T) == 8)
             : op == operation::plus && (std::is_same_v<T, float> || std::is_same_v<T, double>);
#elif defined(__SYCL_CUDA_ARCH__) && __SYCL_CUDA_ARCH__ >= 800
  return kind == scan_kind::Total && std::is_integral_v<T> && sizeof(T) == 4 &&
         (is_arithmetic || op == operation::bit_and || op == operation::bit_or ||
          op == operation::bit_xor);
#else
  return false;
#endif
}

template <scan_kind Kind, operation Op, typename T> T native_fold(T x) {
  using dpcxx::builtin::AtomicOp;
  constexpr bool is_signed = std::is_signed_v<T>;
  constexpr AtomicOp op = Op == operation::plus      ? AtomicOp::Add
                          : Op == operation::bit_and ? AtomicOp::And
                          : Op == operation::bit_or  ? AtomicOp::Or
                          : Op == operation::bit_xor ? AtomicOp::Xor
                          : Op == operation::minimum
                              ? (is_signed ? AtomicOp::Min : AtomicOp::UnsignedMin)
                              : (is_signed ? AtomicOp::Max : AtomicOp::UnsignedMax);
  if constexpr (std::is_same_v<T, float>)
    return __dpcxx_fold_f32(Kind, op, x);
  else if constexpr (std::is_same_v<T, double>)
    return __dpcxx_fold_f64(Kind, op, x);
  else if constexpr (sizeof(T) == 4)
    return static_cast<T>(__dpcxx_fold_u32(Kind, op, static_cast<uint32_t>(x)));
  else
    return static_cast<T>(__dpcxx_fold_u64(Kind, op, static_cast<uint64_t>(x)));
}

} // namespace sycl::detail
