// What the target spir64_gen and the OpenCL back end agree on, beyond spirv_entry.hpp.
//
// An image is an `ar` archive without a table of names. Its first member is the SPIR-V. Each other
// is what ocloc made of that, with every specialization constant at its default, and is named after
// its device if the name fits. The image's architecture is empty unless its source saw one.
#pragma once

#include "runtime/include/sycl/detail/architectures.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace dpcxx::abi {

enum class ImageFormat : uint32_t;
inline constexpr ImageFormat IntelGpuFormat{5};

/// A word of an image's build options "@DEVICE:OPTION" is only for that Intel GPU, and "@:OPTION"
/// for any. This also holds for plain SPIR-V.
inline constexpr char DeviceOptionMark = '@';

struct IntelGpu {
  sycl::ext::oneapi::experimental::architecture architecture;
  /// Its IP version, without the stepping.
  uint32_t major, minor;
  /// As in -fsycl-targets=intel_gpu_NAME. The first is the usual one, and any may be empty.
  std::string_view names[4];
};

#define DPCXX_GPU(name, major, minor, ...)                                                         \
  {                                                                                                \
    sycl::ext::oneapi::experimental::architecture::intel_gpu_##name, major, minor, {               \
      #name, __VA_ARGS__                                                                           \
    }                                                                                              \
  }
// clang-format off
inline constexpr IntelGpu IntelGpus[] = {
    DPCXX_GPU(bdw, 8, 0), DPCXX_GPU(skl, 9, 0), DPCXX_GPU(kbl, 9, 1), DPCXX_GPU(cfl, 9, 2),
    DPCXX_GPU(apl, 9, 3, "bxt"), DPCXX_GPU(glk, 9, 4), DPCXX_GPU(whl, 9, 5), DPCXX_GPU(aml, 9, 6),
    DPCXX_GPU(cml, 9, 7), DPCXX_GPU(icllp, 11, 0, "icl"), DPCXX_GPU(ehl, 11, 2, "jsl"),
    DPCXX_GPU(tgllp, 12, 0, "tgl"), DPCXX_GPU(rkl, 12, 1), DPCXX_GPU(adl_s, 12, 2, "rpl_s"),
    DPCXX_GPU(adl_p, 12, 3), DPCXX_GPU(adl_n, 12, 4), DPCXX_GPU(dg1, 12, 10),
    DPCXX_GPU(acm_g10, 12, 55, "dg2_g10", "ats_m150"), DPCXX_GPU(acm_g11, 12, 56, "dg2_g11", "ats_m75"),
    DPCXX_GPU(acm_g12, 12, 57, "dg2_g12"), DPCXX_GPU(pvc, 12, 60), DPCXX_GPU(pvc_vg, 12, 61),
    DPCXX_GPU(mtl_u, 12, 70, "mtl_s", "arl_u", "arl_s"), DPCXX_GPU(mtl_h, 12, 71),
    DPCXX_GPU(arl_h, 12, 74), DPCXX_GPU(bmg_g21, 20, 1), DPCXX_GPU(bmg_g31, 20, 2),
    DPCXX_GPU(lnl_m, 20, 4), DPCXX_GPU(ptl_h, 30, 0), DPCXX_GPU(ptl_u, 30, 1), DPCXX_GPU(wcl, 30, 3)};
// clang-format on
#undef DPCXX_GPU

/// Null if we know none.
inline const IntelGpu *findIntelGpu(uint32_t major, uint32_t minor) {
  for (const IntelGpu &gpu : IntelGpus)
    if (gpu.major == major && gpu.minor == minor)
      return &gpu;
  return nullptr;
}

/// By a name such as "acm-g10", "dg2_g10", "12.55.8" or "12_55_8". Null for any other that ocloc
/// takes, such as a family or a range.
inline const IntelGpu *findIntelGpu(std::string_view given) {
  std::string name(given);
  std::ranges::replace_if(name, [](char each) { return each == '-' || each == '.'; }, '_');
  for (const IntelGpu &gpu : IntelGpus) {
    const std::string version = std::to_string(gpu.major) + '_' + std::to_string(gpu.minor) + '_';
    if ((!name.empty() && std::ranges::count(gpu.names, name) != 0) ||
        (name.starts_with(version) && name.size() > version.size() &&
         name.find_first_not_of("0123456789", version.size()) == std::string::npos))
      return &gpu;
  }
  return nullptr;
}

} // namespace dpcxx::abi
