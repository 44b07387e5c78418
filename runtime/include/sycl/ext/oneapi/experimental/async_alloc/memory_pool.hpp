#pragma once

#include <sycl/context.hpp>
#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/property_list.hpp>

#include <cstddef>

namespace dpcxx::runtime {
class MemoryPool;
} // namespace dpcxx::runtime

namespace sycl::ext::oneapi::experimental {

namespace property::memory_pool {
struct initial_threshold
    : sycl::detail::property_base<sycl::detail::property_kind::initial_threshold> {
  initial_threshold(std::size_t size) : value(size) {}
  std::size_t value;
};
struct maximum_size : sycl::detail::property_base<sycl::detail::property_kind::maximum_size> {
  maximum_size(std::size_t size) : value(size) {}
  std::size_t value;
};
struct read_only : sycl::detail::property_base<sycl::detail::property_kind::read_only_pool> {};
struct zero_init : sycl::detail::property_base<sycl::detail::property_kind::zero_init> {};
} // namespace property::memory_pool

// Later versions of the extension name these without the inner namespaces.
using property::memory_pool::initial_threshold;
using property::memory_pool::maximum_size;
using property::memory_pool::zero_init;

class memory_pool : public sycl::detail::handle<memory_pool, dpcxx::runtime::MemoryPool> {
public:
  using handle::handle;
  DPCXX_API memory_pool(const context &, usm::alloc, const property_list & = {});
  DPCXX_API memory_pool(const context &, const device &, usm::alloc, const property_list & = {});
  DPCXX_API memory_pool(const queue &, usm::alloc, const property_list & = {});
  template <typename List>
  memory_pool(const context &owner, usm::alloc kind, const properties<List> &settings)
      : memory_pool(owner, kind, listed(settings)) {}
  template <typename List>
  memory_pool(const context &owner, const device &target, usm::alloc kind,
              const properties<List> &settings)
      : memory_pool(owner, target, kind, listed(settings)) {}
  template <typename List>
  memory_pool(const queue &user, usm::alloc kind, const properties<List> &settings)
      : memory_pool(user, kind, listed(settings)) {}

  DPCXX_API context get_context() const;
  DPCXX_API device get_device() const;
  DPCXX_API usm::alloc get_alloc_kind() const;
  DPCXX_API std::size_t get_threshold() const;
  DPCXX_API std::size_t get_reserved_size_current() const;
  DPCXX_API std::size_t get_used_size_current() const;
  DPCXX_API void increase_threshold_to(std::size_t);

private:
  template <typename... Values>
  static property_list
  listed([[maybe_unused]] const properties<sycl::detail::property_values<Values...>> &settings) {
    return {settings.template get_property<Values>()...};
  }
};

} // namespace sycl::ext::oneapi::experimental

template <>
struct std::hash<sycl::ext::oneapi::experimental::memory_pool>
    : sycl::detail::handle_hash<sycl::ext::oneapi::experimental::memory_pool> {};
