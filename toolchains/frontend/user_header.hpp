// A precompiled header that the build asks for.
#pragma once

#include "toolchains/frontend/pass.hpp"

namespace dpcxx::frontend {

/// Writes one pass's part of it.
std::unique_ptr<clang::FrontendAction> createUserHeaderAction(Side);

} // namespace dpcxx::frontend
