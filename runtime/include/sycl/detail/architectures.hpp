// The device architectures that programs can name.
#pragma once

namespace sycl::ext::oneapi::experimental {

/// The upper half of an architecture's value.
enum class arch_category { intel_gpu = 1, nvidia_gpu = 2, amd_gpu = 3 };

/// Within a category, a later architecture has a larger value. NVIDIA's count ten to a version.
// clang-format off
enum class architecture : unsigned {
  unknown, x86_64, intel_cpu_spr, intel_cpu_gnr, intel_cpu_dmr,

  intel_gpu_bdw = 0x10000, intel_gpu_skl, intel_gpu_kbl, intel_gpu_cfl, intel_gpu_apl,
  intel_gpu_glk, intel_gpu_whl, intel_gpu_aml, intel_gpu_cml, intel_gpu_icllp, intel_gpu_ehl,
  intel_gpu_tgllp, intel_gpu_rkl, intel_gpu_adl_s, intel_gpu_adl_p, intel_gpu_adl_n, intel_gpu_dg1,
  intel_gpu_acm_g10, intel_gpu_acm_g11, intel_gpu_acm_g12, intel_gpu_pvc, intel_gpu_pvc_vg,
  intel_gpu_mtl_u, intel_gpu_mtl_h, intel_gpu_arl_h, intel_gpu_bmg_g21, intel_gpu_bmg_g31,
  intel_gpu_lnl_m, intel_gpu_ptl_h, intel_gpu_ptl_u, intel_gpu_wcl,
  intel_gpu_bxt = intel_gpu_apl, intel_gpu_icl = intel_gpu_icllp, intel_gpu_jsl = intel_gpu_ehl,
  intel_gpu_tgl = intel_gpu_tgllp, intel_gpu_rpl_s = intel_gpu_adl_s,
  intel_gpu_dg2_g10 = intel_gpu_acm_g10, intel_gpu_dg2_g11 = intel_gpu_acm_g11,
  intel_gpu_dg2_g12 = intel_gpu_acm_g12, intel_gpu_mtl_s = intel_gpu_mtl_u,
  intel_gpu_arl_u = intel_gpu_mtl_u, intel_gpu_arl_s = intel_gpu_mtl_u,

  nvidia_gpu_sm_50 = 0x20000 + 500, nvidia_gpu_sm_52 = 0x20000 + 520,
  nvidia_gpu_sm_53 = 0x20000 + 530, nvidia_gpu_sm_60 = 0x20000 + 600,
  nvidia_gpu_sm_61 = 0x20000 + 610, nvidia_gpu_sm_62 = 0x20000 + 620,
  nvidia_gpu_sm_70 = 0x20000 + 700, nvidia_gpu_sm_72 = 0x20000 + 720,
  nvidia_gpu_sm_75 = 0x20000 + 750, nvidia_gpu_sm_80 = 0x20000 + 800,
  nvidia_gpu_sm_86 = 0x20000 + 860, nvidia_gpu_sm_87 = 0x20000 + 870,
  nvidia_gpu_sm_89 = 0x20000 + 890, nvidia_gpu_sm_90 = 0x20000 + 900, nvidia_gpu_sm_90a,
  nvidia_gpu_sm_100 = 0x20000 + 1000, nvidia_gpu_sm_103 = 0x20000 + 1030,
  nvidia_gpu_sm_110 = 0x20000 + 1100, nvidia_gpu_sm_120 = 0x20000 + 1200,
  nvidia_gpu_sm_121 = 0x20000 + 1210,

  amd_gpu_gfx700 = 0x30000, amd_gpu_gfx701, amd_gpu_gfx702, amd_gpu_gfx703, amd_gpu_gfx704,
  amd_gpu_gfx705, amd_gpu_gfx801, amd_gpu_gfx802, amd_gpu_gfx803, amd_gpu_gfx805, amd_gpu_gfx810,
  amd_gpu_gfx900, amd_gpu_gfx902, amd_gpu_gfx904, amd_gpu_gfx906, amd_gpu_gfx908, amd_gpu_gfx909,
  amd_gpu_gfx90a, amd_gpu_gfx90c, amd_gpu_gfx940, amd_gpu_gfx941, amd_gpu_gfx942, amd_gpu_gfx950,
  amd_gpu_gfx1010, amd_gpu_gfx1011, amd_gpu_gfx1012, amd_gpu_gfx1013, amd_gpu_gfx1030,
  amd_gpu_gfx1031, amd_gpu_gfx1032, amd_gpu_gfx1033, amd_gpu_gfx1034, amd_gpu_gfx1035,
  amd_gpu_gfx1036, amd_gpu_gfx1100, amd_gpu_gfx1101, amd_gpu_gfx1102, amd_gpu_gfx1103,
  amd_gpu_gfx1150, amd_gpu_gfx1151, amd_gpu_gfx1152, amd_gpu_gfx1153, amd_gpu_gfx1200,
  amd_gpu_gfx1201,
};
// clang-format on

} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

constexpr auto category_of(ext::oneapi::experimental::architecture which) {
  return ext::oneapi::experimental::arch_category(unsigned(which) >> 16);
}

/// `version` is 900 for sm_90.
constexpr auto nvidia_architecture(unsigned version) {
  return ext::oneapi::experimental::architecture(0x20000 + version);
}

} // namespace sycl::detail
