// Coverage counters for kernels. They are added for each source file, before the device link, and
// everything that reports them is left as data in `llvm.used`, which each of the file's images
// keeps.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
} // namespace llvm

namespace dpcxx {

/// The values of Clang's options of the same names.
struct GcovSettings {
  llvm::StringRef version, filterFiles, excludeFiles;
};

/// Finishes what Clang began for `--coverage` and `-fprofile-instr-generate`, if anything. The
/// notes for `a.gcno` go to `a-TARGET.gcno`.
void addCoverageCounters(llvm::Module &, llvm::StringRef target, const GcovSettings &);

bool hasCoverageCounters(const llvm::Module &);

} // namespace dpcxx
