// PTX defines the result of each floating-point instruction exactly, so no optimisation changes
// one, but for two kinds:
//
// - A multiplication and an addition that name no rounding may be fused. The step `ptx` names the
//   rounding of all but those of inline assembly.
// - An *approximation*, such as `ex2.approx` or `div.full`, has only a bound on its error. ptxas
//   folds one of a constant to other bits than the hardware's, and merges some pairs. Nothing
//   documents when, so no edit of such a kernel is known to keep its bits.
#include "runtime/src/backends/cuda/ptx/floating_point.hpp"

#include <algorithm>

namespace dpcxx::runtime::cuda::ptx {

static bool mayBeFused(const Statement &statement) {
  return std::ranges::any_of(Names{"add", "sub", "mul", "mad"},
                             [&](std::string_view name) { return statement.is(name); }) &&
         statement.isFloatingPoint() && !statement.hasAny({"rn", "rz", "rm", "rp"});
}

bool hasExactResults(const Entry &entry) {
  // ptxas may inline any function of the module.
  const auto elsewhere = [&](std::string_view text) {
    return entry.before.find(text) != std::string::npos ||
           entry.after.find(text) != std::string::npos;
  };
  const bool mayCallApproximation = elsewhere(".approx") || elsewhere("div.full");
  return std::ranges::none_of(entry.body, [&](const Statement &each) {
    return mayBeFused(each) || each.hasAny({"approx", "full"}) ||
           (each.is("call") && mayCallApproximation);
  });
}

} // namespace dpcxx::runtime::cuda::ptx
