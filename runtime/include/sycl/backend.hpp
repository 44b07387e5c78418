// Back ends and the types of their native handles.
#pragma once

#include <sycl/detail/forward.hpp>

#include <cstdint>
#include <iosfwd>
#include <type_traits>
#include <vector>

// As the OpenCL, CUDA and HIP headers declare them, so that none is needed here.
struct _cl_command_queue;
struct _cl_context;
struct _cl_device_id;
struct _cl_event;
struct _cl_kernel;
struct _cl_mem;
struct _cl_platform_id;
struct _cl_program;
struct _cl_sampler;
using cl_bool = std::uint32_t;
struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUstream_st;
struct ihipCtx_t;
struct ihipModuleSymbol_t;
struct ihipStream_t;

namespace sycl {

/// Programs compare with all of DPC++'s enumerators, so those that dpcxx lacks are here too.
enum class backend : char {
  host = 0,
  opencl = 1,
  ext_oneapi_level_zero = 2,
  ext_oneapi_cuda = 3,
  all = 4,
  ext_oneapi_hip = 6,
  ext_oneapi_native_cpu = 7,
};

DPCXX_API std::ostream &operator<<(std::ostream &, backend);

namespace detail {

template <backend Backend, typename SyclType> struct native_type;
#define DPCXX_NATIVE_TYPE(Backend, SyclType, Native)                                               \
  template <> struct native_type<backend::Backend, SyclType> {                                     \
    using type = Native;                                                                           \
  }
DPCXX_NATIVE_TYPE(opencl, platform, _cl_platform_id *);
DPCXX_NATIVE_TYPE(opencl, device, _cl_device_id *);
DPCXX_NATIVE_TYPE(opencl, context, _cl_context *);
DPCXX_NATIVE_TYPE(opencl, queue, _cl_command_queue *);
DPCXX_NATIVE_TYPE(opencl, kernel, _cl_kernel *);
DPCXX_NATIVE_TYPE(opencl, event, std::vector<_cl_event *>);
DPCXX_NATIVE_TYPE(ext_oneapi_cuda, device, int);
DPCXX_NATIVE_TYPE(ext_oneapi_cuda, context, CUctx_st *);
DPCXX_NATIVE_TYPE(ext_oneapi_cuda, queue, CUstream_st *);
DPCXX_NATIVE_TYPE(ext_oneapi_cuda, kernel, CUfunc_st *);
DPCXX_NATIVE_TYPE(ext_oneapi_hip, device, int);
DPCXX_NATIVE_TYPE(ext_oneapi_hip, context, ihipCtx_t *);
DPCXX_NATIVE_TYPE(ext_oneapi_hip, queue, ihipStream_t *);
DPCXX_NATIVE_TYPE(ext_oneapi_hip, kernel, ihipModuleSymbol_t *);
#undef DPCXX_NATIVE_TYPE

template <bundle_state State> struct native_type<backend::opencl, kernel_bundle<State>> {
  using type = std::vector<_cl_program *>;
};

template <backend Backend, typename T, int Dimensions, typename Allocator>
struct native_type<Backend, buffer<T, Dimensions, Allocator>> {
  using element = std::conditional_t<
      Backend == backend::opencl, _cl_mem *,
      std::conditional_t<Backend == backend::ext_oneapi_cuda, unsigned long long, void *>>;
  using type = std::conditional_t<Backend == backend::opencl, std::vector<element>, element>;
};

/// A buffer or a bundle is made from one handle, although it may give several.
template <backend Backend, typename SyclType>
struct native_input : native_type<Backend, SyclType> {};
template <typename T, int Dimensions, typename Allocator>
struct native_input<backend::opencl, buffer<T, Dimensions, Allocator>> {
  using type = _cl_mem *;
};
template <bundle_state State> struct native_input<backend::opencl, kernel_bundle<State>> {
  using type = _cl_program *;
};

/// The runtime passes every native handle as a pointer, even those that are integers.
template <typename Native> Native native_cast(void *handle) {
  if constexpr (std::is_pointer_v<Native>)
    return static_cast<Native>(handle);
  else
    return static_cast<Native>(reinterpret_cast<std::uintptr_t>(handle));
}

} // namespace detail

template <backend Backend> class backend_traits {
public:
  template <typename T> using input_type = typename detail::native_input<Backend, T>::type;
  template <typename T> using return_type = typename detail::native_type<Backend, T>::type;
};

template <backend Backend, typename SyclType>
using backend_input_t = typename backend_traits<Backend>::template input_type<SyclType>;
template <backend Backend, typename SyclType>
using backend_return_t = typename backend_traits<Backend>::template return_type<SyclType>;

} // namespace sycl
