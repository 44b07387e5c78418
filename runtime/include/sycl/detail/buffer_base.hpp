// The parts of a buffer that depend on few or none of its template arguments.
#pragma once

#include <sycl/detail/handle.hpp>
#include <sycl/properties.hpp>
#include <sycl/range.hpp>

#include <cstddef>
#include <memory>

namespace dpcxx::runtime {
class BufferState;
} // namespace dpcxx::runtime

namespace sycl::detail {

/// A user's allocator.
class host_allocator {
public:
  DPCXX_API virtual ~host_allocator();
  virtual void *allocate(std::size_t size) = 0;
  virtual void deallocate(void *memory, std::size_t size) = 0;
};

/// Where `set_final_data` sends a buffer's contents.
class final_destination {
public:
  DPCXX_API virtual ~final_destination();
  virtual void write(const void *data, std::size_t size) = 0;
};

class buffer_base : public handle<buffer_base, dpcxx::runtime::BufferState> {
public:
  DPCXX_API buffer_base(const buffer_base &) noexcept;
  DPCXX_API buffer_base(buffer_base &&) noexcept;
  DPCXX_API buffer_base &operator=(const buffer_base &) noexcept;
  DPCXX_API buffer_base &operator=(buffer_base &&) noexcept;
  DPCXX_API ~buffer_base();

  DPCXX_API void set_write_back(bool flag = true);
  DPCXX_API bool is_sub_buffer() const;

  template <typename Property> bool has_property() const noexcept {
    return properties().has_property<Property>();
  }
  template <typename Property> Property get_property() const {
    return properties().get_property<Property>();
  }

protected:
  /// `data` and `allocator` may be null. The buffer deletes the allocator.
  DPCXX_API buffer_base(std::size_t size, std::size_t alignment, const void *data, bool is_writable,
                        host_allocator *allocator, const property_list &);
  /// A sub-buffer. The arrays are in SYCL's order of dimensions.
  DPCXX_API buffer_base(const buffer_base &parent, std::size_t element_size, int dimensions,
                        const std::size_t *extent, const std::size_t *range,
                        const std::size_t *offset);

  DPCXX_API void share_host_data(std::shared_ptr<const void> owner);
  /// Host memory for the constructor to put the initial contents in.
  DPCXX_API void *initial_contents();
  /// Null means nowhere. The buffer deletes the destination.
  DPCXX_API void set_final_destination(final_destination *);
  DPCXX_API void set_final_address(void *);

private:
  DPCXX_API const property_list &properties() const noexcept;
};

/// What an accessor's constructor takes, whatever the buffer's allocator and constness.
template <typename T, int Dimensions> class typed_buffer : public buffer_base {
public:
  range<Dimensions> get_range() const { return m_range; }
  std::size_t size() const noexcept { return m_range.size(); }
  std::size_t byte_size() const noexcept { return size() * sizeof(T); }
  std::size_t get_count() const { return size(); }
  std::size_t get_size() const { return byte_size(); }

protected:
  template <typename... Arguments>
  explicit typed_buffer(const range<Dimensions> &extent, Arguments &&...arguments)
      : buffer_base(arguments...), m_range(extent) {}

  range<Dimensions> m_range;
};

} // namespace sycl::detail
