// Unified shared memory: allocation and pointer queries.
#pragma once

#include <sycl/context.hpp>
#include <sycl/property_list.hpp>

#include <cstddef>
#include <type_traits>

namespace sycl {

namespace detail {

struct usm_request {
  usm::alloc kind;
  /// Zero for the default.
  std::size_t alignment;
  std::size_t count;
  std::size_t element_size = 1, element_alignment = 1;
};

// Each returns null if the request is empty, malformed or too large.
DPCXX_API void *usm_allocate(const usm_request &, const queue &);
DPCXX_API void *usm_allocate(const usm_request &, const device &, const context &);
DPCXX_API void *usm_allocate(const usm_request &, const context &);

/// Lets `malloc_device<void>` and the like count in bytes.
template <typename T> using usm_element_t = std::conditional_t<std::is_void_v<T>, char, T>;

template <typename T, typename... Place>
T *usm_allocate_array(usm::alloc kind, std::size_t alignment, std::size_t count,
                      const Place &...place) {
  using element = usm_element_t<T>;
  return static_cast<T *>(
      usm_allocate({kind, alignment, count, sizeof(element), alignof(element)}, place...));
}

} // namespace detail

// The plain and the aligned form of one allocation function. Without `T`, they count in bytes.
#define DPCXX_LIST(...) __VA_ARGS__
#define DPCXX_USM_FUNCTIONS(suffix, kind, parameters, place)                                       \
  template <typename T = void>                                                                     \
  T *malloc##suffix(std::size_t count, DPCXX_LIST parameters, const property_list & = {}) {        \
    return detail::usm_allocate_array<T>(kind, 0, count, DPCXX_LIST place);                        \
  }                                                                                                \
  template <typename T = void>                                                                     \
  T *aligned_alloc##suffix(std::size_t alignment, std::size_t count, DPCXX_LIST parameters,        \
                           const property_list & = {}) {                                           \
    return detail::usm_allocate_array<T>(kind, alignment, count, DPCXX_LIST place);                \
  }

DPCXX_USM_FUNCTIONS(_device, usm::alloc::device, (const queue &q), (q))
DPCXX_USM_FUNCTIONS(_device, usm::alloc::device, (const device &d, const context &c), (d, c))
DPCXX_USM_FUNCTIONS(_shared, usm::alloc::shared, (const queue &q), (q))
DPCXX_USM_FUNCTIONS(_shared, usm::alloc::shared, (const device &d, const context &c), (d, c))
DPCXX_USM_FUNCTIONS(_host, usm::alloc::host, (const queue &q), (q))
DPCXX_USM_FUNCTIONS(_host, usm::alloc::host, (const context &c), (c))
DPCXX_USM_FUNCTIONS(, kind, (const queue &q, usm::alloc kind), (q))
DPCXX_USM_FUNCTIONS(, kind, (const device &d, const context &c, usm::alloc kind), (d, c))

#undef DPCXX_USM_FUNCTIONS
#undef DPCXX_LIST

DPCXX_API void free(void *, const context &);
DPCXX_API void free(void *, const queue &);

DPCXX_API usm::alloc get_pointer_type(const void *, const context &);
DPCXX_API device get_pointer_device(const void *, const context &);

} // namespace sycl
