// With the cache, all of <sycl/sycl.hpp> is there from a file's first line. That matters only to
// the prelude, the code before the file really includes it: the prelude must not change the
// headers, and must not see one that it has not yet included. The monitor watches the compile, and
// if it objects the pass runs again without the cache.
#pragma once

#include "toolchains/frontend/header_cache/header_cache.hpp"

#include <clang/Frontend/FrontendAction.h>

namespace dpcxx::frontend {

class DiagnosticRecorder;

/// Runs `pass`, and stops it early after setting `objection` if the cache would be visible.
std::unique_ptr<clang::FrontendAction> monitorHoisting(std::unique_ptr<clang::FrontendAction> pass,
                                                       const CachedHeaders &, DiagnosticRecorder &,
                                                       std::string &objection);

} // namespace dpcxx::frontend
