// Coverage counters for kernels. They are added for each source file, before the device link, and
// everything that reports them is left as data in `llvm.used`, which each of the file's images
// keeps.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Module;
} // namespace llvm

namespace dpcxx::cpu {

/// The values of Clang's options of the same names.
struct GcovSettings {
  llvm::StringRef version, filterFiles, excludeFiles;
};

/// Finishes what Clang began for `--coverage` and `-fprofile-instr-generate`, if anything. The
/// notes for `a.gcno` go to `a-native_cpu.gcno`.
void addCoverageCounters(llvm::Module &, const GcovSettings &);

bool hasCoverageCounters(const llvm::Module &);

} // namespace dpcxx::cpu
