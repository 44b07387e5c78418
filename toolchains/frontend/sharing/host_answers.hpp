// Sema takes two things from its target unasked, so no record can say whether they mattered: the
// type of `va_list`, and whether 16 bytes are always lock-free. Every device pass gets the host's,
// which also keeps host code valid there.
#pragma once

namespace clang {
class CompilerInstance;
class FrontendAction;
} // namespace clang

namespace dpcxx::frontend {

/// `CompilerInstance::ExecuteAction`, with those two in place before anything is parsed or loaded.
bool executeWithHostAnswers(clang::CompilerInstance &, clang::FrontendAction &);

} // namespace dpcxx::frontend
