// An image is linear memory with dimension 0 fastest. Host and device read, write and sample it
// with this code, which follows the formulas of OpenCL's "Image Addressing and Filtering".
#pragma once

#include <sycl/detail/scalar_math.hpp>
#include <sycl/vec.hpp>

#include <limits>

namespace sycl {

/// Despite three of the names, only the last has another order than red, green, blue, alpha.
enum class image_format : unsigned char {
  r8g8b8a8_unorm,
  r16g16b16a16_unorm,
  r8g8b8a8_sint,
  r16g16b16a16_sint,
  r32b32g32a32_sint,
  r8g8b8a8_uint,
  r16g16b16a16_uint,
  r32b32g32a32_uint,
  r16b16g16a16_sfloat,
  r32g32b32a32_sfloat,
  b8g8r8a8_unorm
};

enum class addressing_mode : unsigned char { mirrored_repeat, repeat, clamp_to_edge, clamp, none };
enum class filtering_mode : unsigned char { nearest, linear };
enum class coordinate_normalization_mode : unsigned char { normalized, unnormalized };

struct image_sampler {
  addressing_mode addressing;
  coordinate_normalization_mode coordinate;
  filtering_mode filtering;
};

namespace detail {

struct image_layout {
  /// 1 in the dimensions that the image lacks.
  uint32_t extent[3];
  /// Of a row and a slice, in pixels.
  uint32_t pitch[2];
  image_format format;
  image_sampler sampler;
};

/// One pixel of four `Channel`s. `T` is `float` for the formats that are not integers.
template <typename Channel, bool IsReversed = false> struct pixel {
  template <typename T> static void load(const void *pixels, size_t index, T *color) {
    Channel channels[4];
    __builtin_memcpy(channels, static_cast<const Channel *>(pixels) + 4 * index, sizeof channels);
    for (int i = 0; i < 4; ++i) {
      color[position(i)] = static_cast<T>(channels[i]);
      // The product is exactly 1 for the largest value.
      if constexpr (is_float<T> && !is_float<Channel>)
        color[position(i)] *= 1.0f / (limits::max)();
    }
  }

  template <typename T> static void store(void *pixels, size_t index, const T *color) {
    Channel channels[4];
    for (int i = 0; i < 4; ++i) {
      const T value = color[position(i)];
      if constexpr (is_float<Channel>)
        channels[i] = value;
      else if constexpr (is_float<T>)
        channels[i] = static_cast<Channel>(
            scalar::rint(value > 0 ? (value < 1 ? value : 1) * (limits::max)() : 0));
      else
        channels[i] = int64_t(value) < int64_t((limits::min)())   ? (limits::min)()
                      : int64_t(value) > int64_t((limits::max)()) ? (limits::max)()
                                                                  : static_cast<Channel>(value);
    }
    __builtin_memcpy(static_cast<Channel *>(pixels) + 4 * index, channels, sizeof channels);
  }

private:
  using limits = std::numeric_limits<Channel>;
  static constexpr int position(int i) { return IsReversed && i % 2 == 0 ? 2 - i : i; }
};

/// Calls `visit` with the format's `pixel`. An accessor has checked that `T` suits the format.
template <typename T, typename Visitor> void visit_format(image_format format, Visitor visit) {
  using f = image_format;
  if constexpr (is_float<T>) {
    format == f::r32g32b32a32_sfloat   ? visit(pixel<float>())
    : format == f::r8g8b8a8_unorm      ? visit(pixel<uint8_t>())
    : format == f::b8g8r8a8_unorm      ? visit(pixel<uint8_t, true>())
    : format == f::r16b16g16a16_sfloat ? visit(pixel<half>())
                                       : visit(pixel<uint16_t>());
  } else if constexpr (std::is_signed_v<T>) {
    format == f::r32b32g32a32_sint   ? visit(pixel<int32_t>())
    : format == f::r16g16b16a16_sint ? visit(pixel<int16_t>())
                                     : visit(pixel<int8_t>());
  } else {
    format == f::r32b32g32a32_uint   ? visit(pixel<uint32_t>())
    : format == f::r16g16b16a16_uint ? visit(pixel<uint16_t>())
                                     : visit(pixel<uint8_t>());
  }
}

/// The pixels of an image as colors of `T`. Outside it, reads give zeros and writes are lost.
template <typename T, int Dimensions> struct image_view {
  using color = vec<T, 4>;

  color read(const int *position) const {
    color result{};
    if (size_t index; locate(position, index))
      detail::visit_format<T>(layout.format,
                              [&](auto format) { format.load(pixels, index, &result[0]); });
    return result;
  }

  void write(const int *position, const color &value) const {
    if (size_t index; locate(position, index))
      detail::visit_format<T>(layout.format,
                              [&](auto format) { format.store(pixels, index, &value[0]); });
  }

  color sample(const float *point) const {
    const bool is_linear = layout.sampler.filtering == filtering_mode::linear;
    int lower[Dimensions], upper[Dimensions];
    float fractions[Dimensions];
    for (int d = 0; d < Dimensions; ++d) {
      const int extent = static_cast<int>(layout.extent[d]);
      const float at = unnormalized(point[d], static_cast<float>(extent)) - (is_linear ? 0.5f : 0);
      const float whole = scalar::floor(at);
      fractions[d] = at - whole;
      lower[d] = addressed(static_cast<int>(whole), extent);
      upper[d] = addressed(static_cast<int>(whole) + 1, extent);
    }
    if (!is_linear)
      return read(lower);

    float sum[4] = {};
    for (int corner = 0; corner < 1 << Dimensions; ++corner) {
      int position[Dimensions];
      float weight = 1;
      for (int d = 0; d < Dimensions; ++d) {
        position[d] = corner >> d & 1 ? upper[d] : lower[d];
        weight *= corner >> d & 1 ? fractions[d] : 1 - fractions[d];
      }
      const color value = read(position);
      for (int i = 0; i < 4; ++i)
        sum[i] += weight * static_cast<float>(value[i]);
    }
    color result{};
    for (int i = 0; i < 4; ++i)
      if constexpr (is_float<T>)
        result[i] = sum[i];
      else
        result[i] = sum[i] < static_cast<float>((std::numeric_limits<T>::max)())
                        ? static_cast<T>(scalar::rint(sum[i]))
                        : (std::numeric_limits<T>::max)();
    return result;
  }

  bool locate(const int *position, size_t &index) const {
    bool is_inside = true;
    index = 0;
    for (int d = 0; d < Dimensions; ++d) {
      const auto at = static_cast<uint32_t>(position[d]);
      is_inside &= at < layout.extent[d];
      index += size_t(at) * (d == 0 ? 1 : layout.pitch[d - 1]);
    }
    return is_inside;
  }

  /// In pixels, and at most one beyond the image, whatever the argument.
  float unnormalized(float at, float extent) const {
    const addressing_mode mode = layout.sampler.addressing;
    const bool is_normalized =
        layout.sampler.coordinate == coordinate_normalization_mode::normalized;
    const float period = is_normalized ? 1 : extent;
    if (mode == addressing_mode::repeat)
      at -= period * scalar::floor(is_normalized ? at : at / extent);
    else if (mode == addressing_mode::mirrored_repeat)
      at = scalar::fabs(at - 2 * period * scalar::rint(0.5f * (is_normalized ? at : at / extent)));
    return scalar::fmin(scalar::fmax(is_normalized ? at * extent : at, -1.0f), extent + 1);
  }

  int addressed(int index, int extent) const {
    if (layout.sampler.addressing == addressing_mode::clamp)
      return index;
    if (layout.sampler.addressing == addressing_mode::repeat)
      return index < 0 ? index + extent : index >= extent ? index - extent : index;
    return index < 0 ? 0 : index >= extent ? extent - 1 : index;
  }

  void *pixels;
  const image_layout &layout;
};

} // namespace detail
} // namespace sycl
