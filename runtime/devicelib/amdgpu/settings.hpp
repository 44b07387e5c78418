// Facts about the build that the step `amdgpu` turns into constants.
#pragma once

#define DPCXX_CONSTANT_MEMORY __attribute__((address_space(4)))

extern "C" {
/// 9010 for gfx90a, and 11000 for gfx1100.
extern const DPCXX_CONSTANT_MEMORY int __oclc_ISA_version;
extern const DPCXX_CONSTANT_MEMORY bool __oclc_wavefrontsize64, __oclc_unsafe_math_opt;
extern const DPCXX_CONSTANT_MEMORY unsigned __dpcxx_amdgpu_architecture;
}
