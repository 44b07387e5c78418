#pragma once

#include "runtime/abi/image_table.hpp"

#include <cstddef>
#include <memory>
#include <span>

namespace dpcxx::runtime {

/// An image's code, decompressed if need be.
class ImageCode {
public:
  explicit ImageCode(const abi::Image &);
  std::span<const std::byte> bytes() const { return code; }

private:
  std::unique_ptr<std::byte[]> decompressed;
  std::span<const std::byte> code;
};

} // namespace dpcxx::runtime
