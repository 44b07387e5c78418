// The native handles of SYCL objects, and the platforms and devices of native handles.
// detail/opencl_objects.hpp makes the other objects.
#pragma once

#include <sycl/backend.hpp>
#include <sycl/platform.hpp>

#include <cstdint>
#include <type_traits>

namespace sycl {
namespace detail {

class accessor_handle;
class buffer_base;
class bundle_base;
class image_memory;

// Each throws `errc::backend_mismatch` if the object is of another back end.
DPCXX_API void require_backend(backend wanted, backend actual);
DPCXX_API void *native_handle(backend, const platform &);
DPCXX_API void *native_handle(backend, const device &);
DPCXX_API void *native_handle(backend, const context &);
DPCXX_API void *native_handle(backend, const queue &);
DPCXX_API void *native_handle(backend, const kernel &);
DPCXX_API list<_cl_program *> opencl_handles(const bundle_base &);
DPCXX_API list<_cl_event *> opencl_handles(const event &);
DPCXX_API list<_cl_mem *> opencl_handles(const buffer_base &);
DPCXX_API list<_cl_mem *> opencl_handles(const image_memory &);

DPCXX_API platform platform_of_native(backend, void *);
DPCXX_API device device_of_native(backend, void *);

} // namespace detail

template <backend Backend, typename T, typename Result = backend_return_t<Backend, T>>
Result get_native(const T &object) {
  if constexpr (std::is_class_v<Result>)
    return detail::from_exported<Result>(detail::opencl_handles(object));
  else if constexpr (std::is_base_of_v<detail::accessor_handle, T>)
    return const_cast<Result>(object.get_pointer().get());
  else
    return detail::native_cast<Result>(detail::native_handle(Backend, object));
}

template <backend Backend>
platform make_platform(const backend_input_t<Backend, platform> &native) {
  return detail::platform_of_native(Backend, native);
}

template <backend Backend> device make_device(const backend_input_t<Backend, device> &native) {
  return detail::device_of_native(Backend, reinterpret_cast<void *>(std::uintptr_t(native)));
}

} // namespace sycl
