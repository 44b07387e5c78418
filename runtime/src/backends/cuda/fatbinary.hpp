#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace dpcxx::runtime::cuda {

/// The PTX of an image, as a view of it. It is empty if missing or compressed.
struct Fatbinary {
  explicit Fatbinary(std::span<const std::byte>);

  std::string_view ptx;
  /// Such as "PTX 7.8".
  std::string ptxVersion = "no PTX";
};

} // namespace dpcxx::runtime::cuda
