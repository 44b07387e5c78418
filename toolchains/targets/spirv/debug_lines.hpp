// Line tables for SPIR-V. Neither engine can write LLVM 22's debug information in a form that
// drivers take. So source positions pass through the engine as calls of a marker function, and
// those calls then become instructions of the set OpenCL.DebugInfo.100.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace dpcxx::spirv {

/// By the number that a marker has as its argument. They live as long as the module's context.
using Positions = std::vector<const llvm::DILocation *>;

/// Replaces a legalised module's debug information by markers.
Positions markPositions(llvm::Module &);

/// Takes what an engine has made of such a module.
llvm::Expected<std::string> writeLineTables(std::string code, const Positions &);

} // namespace dpcxx::spirv
