// What the step `amdgpu` and the HIP back end agree on, beyond gpu_kernel.hpp.
//
// An image is one linked code object of version 5. Its architecture is a target ID, such as
// "gfx90a" or "gfx90a:xnack+", and its wavefronts have the processor's default size. HIP itself
// serves `printf` and `assert`, through a hidden argument. The cooperative launches of an image
// share one barrier, so they must not overlap: HIP runs them all on one queue.
#pragma once

#include "runtime/abi/gpu_kernel.hpp"
#include "runtime/include/sycl/detail/architectures.hpp"

#include <string_view>

namespace dpcxx::abi {

enum class ImageFormat : uint32_t;
inline constexpr ImageFormat CodeObjectFormat{4};

/// Of a target ID; `unknown` for a processor that programs cannot name.
constexpr auto amdArchitectureOf(std::string_view targetId) {
  using enum sycl::ext::oneapi::experimental::architecture;
  // In the order of the enumerators.
  constexpr std::string_view Processors[] = {
      "gfx700",  "gfx701",  "gfx702",  "gfx703",  "gfx704",  "gfx705",  "gfx801",  "gfx802",
      "gfx803",  "gfx805",  "gfx810",  "gfx900",  "gfx902",  "gfx904",  "gfx906",  "gfx908",
      "gfx909",  "gfx90a",  "gfx90c",  "gfx940",  "gfx941",  "gfx942",  "gfx950",  "gfx1010",
      "gfx1011", "gfx1012", "gfx1013", "gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034",
      "gfx1035", "gfx1036", "gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151",
      "gfx1152", "gfx1153", "gfx1200", "gfx1201"};
  constexpr auto First = unsigned(amd_gpu_gfx700);
  static_assert(First + std::size(Processors) - 1 == unsigned(amd_gpu_gfx1201));
  for (unsigned index = 0; index < std::size(Processors); ++index)
    if (Processors[index] == targetId.substr(0, targetId.find(':')))
      return decltype(unknown)(First + index);
  return unknown;
}

} // namespace dpcxx::abi
