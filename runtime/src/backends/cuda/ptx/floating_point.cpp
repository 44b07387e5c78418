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
  // Inline assembly may name the type anywhere, even after a blank. `s16x2` counts as `s16`.
  const auto isInteger = [](std::string_view part) {
    return integerTypeOf(part.substr(0, 3)).has_value();
  };
  return std::ranges::any_of(Names{"add", "sub", "mul", "mad"},
                             [&](std::string_view name) { return statement.is(name); }) &&
         std::ranges::none_of(statement.opcode, isInteger) &&
         !statement.hasAny({"rn", "rz", "rm", "rp"});
}

static bool isInexact(const Statement &statement) {
  return mayBeFused(statement) || statement.hasAny({"approx", "full"});
}

bool hasExactResults(const Entry &entry) {
  if (std::ranges::any_of(entry.body, isInexact))
    return false;
  if (std::ranges::none_of(entry.body, [](const Statement &each) { return each.is("call"); }))
    return true;
  // ptxas may inline any function of the module. Each opcode is among its names.
  const std::string others = entry.before + entry.after;
  return std::ranges::none_of(namesIn(others), isInexact, instructionOf);
}

} // namespace dpcxx::runtime::cuda::ptx
