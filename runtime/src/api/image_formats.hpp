// The formats and sizes of images, which are the same on every device.
#pragma once

#include <sycl/detail/image_memory.hpp>

namespace dpcxx::runtime {

/// By the number of dimensions, less one. A `float` must tell each pixel's center from its edge.
inline constexpr size_t MaxImageExtents[] = {size_t(1) << 23, size_t(1) << 23, size_t(1) << 15};

struct ImageFormatTraits {
  size_t channelSize;
  sycl::detail::color_kind color;
};

/// In the order of `sycl::image_format`.
inline constexpr ImageFormatTraits ImageFormats[] = {
    {1, sycl::detail::color_kind::floating},
    {2, sycl::detail::color_kind::floating},
    {1, sycl::detail::color_kind::signed_integer},
    {2, sycl::detail::color_kind::signed_integer},
    {4, sycl::detail::color_kind::signed_integer},
    {1, sycl::detail::color_kind::unsigned_integer},
    {2, sycl::detail::color_kind::unsigned_integer},
    {4, sycl::detail::color_kind::unsigned_integer},
    {2, sycl::detail::color_kind::floating},
    {4, sycl::detail::color_kind::floating},
    {1, sycl::detail::color_kind::floating}};

inline const ImageFormatTraits &traitsOf(sycl::image_format format) {
  return ImageFormats[size_t(format)];
}

} // namespace dpcxx::runtime
