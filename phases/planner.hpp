#pragma once

#include "phases/installation.hpp"
#include "phases/plan.hpp"

#include <llvm/Support/Error.h>

namespace dpcxx {

/// A pure function: it reads no file, variable or clock, and starts no process.
llvm::Expected<Plan> plan(const Request &, const Installation &);

/// Where a link or a device link writes its result.
std::string linkOutputOf(const Request &);

/// Such as "a-sycl-nvptx64-nvidia-cuda-sm_90", as DPC++ names a pass's files.
std::string passFileStem(const Plan &, const std::string &stem, const Lane &);

} // namespace dpcxx
