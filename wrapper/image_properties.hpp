// What post-link finds out about its images, for the wrapper to put into the program's tables.
#pragma once

#include "wrapper/kernel_record.hpp"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/JSON.h>

#include <cstdint>
#include <string>
#include <vector>

namespace dpcxx {

/// The emulated constant that switches ITT annotations on. The wrapper sets its default value from
/// the environment.
inline constexpr llvm::StringLiteral AnnotationSwitchSymbol = "__dpcxx_annotation_switch";

struct ImageProperties {
  struct Kernel {
    std::string symbol;
    /// See `abi::Kernel`.
    std::string entry;
    KernelRecord record;
  };
  struct SpecializationConstant {
    std::string symbol;
    uint32_t offset = 0;
    /// The bytes of the value.
    std::string defaultValue;
  };
  /// A device global from an archive member that only kernels need. No host object registers it,
  /// so the wrapper does.
  struct DeviceOnlyGlobal {
    std::string symbol;
    uint64_t size = 0;
    /// Empty for zeros.
    std::string initialValue;
  };
  std::vector<Kernel> kernels;
  std::vector<SpecializationConstant> specializationConstants;
  std::vector<std::string> deviceGlobals;
  std::vector<DeviceOnlyGlobal> deviceOnlyGlobals;
};

struct LinkProperties {
  /// The ids of the units whose kernels are in the images.
  std::vector<std::string> units;
  std::vector<ImageProperties> images;
  /// For each image, the places of its parts in the list that post-link writes.
  std::vector<std::vector<uint64_t>> parts;
};

llvm::json::Value toJSON(const ImageProperties &);
std::string toText(const ImageProperties &);
std::string toText(const LinkProperties &);
llvm::Expected<ImageProperties> parseImageProperties(llvm::StringRef text);
llvm::Expected<LinkProperties> parseLinkProperties(llvm::StringRef text);

} // namespace dpcxx
