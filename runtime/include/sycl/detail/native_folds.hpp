// The reductions and scans of a sub-group that a device does in one instruction.
#pragma once

#include <sycl/detail/on_device.hpp>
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

/// Whether the built-ins can express the fold. `can_fold` says whether the device has it.
template <typename T> constexpr bool may_fold_natively(operation op) {
  if (std::is_same_v<T, float> || std::is_same_v<T, double>)
    return op == operation::plus;
  return std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8) &&
         (op == operation::plus || op == operation::minimum || op == operation::maximum ||
          op == operation::bit_and || op == operation::bit_or || op == operation::bit_xor);
}

constexpr dpcxx::builtin::AtomicOp fold_operation(operation op, bool is_signed) {
  using dpcxx::builtin::AtomicOp;
  return op == operation::plus      ? AtomicOp::Add
         : op == operation::bit_and ? AtomicOp::And
         : op == operation::bit_or  ? AtomicOp::Or
         : op == operation::bit_xor ? AtomicOp::Xor
         : op == operation::minimum ? (is_signed ? AtomicOp::Min : AtomicOp::UnsignedMin)
                                    : (is_signed ? AtomicOp::Max : AtomicOp::UnsignedMax);
}

template <scan_kind Kind, operation Op, typename T> DPCXX_INLINE bool can_fold() {
  constexpr auto op = fold_operation(Op, std::is_signed_v<T>);
  return __dpcxx_can_fold(Kind, op, sizeof(T), std::is_floating_point_v<T>);
}

template <scan_kind Kind, operation Op, typename T> DPCXX_INLINE T native_fold(T x) {
  constexpr auto op = fold_operation(Op, std::is_signed_v<T>);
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
