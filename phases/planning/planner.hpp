#pragma once

#include "phases/graph/plan.hpp"
#include "phases/planning/installation.hpp"

#include <llvm/Support/Error.h>

namespace dpcxx {

/// A pure function: it reads no file, variable or clock, and starts no process.
llvm::Expected<Plan> plan(const Request &, const Installation &);

/// Where a link or a device link writes its result.
std::string linkOutputOf(const Request &);

/// The path of the target's device library in `folder`.
std::string deviceLibraryOf(const Target &, const std::string &folder);

/// The flags that define SYCL's macros in the host pass (no target) or a device pass.
Arguments passMacros(const Request &, llvm::ArrayRef<BoundTarget> all,
                     const std::optional<BoundTarget> &pass);

/// The stem, the side, the triple and the architecture, as DPC++ names a pass's files.
std::string passFileStem(const Plan &, const std::string &stem, const Owner &);

} // namespace dpcxx
