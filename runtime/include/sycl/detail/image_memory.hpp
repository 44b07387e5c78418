// The parts of images and their accessors that depend on no template argument.
#pragma once

#include <sycl/detail/accessor_handle.hpp>
#include <sycl/detail/buffer_base.hpp>
#include <sycl/detail/image_layout.hpp>

#include <memory>

namespace sycl::detail {

/// A parameter that takes a pointer or a `shared_ptr`. `Void` may be `const`.
template <typename Void> struct image_data {
  image_data(Void *address) : address(address) {}
  template <typename T>
  image_data(const std::shared_ptr<T> &shared) : address(shared.get()), owner(shared) {}

  Void *address;
  std::shared_ptr<const void> owner;
};

/// Checks the arguments. `pitch` is in bytes, and may be null.
DPCXX_API image_layout make_image_layout(image_format, image_sampler, int dimensions,
                                         const std::size_t *extent, const std::size_t *pitch);
DPCXX_API std::size_t pixel_size(image_format) noexcept;

/// A buffer of bytes, which ends with the last pixel.
class image_memory : public buffer_base {
public:
  DPCXX_API std::size_t size() const noexcept;
  DPCXX_API std::size_t byte_size() const noexcept;

protected:
  DPCXX_API image_memory(const image_layout &, const void *data, std::shared_ptr<const void> owner,
                         bool is_writable, host_allocator *, const property_list &);

  image_layout m_layout;

private:
  friend const image_layout &layout_of(const image_memory &image) { return image.m_layout; }
};

/// The types of elements that each format can be accessed as.
enum class color_kind { floating, signed_integer, unsigned_integer };

/// The base is not public, since commands that take accessors would treat an image as bytes.
class image_accessor_base : protected accessor_handle {
public:
  std::size_t size() const noexcept {
    return std::size_t(m_layout.extent[0]) * m_layout.extent[1] * m_layout.extent[2];
  }

  template <typename Property> bool has_property() const noexcept {
    return std::is_same_v<Property, property::no_init> && status()->no_init;
  }
  template <typename Property> Property get_property() const {
    return (has_property<Property>() ? property_list(no_init) : property_list())
        .template get_property<Property>();
  }

  friend bool operator==(const image_accessor_base &a, const image_accessor_base &b) noexcept {
    return a.m_word == b.m_word;
  }
  friend bool operator!=(const image_accessor_base &a, const image_accessor_base &b) noexcept {
    return !(a == b);
  }

protected:
  /// Without a handler this waits for the data.
  DPCXX_API image_accessor_base(const image_memory &, handler *, target, access_mode, color_kind,
                                const property_list &);

  image_layout m_layout;

private:
  friend class sycl::interop_handle;
  friend struct image_accessor_hash;
};

struct image_accessor_hash {
  std::size_t operator()(const image_accessor_base &accessor) const noexcept {
    return accessor_hash()(accessor);
  }
};

} // namespace sycl::detail
