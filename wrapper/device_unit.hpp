// A device unit is one source file's device code for one target. A package is a file's units as
// OffloadBinary records, one after another; a fat object holds it in `.llvm.offloading`.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Object/OffloadBinary.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace dpcxx {

struct OffloadRecord;

struct DeviceUnit {
  std::string target;
  std::string architecture;
  /// Hexadecimal, and the same for all units of one source file.
  std::string id;
  /// For messages.
  std::string sourceName;
  llvm::object::ImageKind kind = llvm::object::IMG_Bitcode;
  /// What the link must repeat for this unit, such as `-Xsycl-target-backend` options.
  std::vector<std::string> linkArguments;
  /// Bitcode, or a module in the target's own format.
  std::string code;

  bool isBitcode() const;
};

std::string writePackage(llvm::ArrayRef<DeviceUnit>, bool compress);
llvm::Expected<std::vector<DeviceUnit>> readPackage(llvm::StringRef bytes);

/// Everything but the code, which costs nothing to leave unread.
DeviceUnit describeUnit(const OffloadRecord &);
llvm::Expected<DeviceUnit> readUnit(const OffloadRecord &);

/// Makes the module's object a fat object, which also draws the unit's images out of an archive.
void embedPackage(llvm::Module &host, llvm::StringRef package, llvm::StringRef unitId);

} // namespace dpcxx
