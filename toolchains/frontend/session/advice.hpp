// Better words for those of Clang's errors whose cause we know.
#pragma once

#include <clang/Basic/Diagnostic.h>

#include <string>

namespace dpcxx::frontend {

/// What to do about a header or a name that icpx would have found; empty for all else.
std::string remedyFor(const clang::Diagnostic &);

/// The text of a `static_assert` that failed in the SYCL headers; empty for all else. Those texts
/// speak of the user's code.
std::string libraryAssertionOf(const clang::Diagnostic &);

} // namespace dpcxx::frontend
