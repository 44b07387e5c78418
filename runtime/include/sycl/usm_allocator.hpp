#pragma once

#include <sycl/queue.hpp>
#include <sycl/usm.hpp>

#include <cstddef>
#include <type_traits>

namespace sycl {

template <typename T, usm::alloc Kind, std::size_t Alignment = 0> class usm_allocator {
  static_assert(Kind == usm::alloc::host || Kind == usm::alloc::shared,
                "containers use their elements on the host, which cannot reach device memory");

public:
  using value_type = T;
  using propagate_on_container_copy_assignment = std::true_type;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;
  template <typename U> struct rebind {
    using other = usm_allocator<U, Kind, Alignment>;
  };

  usm_allocator() = delete;
  usm_allocator(const context &owner, const device &target, const property_list & = {})
      : m_context(owner), m_device(target) {}
  usm_allocator(const queue &source, const property_list & = {})
      : m_context(source.get_context()), m_device(source.get_device()) {}
  template <typename U>
  usm_allocator(const usm_allocator<U, Kind, Alignment> &other) noexcept
      : m_context(other.m_context), m_device(other.m_device) {}
  // Moves copy, since a container goes on using the allocator that it was moved from.
  usm_allocator(const usm_allocator &) = default;
  usm_allocator &operator=(const usm_allocator &) = default;

  T *allocate(std::size_t count) {
    T *memory = detail::usm_allocate_array<T>(Kind, Alignment, count, m_device, m_context);
    if (!memory && count)
      detail::throw_exception(errc::memory_allocation, "usm_allocator cannot get the memory");
    return memory;
  }
  void deallocate(T *memory, std::size_t) {
    sycl::free(const_cast<std::remove_const_t<T> *>(memory), m_context);
  }

  template <typename U, usm::alloc OtherKind, std::size_t OtherAlignment>
  bool operator==(const usm_allocator<U, OtherKind, OtherAlignment> &other) const noexcept {
    return Kind == OtherKind && Alignment == OtherAlignment && m_context == other.m_context &&
           m_device == other.m_device;
  }
  template <typename U, usm::alloc OtherKind, std::size_t OtherAlignment>
  bool operator!=(const usm_allocator<U, OtherKind, OtherAlignment> &other) const noexcept {
    return !operator==(other);
  }

private:
  template <typename, usm::alloc, std::size_t> friend class usm_allocator;

  context m_context;
  device m_device;
};

} // namespace sycl
