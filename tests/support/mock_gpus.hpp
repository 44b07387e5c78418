// Runs the runtime on a mock of CUDA or, if DPCXX_HIP_LIBRARY names it, on that of HIP.
#pragma once

#include "runtime/abi/cuda_kernel.hpp"
#include "runtime/abi/hip_kernel.hpp"
#include "runtime/abi/image_table.hpp"
#include "tests/mocks/gpu/hooks.hpp"

#include <sycl/sycl.hpp>

#include <cstdlib>
#include <deque>
#include <string>

namespace dpcxx::test {

inline bool isHip() { return std::getenv("DPCXX_HIP_LIBRARY") != nullptr; }

inline const MockGpu &mock() {
  return MockGpu::of(isHip() ? std::getenv("DPCXX_HIP_LIBRARY") : "libcuda.so.1");
}

/// Sets one of the mock's settings, or with null removes it.
inline void setMock(const std::string &name, const char *value) {
  const std::string variable = (isHip() ? "MOCK_HIP_" : "MOCK_CUDA_") + name;
  value ? setenv(variable.c_str(), value, 1) : unsetenv(variable.c_str());
}

/// The name of the mock's back end in ONEAPI_DEVICE_SELECTOR.
inline std::string mockBackend() { return isHip() ? "hip" : "cuda"; }

/// Registers an image for the mock, whose one kernel has this symbol. Only "call" does anything.
inline void registerMockImage(const char *symbol, const char *architecture) {
  struct Registration {
    uint32_t code[16];
    abi::Kernel kernel;
    abi::Image image;
    abi::ImageTable table;
  };
  static auto &all = *new std::deque<Registration>;
  auto &[code, kernel, image, table] = all.emplace_back();
  constexpr uint32_t ElfMagic = 0x464c457f, FatbinaryMagic = 0xba55ed50;
  code[0] = isHip() ? ElfMagic : FatbinaryMagic;
  kernel = {.symbol = symbol, .name = symbol, .displayName = symbol, .entry = symbol};
  image = {.format = isHip() ? abi::CodeObjectFormat : abi::FatbinaryFormat,
           .target = isHip() ? "amdgcn" : "nvptx64",
           .architecture = architecture,
           .code = reinterpret_cast<const unsigned char *>(code),
           .codeSize = sizeof code,
           .kernels = &kernel,
           .kernelCount = 1};
  table = {abi::ImageTableVersion, 1, &image, &__dso_handle};
  __dpcxx_register_images_v2(&table);
}

} // namespace dpcxx::test
