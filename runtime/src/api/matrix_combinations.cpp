// The products of joint matrices that a device lists: the shapes that programs know from CUDA.
#include <sycl/ext/oneapi/experimental/device_architecture.hpp>
#include <sycl/ext/oneapi/matrix/query.hpp>

#include <array>

namespace sycl::ext::oneapi::experimental {

using matrix::combination, matrix::matrix_type;
using Shape = std::array<size_t, 3>;

sycl::detail::list<combination>
info::device::matrix_combinations::query(const sycl::device &device) {
  const experimental::architecture own = architecture::query(device);
  // An NVIDIA GPU lists only what its tensor cores do.
  const auto reaches = [own](unsigned version) {
    return sycl::detail::category_of(own) != arch_category::nvidia_gpu ||
           own >= sycl::detail::nvidia_architecture(version);
  };
  std::vector<combination> all;
  const auto add = [&](Shape shape, matrix_type factors, matrix_type c, matrix_type d) {
    all.push_back({0, 0, 0, shape[0], shape[1], shape[2], factors, factors, c, d});
  };
  if (!reaches(750))
    return all;
  using enum matrix_type;
  for (const Shape shape : {Shape{16, 16, 16}, Shape{8, 32, 16}, Shape{32, 8, 16}}) {
    for (const matrix_type c : {fp32, fp16})
      for (const matrix_type d : {fp32, fp16})
        add(shape, fp16, c, d);
    add(shape, sint8, sint32, sint32);
    add(shape, uint8, sint32, sint32);
    if (reaches(800))
      add(shape, bf16, fp32, fp32);
  }
  if (reaches(800)) {
    add({16, 16, 8}, tf32, fp32, fp32);
    if (device.has(aspect::fp64))
      add({8, 8, 4}, fp64, fp64, fp64);
  }
  return all;
}

} // namespace sycl::ext::oneapi::experimental
