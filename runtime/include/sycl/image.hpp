// Sampled and unsampled images.
#pragma once

#include <sycl/buffer.hpp>
#include <sycl/image_accessor.hpp>

#include <cstddef>
#include <memory>

namespace sycl {

using image_allocator = std::allocator<std::byte>;

namespace detail {

/// `Void` is `const` if the image never writes to the memory that it is given.
template <int Dimensions, typename AllocatorT, typename Void> class image : public image_memory {
public:
  range<Dimensions> get_range() const { return scaled<Dimensions>(m_layout.extent, 1); }
  template <int D = Dimensions, std::enable_if_t<(D > 1), int> = 0> range<D - 1> get_pitch() const {
    return scaled<D - 1>(m_layout.pitch, detail::pixel_size(m_layout.format));
  }
  AllocatorT get_allocator() const { return m_allocator; }

protected:
  using data = image_data<Void>;
  using extent = range<Dimensions>;
  using pitch = std::conditional_t<Dimensions == 1, unavailable<0>, range<Dimensions - 1>>;

  image(const data &source, image_format format, image_sampler sampler, extent size,
        const std::size_t *pitches, const AllocatorT &allocator, const property_list &properties)
      : image(detail::make_image_layout(format, sampler, Dimensions, &size[0], pitches), source,
              allocator, properties) {}

private:
  image(const image_layout &layout, const data &source, const AllocatorT &allocator,
        const property_list &properties)
      : image_memory(layout, source.address, source.owner, !std::is_const_v<Void>,
                     std::is_same_v<AllocatorT, image_allocator>
                         ? nullptr
                         : new host_allocator_for<AllocatorT>(allocator),
                     properties),
        m_allocator(allocator) {}

  template <int N> static range<N> scaled(const uint32_t *values, std::size_t factor) {
    range<N> result;
    for (int d = 0; d < N; ++d)
      result[d] = values[d] * factor;
    return result;
  }

  AllocatorT m_allocator;
};

} // namespace detail

template <int Dimensions = 1, typename AllocatorT = image_allocator>
class unsampled_image : public detail::image<Dimensions, AllocatorT, void> {
  using base = detail::image<Dimensions, AllocatorT, void>;
  using data = detail::image_data<void>;
  using extent = range<Dimensions>;
  using pitch = typename base::pitch;

public:
  unsampled_image(image_format format, const extent &size, const property_list &properties = {})
      : base(nullptr, format, {}, size, nullptr, {}, properties) {}
  unsampled_image(image_format format, const extent &size, AllocatorT allocator,
                  const property_list &properties = {})
      : base(nullptr, format, {}, size, nullptr, allocator, properties) {}
  unsampled_image(image_format format, const extent &size, pitch pitches,
                  const property_list &properties = {})
      : base(nullptr, format, {}, size, &pitches[0], {}, properties) {}
  unsampled_image(image_format format, const extent &size, pitch pitches, AllocatorT allocator,
                  const property_list &properties = {})
      : base(nullptr, format, {}, size, &pitches[0], allocator, properties) {}
  unsampled_image(const data &source, image_format format, const extent &size,
                  const property_list &properties = {})
      : base(source, format, {}, size, nullptr, {}, properties) {}
  unsampled_image(const data &source, image_format format, const extent &size, AllocatorT allocator,
                  const property_list &properties = {})
      : base(source, format, {}, size, nullptr, allocator, properties) {}
  unsampled_image(const data &source, image_format format, const extent &size, pitch pitches,
                  const property_list &properties = {})
      : base(source, format, {}, size, &pitches[0], {}, properties) {}
  unsampled_image(const data &source, image_format format, const extent &size, pitch pitches,
                  AllocatorT allocator, const property_list &properties = {})
      : base(source, format, {}, size, &pitches[0], allocator, properties) {}

  template <typename DataT, access_mode Mode = detail::default_mode<DataT>,
            image_target Target = image_target::device>
  unsampled_image_accessor<DataT, Dimensions, Mode, Target>
  get_access(handler &group, const property_list &properties = {}) {
    return {*this, group, properties};
  }
  template <typename DataT, access_mode Mode = detail::default_mode<DataT>>
  host_unsampled_image_accessor<DataT, Dimensions, Mode>
  get_host_access(const property_list &properties = {}) {
    return {*this, properties};
  }

  /// An iterator receives elements of its value type, or bytes if it has none.
  template <typename Destination = std::nullptr_t>
  void set_final_data(Destination destination = nullptr) {
    if constexpr (std::is_convertible_v<Destination, void *>) {
      this->set_final_address(destination);
    } else {
      using T = typename std::iterator_traits<Destination>::value_type;
      using element = std::conditional_t<std::is_void_v<T>, std::byte, T>;
      this->set_final_destination(
          new detail::final_destination_for<element, Destination>(destination));
    }
  }
  template <typename T> void set_final_data(const std::shared_ptr<T> &destination) {
    using bytes = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
    this->set_final_destination(new detail::final_destination_for<bytes, std::weak_ptr<bytes>>(
        std::reinterpret_pointer_cast<bytes>(destination)));
  }
  template <typename T> void set_final_data(const std::weak_ptr<T> &destination) {
    set_final_data(destination.lock());
  }
};

template <int Dimensions = 1, typename AllocatorT = image_allocator>
class sampled_image : public detail::image<Dimensions, AllocatorT, const void> {
  using base = detail::image<Dimensions, AllocatorT, const void>;
  using data = detail::image_data<const void>;
  using extent = range<Dimensions>;
  using pitch = typename base::pitch;

public:
  sampled_image(const data &source, image_format format, image_sampler sampler, const extent &size,
                const property_list &properties = {})
      : base(source, format, sampler, size, nullptr, {}, properties) {}
  sampled_image(const data &source, image_format format, image_sampler sampler, const extent &size,
                AllocatorT allocator, const property_list &properties = {})
      : base(source, format, sampler, size, nullptr, allocator, properties) {}
  sampled_image(const data &source, image_format format, image_sampler sampler, const extent &size,
                pitch pitches, const property_list &properties = {})
      : base(source, format, sampler, size, &pitches[0], {}, properties) {}
  sampled_image(const data &source, image_format format, image_sampler sampler, const extent &size,
                pitch pitches, AllocatorT allocator, const property_list &properties = {})
      : base(source, format, sampler, size, &pitches[0], allocator, properties) {}

  template <typename DataT, image_target Target = image_target::device>
  sampled_image_accessor<DataT, Dimensions, Target>
  get_access(handler &group, const property_list &properties = {}) {
    return {*this, group, properties};
  }
  template <typename DataT>
  host_sampled_image_accessor<DataT, Dimensions>
  get_host_access(const property_list &properties = {}) {
    return {*this, properties};
  }
};

} // namespace sycl

template <int Dimensions, typename Allocator>
struct std::hash<sycl::unsampled_image<Dimensions, Allocator>>
    : sycl::detail::handle_hash<sycl::detail::buffer_base> {};
template <int Dimensions, typename Allocator>
struct std::hash<sycl::sampled_image<Dimensions, Allocator>>
    : sycl::detail::handle_hash<sycl::detail::buffer_base> {};
