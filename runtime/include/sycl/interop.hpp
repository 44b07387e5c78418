// The native handles of SYCL objects, and the platforms and devices of native handles.
// detail/opencl_objects.hpp makes the other objects.
#pragma once

#include <sycl/backend.hpp>
#include <sycl/platform.hpp>

#include <cstdint>
#include <type_traits>
#include <vector>

namespace sycl {
namespace detail {

class buffer_base;

// Each throws `errc::backend_mismatch` if the object is of another back end.
void *native_handle(backend, const platform &);
void *native_handle(backend, const device &);
void *native_handle(backend, const context &);
void *native_handle(backend, const queue &);
void *native_handle(backend, const kernel &);
std::vector<_cl_program *> opencl_handles(const kernel_bundle<bundle_state::executable> &);
std::vector<_cl_event *> opencl_handles(const event &);
std::vector<_cl_mem *> opencl_handles(const buffer_base &);

platform platform_of_native(backend, void *);
device device_of_native(backend, void *);

} // namespace detail

template <backend Backend, typename T> backend_return_t<Backend, T> get_native(const T &object) {
  if constexpr (std::is_class_v<backend_return_t<Backend, T>>)
    return detail::opencl_handles(object);
  else
    return detail::native_cast<backend_return_t<Backend, T>>(
        detail::native_handle(Backend, object));
}

template <backend Backend>
platform make_platform(const backend_input_t<Backend, platform> &native) {
  return detail::platform_of_native(Backend, native);
}

template <backend Backend> device make_device(const backend_input_t<Backend, device> &native) {
  return detail::device_of_native(Backend, reinterpret_cast<void *>(std::uintptr_t(native)));
}

} // namespace sycl
