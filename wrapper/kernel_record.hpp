// What a device pass says of each kernel, in the device module itself.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace llvm {
class Function;
namespace json {
class Object;
} // namespace json
} // namespace llvm

namespace dpcxx {

/// Until a target's back end builds the real entry point, a kernel is an ordinary function,
/// `void (ptr closure, ptr launchInfo)`, that is named by its symbol and carries this record.
struct KernelRecord {
  /// See `abi::Kernel`.
  std::string name, displayName;
  /// Where the user's function object is defined.
  std::string file;
  unsigned line = 0, column = 0;
  /// Differs between two kernels that must not share a symbol, and is equal for one inline kernel
  /// in every file that sees it, whatever the flags.
  std::string definitionHash;
  /// Another file may have a different kernel with this symbol, so the link adds the unit's id.
  bool fileLocal = false;
  /// Likewise for `name`.
  bool fileLocalName = false;
  uint32_t closureSize = 0, closureAlignment = 1;
  /// By axis, fastest first; all zero if none is required.
  std::array<uint32_t, 3> requiredWorkGroupSize = {};
  uint32_t requiredWorkGroupDimensions = 0;
  uint32_t requiredSubGroupSize = 0;
  /// A mask of `sycl::aspect`: from `device_has`, and after post-link from the code as well.
  uint64_t requiredAspects = 0;
  /// `abi::KernelFlags`; set by post-link.
  uint32_t flags = 0;
};

void setKernelRecord(llvm::Function &, const KernelRecord &);
/// Empty if the function is no kernel.
std::optional<KernelRecord> getKernelRecord(const llvm::Function &);
bool isKernel(const llvm::Function &);
void clearKernelRecord(llvm::Function &);

llvm::json::Object toJson(const KernelRecord &);
/// Fields that are absent keep their defaults.
KernelRecord kernelRecordFromJson(const llvm::json::Object &);

/// The names of the `sycl::aspect` values in a mask.
std::vector<std::string> aspectNames(uint64_t mask);

/// The program-wide symbol of a file-local kernel or variable.
inline std::string qualifyWithUnit(llvm::StringRef symbol, llvm::StringRef unitId) {
  return symbol.str() + "_" + unitId.str();
}

} // namespace dpcxx
