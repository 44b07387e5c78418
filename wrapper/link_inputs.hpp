// What planning needs to know of a link's inputs.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace dpcxx {

struct DeviceCodeSummary {
  struct Unit {
    std::string target, architecture, sourceName;
    /// Empty outside archives.
    std::string member;
    std::vector<std::string> linkArguments;
    /// The same for all targets of one source file.
    std::string id;
  };
  bool isArchive = false;
  /// The units that still need a device link.
  std::vector<Unit> units;
  /// The ids of the units whose images the file holds, which may come from other inputs.
  std::vector<std::string> finishedUnits;
};

/// Reads only headers. Plain objects, shared libraries and linker scripts have no units.
llvm::Expected<DeviceCodeSummary> summarizeDeviceCode(llvm::StringRef path);

} // namespace dpcxx
