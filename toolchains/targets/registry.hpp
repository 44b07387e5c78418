#pragma once

#include "phases/planning/target.hpp"

namespace dpcxx {

/// The targets of targets.def.
llvm::ArrayRef<const Target *> knownTargets();

} // namespace dpcxx
