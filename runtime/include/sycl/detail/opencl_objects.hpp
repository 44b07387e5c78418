// The SYCL objects that are made from OpenCL's. Programs expect these without the OpenCL headers.
#pragma once

#include <sycl/backend.hpp>
#include <sycl/buffer.hpp>
#include <sycl/image.hpp>
#include <sycl/kernel_bundle.hpp>
#include <sycl/local_accessor.hpp>
#include <sycl/queue.hpp>

#include <cstddef>
#include <type_traits>
#include <vector>

namespace sycl {
namespace detail {

template <backend Backend> using if_opencl = std::enable_if_t<Backend == backend::opencl, int>;

DPCXX_API context context_of_native(_cl_context *, const handler_ref &);
DPCXX_API queue queue_of_native(_cl_command_queue *, const context &, const handler_ref &);
DPCXX_API event event_of_native(_cl_event *const *, std::size_t count, const context &);
DPCXX_API kernel kernel_of_native(_cl_kernel *, const context &);
// These return a bundle's state.
DPCXX_API std::shared_ptr<void> bundle_of_native(bundle_state, _cl_program *, const context &);
DPCXX_API std::shared_ptr<void> bundle_of_native(bundle_state, const context &,
                                                 const list<device> &, const list<_cl_program *> &);
DPCXX_API std::shared_ptr<void> bundle_of_native(const context &, const list<device> &,
                                                 const list<_cl_kernel *> &);
DPCXX_API image_format format_of_native(_cl_mem *, const context &, int dimensions,
                                        std::size_t *extent);
DPCXX_API std::size_t size_of_native(_cl_mem *, const context &);
/// Makes a new buffer start with the object's contents, and write them back as it ends.
DPCXX_API void mirror_native(const buffer_base &, _cl_mem *, const context &,
                             const event &available);

template <int Dimensions, typename Allocator>
struct native_input<backend::opencl, unsampled_image<Dimensions, Allocator>> {
  using type = _cl_mem *;
};
template <int Dimensions, typename Allocator>
struct native_input<backend::opencl, sampled_image<Dimensions, Allocator>> {
  using type = _cl_mem *;
};
template <int Dimensions, typename Allocator>
struct native_type<backend::opencl, unsampled_image<Dimensions, Allocator>> {
  using type = std::vector<_cl_mem *>;
};
template <int Dimensions, typename Allocator>
struct native_type<backend::opencl, sampled_image<Dimensions, Allocator>> {
  using type = std::vector<_cl_mem *>;
};
template <typename T, int Dimensions, access_mode Mode>
struct device_image_of<unsampled_image_accessor<T, Dimensions, Mode>> {
  using type = unsampled_image<Dimensions>;
};
template <typename T, int Dimensions>
struct device_image_of<sampled_image_accessor<T, Dimensions>> {
  using type = sampled_image<Dimensions>;
};
// In a kernel.
template <backend Backend, typename T, int Dimensions, access_mode Mode, target Target,
          access::placeholder IsPlaceholder>
struct native_type<Backend, accessor<T, Dimensions, Mode, Target, IsPlaceholder>> {
  using type = T *;
};
template <backend Backend, typename T, int Dimensions>
struct native_type<Backend, local_accessor<T, Dimensions>> {
  using type = T *;
};

} // namespace detail

template <backend Backend, detail::if_opencl<Backend> = 0>
context make_context(_cl_context *native, const async_handler &on_error = {}) {
  return detail::context_of_native(native, detail::refer_to(on_error));
}

template <backend Backend, detail::if_opencl<Backend> = 0>
queue make_queue(_cl_command_queue *native, const context &owner,
                 const async_handler &on_error = {}) {
  return detail::queue_of_native(native, owner, detail::refer_to(on_error));
}

template <backend Backend, detail::if_opencl<Backend> = 0>
event make_event(const detail::list<_cl_event *> &natives, const context &owner) {
  return detail::event_of_native(natives.begin(), natives.size(), owner);
}
/// DPC++'s form.
template <backend Backend, detail::if_opencl<Backend> = 0>
event make_event(_cl_event *native, const context &owner) {
  return detail::event_of_native(&native, 1, owner);
}

template <backend Backend, typename T, int Dimensions = 1,
          typename AllocatorT = buffer_allocator<std::remove_const_t<T>>,
          detail::if_opencl<Backend> = 0>
buffer<T, Dimensions, AllocatorT> make_buffer(_cl_mem *native, const context &owner,
                                              const event &available = {}) {
  static_assert(Dimensions == 1, "a memory object makes a buffer of one dimension");
  buffer<T, 1, AllocatorT> result(range<1>(detail::size_of_native(native, owner) / sizeof(T)));
  detail::mirror_native(result, native, owner, available);
  return result;
}

template <backend Backend, detail::if_opencl<Backend> = 0>
kernel make_kernel(_cl_kernel *native, const context &owner) {
  return detail::kernel_of_native(native, owner);
}

template <backend Backend, bundle_state State, detail::if_opencl<Backend> = 0>
kernel_bundle<State> make_kernel_bundle(_cl_program *native, const context &owner) {
  return {detail::from_state, detail::bundle_of_native(State, native, owner)};
}

template <backend Backend, int Dimensions = 1, typename AllocatorT = image_allocator,
          detail::if_opencl<Backend> = 0>
unsampled_image<Dimensions, AllocatorT> make_unsampled_image(_cl_mem *native, const context &owner,
                                                             const event &available = {}) {
  range<Dimensions> extent;
  const image_format format = detail::format_of_native(native, owner, Dimensions, &extent[0]);
  unsampled_image<Dimensions, AllocatorT> result(format, extent);
  detail::mirror_native(result, native, owner, available);
  return result;
}

template <backend Backend, int Dimensions = 1, typename AllocatorT = image_allocator,
          detail::if_opencl<Backend> = 0>
sampled_image<Dimensions, AllocatorT> make_sampled_image(_cl_mem *native, const context &owner,
                                                         image_sampler sampler,
                                                         const event &available = {}) {
  range<Dimensions> extent;
  const image_format format = detail::format_of_native(native, owner, Dimensions, &extent[0]);
  sampled_image<Dimensions, AllocatorT> result(nullptr, format, sampler, extent);
  detail::mirror_native(result, native, owner, available);
  return result;
}

} // namespace sycl
