// To the scheduler an image is a buffer of bytes, and its accessors are that buffer's.
#include "runtime/src/api/image_formats.hpp"
#include "runtime/src/errors.hpp"
#include "runtime/src/scheduler/buffer_state.hpp"

#include <string>

namespace sycl::detail {

using namespace dpcxx::runtime;

/// The user's memory need not have padding after its last row.
static size_t bytesUpToLastPixel(const image_layout &layout) {
  const auto &[width, height, depth] = layout.extent;
  if (width == 0 || height == 0 || depth == 0)
    return 0;
  return pixel_size(layout.format) *
         (size_t(depth - 1) * layout.pitch[1] + size_t(height - 1) * layout.pitch[0] + width);
}

size_t pixel_size(image_format format) noexcept { return 4 * traitsOf(format).channelSize; }

image_layout make_image_layout(image_format format, image_sampler sampler, int dimensions,
                               const size_t *extent, const size_t *pitch) {
  if (size_t(format) >= std::size(ImageFormats))
    fail(errc::invalid, "there is no image format " + std::to_string(int(format)));
  image_layout layout = {{1, 1, 1}, {}, format, sampler};
  const size_t limit = MaxImageExtents[dimensions - 1];
  size_t pixels = 1;
  for (int d = 0; d < dimensions; ++d) {
    if (extent[d] > limit)
      fail(errc::invalid, "an image of " + std::to_string(dimensions) + " dimensions has at most " +
                              std::to_string(limit) + " pixels in each");
    layout.extent[d] = uint32_t(extent[d]);
    pixels *= extent[d];
    if (d == dimensions - 1)
      break;
    // As in OpenCL, a pitch of 0 means that there is no padding.
    if (pitch && pitch[d] != 0) {
      if (pitch[d] % pixel_size(format) != 0 || pitch[d] / pixel_size(format) < pixels)
        fail(errc::invalid, "the pitch of an image must be a multiple of its pixel's size, and "
                            "leave room for a row or slice");
      pixels = pitch[d] / pixel_size(format);
    }
    if (pixels > UINT32_MAX)
      fail(errc::invalid, "the pitch of an image must be below 2^32 pixels");
    layout.pitch[d] = uint32_t(pixels);
  }
  return layout;
}

image_memory::image_memory(const image_layout &layout, const void *data,
                           std::shared_ptr<const void> owner, bool isWritable,
                           host_allocator *allocator, const property_list &properties)
    : buffer_base(bytesUpToLastPixel(layout), pixel_size(layout.format), data, isWritable,
                  allocator, properties),
      m_layout(layout) {
  share_host_data(std::move(owner));
}

size_t image_memory::size() const noexcept {
  return size_t(m_layout.extent[0]) * m_layout.extent[1] * m_layout.extent[2];
}

size_t image_memory::byte_size() const noexcept {
  const int outer = m_layout.pitch[1] ? 2 : m_layout.pitch[0] ? 1 : 0;
  return pixel_size(m_layout.format) *
         (outer == 0 ? size() : size_t(m_layout.extent[outer]) * m_layout.pitch[outer - 1]);
}

image_accessor_base::image_accessor_base(const image_memory &image, handler *group, target kind,
                                         access_mode mode, color_kind color,
                                         const property_list &properties)
    : m_layout(layout_of(image)) {
  if (color != traitsOf(m_layout.format).color)
    fail(errc::invalid, "an image is accessed as int4 if its format is sint, as uint4 if it is "
                        "uint, and otherwise as float4 or half4");
  const size_t bytes = state_of(image).size, start = 0;
  const bool noInit = properties.has_property<property::no_init>();
  // The padding goes back to the user's memory with the pixels, so it must be kept.
  const bool hasPadding = bytes != size() * pixel_size(m_layout.format);
  open_buffer(image, group,
              {mode, kind, noInit && (!hasPadding || mode == access_mode::read), 1, 1, &bytes,
               &bytes, &start});
  status()->no_init = noInit;
}

} // namespace sycl::detail
