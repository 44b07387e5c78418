#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace dpcxx::runtime::cuda {

/// The parts of an image, as views of it. One that is missing or compressed is empty.
struct Fatbinary {
  explicit Fatbinary(std::span<const std::byte>);

  std::string_view machineCode, ptx;
  /// Such as "PTX 7.8".
  std::string ptxVersion = "no PTX";
};

} // namespace dpcxx::runtime::cuda
