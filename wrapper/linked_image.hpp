// A finished image, and the record that holds it in a linked program.
#pragma once

#include "wrapper/host_file.hpp"
#include "wrapper/image_format.hpp"
#include "wrapper/image_properties.hpp"

#include <string>
#include <vector>

namespace dpcxx {

struct LinkedImage {
  const ImageFormat *format = nullptr;
  std::string architecture, buildOptions;
  ImageProperties properties;
  /// Empty if the code is linked like the host's.
  std::string code;
  bool isCompressed = false;

  bool isInCodeSection() const { return !format->traits.codeSection.empty() && !isCompressed; }
};

std::string writeImageRecord(const LinkedImage &);

llvm::Expected<std::vector<LinkedImage>> readLinkedImages(const HostObject &);

} // namespace dpcxx
