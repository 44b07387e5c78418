// Views of a plan for people and tools.
#pragma once

#include "phases/graph/plan.hpp"

#include <llvm/Support/raw_ostream.h>

namespace dpcxx {

/// DPC++'s tree, as -ccc-print-phases prints it.
void printPhaseTree(const Plan &, llvm::raw_ostream &);
void printPhaseJson(const Plan &, llvm::StringRef intermediatePrefix, llvm::raw_ostream &);
void printPhaseDot(const Plan &, llvm::raw_ostream &);

/// What a shell would run for a node; empty if nothing. Intermediate files get paths that start
/// with `intermediatePrefix`.
Arguments shellCommandOf(const Plan &, const Node &, llvm::StringRef intermediatePrefix);

/// One line that a POSIX shell splits back into the same arguments.
std::string quoteForShell(llvm::ArrayRef<std::string>);

/// Such as "compiler a.cpp (host)".
std::string describe(const Plan &, NodeId);

} // namespace dpcxx
