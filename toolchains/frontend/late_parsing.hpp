// Most function templates of the standard library are never instantiated, and parsing their bodies
// is a fifth of the time that its headers take. So a pass keeps those bodies as tokens until they
// are needed. By then, a name in one could find something that the project declared afterwards.
#pragma once

#include <memory>

namespace clang {
class FrontendAction;
} // namespace clang

namespace dpcxx::frontend {

class DiagnosticRecorder;

/// Sets `isInDoubt` if parsing late may have changed the result; the pass must then run without.
std::unique_ptr<clang::FrontendAction> parseLibraryLate(std::unique_ptr<clang::FrontendAction> pass,
                                                        DiagnosticRecorder &, bool &isInDoubt);

} // namespace dpcxx::frontend
