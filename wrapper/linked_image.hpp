// A finished image, and the record that holds it in a linked program.
#pragma once

#include "runtime/abi/image_table.hpp"
#include "wrapper/host_file.hpp"
#include "wrapper/image_properties.hpp"

#include <string>
#include <vector>

namespace dpcxx {

struct LinkedImage {
  std::string target, architecture, buildOptions;
  ImageProperties properties;
  /// Empty for CPU images, whose code is linked like the host's.
  std::string code;
  bool isCompressed = false;
};

llvm::Expected<abi::ImageFormat> imageFormatOf(llvm::StringRef target);

/// NVIDIA's tools read only uncompressed fatbinaries, in a section of their own.
bool isInFatbinarySection(const LinkedImage &);

std::string writeImageRecord(const LinkedImage &);

llvm::Expected<std::vector<LinkedImage>> readLinkedImages(const HostObject &);

} // namespace dpcxx
