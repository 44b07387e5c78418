#include "toolchains/device/link/library_functions.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace dpcxx {

/// Each also has a `float` form, which ends in "f".
constexpr llvm::StringLiteral MathFunctions =
    "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 "
    "expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma llrint llround log "
    "log10 log1p log2 logb lrint lround modf nan nearbyint nextafter pow remainder remquo rint "
    "round roundeven scalbln scalbn sin sincos sinh sqrt tan tanh tgamma trunc "
    "cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp clog cpow cproj csin csinh "
    "csqrt ctan ctanh";

constexpr llvm::StringLiteral OtherFunctions =
    "abs labs llabs div ldiv lldiv lgamma_r lgammaf_r printf vprintf rand srand "
    "bcmp memchr memcmp memcpy memmove memset strchr strcmp strcpy strlen strncmp strncpy";

static bool lists(llvm::StringRef words, llvm::StringRef name) {
  return llvm::is_contained(llvm::split(words, ' '), name);
}

bool isProvidedByTarget(llvm::StringRef symbol) {
  return symbol.starts_with("llvm.") || symbol.starts_with("__") || symbol.contains("__spirv_") ||
         lists(OtherFunctions, symbol) || lists(MathFunctions, symbol) ||
         (symbol.ends_with("f") && lists(MathFunctions, symbol.drop_back()));
}

bool isFailureFunction(llvm::StringRef symbol) {
  if (symbol == "abort")
    return true;
  size_t length = 0;
  if (!symbol.consume_front("_ZSt") || symbol.consumeInteger(10, length))
    return false;
  const llvm::StringRef name = symbol.take_front(length);
  return name.starts_with("__throw_") || name == "__glibcxx_assert_fail" || name == "terminate";
}

} // namespace dpcxx
