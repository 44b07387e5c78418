#pragma once

#include "runtime/src/backends/opencl/spirv/module.hpp"

#include <map>
#include <set>

namespace dpcxx::runtime::spirv {

/// The values that `blocks` define and that are live at the start of one of `points`, with their
/// types. Branches to other blocks than these count as exits.
std::map<Id, Id> findLiveValues(std::span<Block> blocks, const std::set<Id> &points);

} // namespace dpcxx::runtime::spirv
