// The native handles of SYCL objects, and the objects of native handles.
#pragma once

#include <sycl/backend.hpp>
#include <sycl/platform.hpp>

#include <cstdint>
#include <type_traits>
#include <vector>

namespace sycl {
namespace detail {

// Each throws `errc::backend_mismatch` if the object is of another back end.
void *native_handle(backend, const platform &);
void *native_handle(backend, const device &);
void *native_handle(backend, const context &);
void *native_handle(backend, const queue &);
void *native_handle(backend, const kernel &);
std::vector<_cl_program *> native_programs(const kernel_bundle<bundle_state::executable> &);

platform platform_of_native(backend, void *);
device device_of_native(backend, void *);

template <> struct native_type<backend::opencl, kernel_bundle<bundle_state::executable>> {
  using type = std::vector<_cl_program *>;
};

} // namespace detail

template <backend Backend, typename T> backend_return_t<Backend, T> get_native(const T &object) {
  if constexpr (std::is_same_v<T, kernel_bundle<bundle_state::executable>>)
    return detail::native_programs(object);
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
