// The one word by which accessors and streams reach their memory.
#pragma once

#include <sycl/access.hpp>
#include <sycl/detail/forward.hpp>
#include <sycl/detail/on_device.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace sycl::detail {

class buffer_base;
class weak_reference;

/// The start of the runtime's record of an accessor.
struct accessor_status {
  /// The first element in the accessor's range, where host code may use it.
  void *host_data = nullptr;
  bool is_placeholder = false;
  bool no_init = false;
};

struct access_request {
  access_mode mode;
  target kind;
  bool no_init;
  int dimensions;
  std::size_t element_size;
  /// In SYCL's order of dimensions; `extent` is the whole buffer's.
  const std::size_t *extent, *range, *offset;
};

/// Offsets into local memory are multiples of this, which tells the optimiser their alignment.
inline constexpr std::size_t local_memory_unit = 16;
/// That of the whole block. An accessor that needs more gets room to align itself.
inline constexpr std::size_t local_memory_alignment = 128;

/// On the host, a counted reference to an `accessor_status`. In a kernel's closure the runtime
/// replaces it with a device address or an offset into local memory.
class accessor_handle {
public:
  accessor_handle() = default;
#ifndef __SYCL_DEVICE_ONLY__
  DPCXX_API accessor_handle(const accessor_handle &) noexcept;
  DPCXX_API accessor_handle &operator=(const accessor_handle &) noexcept;
  DPCXX_API ~accessor_handle();
#endif

  friend bool operator==(const accessor_handle &a, const accessor_handle &b) noexcept {
    return a.m_word == b.m_word;
  }
  friend bool operator!=(const accessor_handle &a, const accessor_handle &b) noexcept {
    return a.m_word != b.m_word;
  }

  /// `Other` is an accessor or its `weak_object`.
  template <typename Other> bool ext_oneapi_owner_before(const Other &other) const noexcept {
    return is_owner_before(*this, other, static_cast<weak_reference *>(nullptr));
  }

protected:
  /// Without a handler this makes a placeholder, or for `target::host_buffer` waits for the data.
  DPCXX_API void open_buffer(const buffer_base &, handler *, const access_request &);
  DPCXX_API void open_local_memory(std::size_t size, std::size_t alignment, bool no_init);

  accessor_status *status() const noexcept { return static_cast<accessor_status *>(m_word); }

  DPCXX_INLINE void *global_memory() const noexcept {
    return DPCXX_DEVICE_OR_HOST(m_word, static_cast<accessor_status *>(m_word)->host_data);
  }
  DPCXX_INLINE void *local_memory() const noexcept {
    return DPCXX_DEVICE_OR_HOST(
        static_cast<char *>(__dpcxx_local_memory()) + local_memory_unit * m_local_units, nullptr);
  }

  union {
    void *m_word = nullptr;
    std::uint32_t m_local_units;
  };

private:
  friend class weak_reference;
  /// An object that lives as long as the accessor's copies do; null for an empty accessor.
  DPCXX_API std::shared_ptr<void> anchor() const;
  /// Makes an empty accessor a copy of the anchor's, unless that has just ended.
  DPCXX_API bool attach_to(const std::shared_ptr<void> &anchor) noexcept;

  friend accessor_status *status_of(const accessor_handle &accessor) noexcept {
    return accessor.status();
  }
};

struct accessor_hash {
  std::size_t operator()(const accessor_handle &accessor) const noexcept {
    return reinterpret_cast<std::size_t>(status_of(accessor));
  }
};

} // namespace sycl::detail
