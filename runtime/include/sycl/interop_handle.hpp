#pragma once

#include <sycl/accessor.hpp>
#include <sycl/backend.hpp>

#include <memory>
#include <type_traits>
#include <utility>

namespace dpcxx::runtime {
struct NativeAccess;
} // namespace dpcxx::runtime

namespace sycl {
namespace detail {

class image_accessor_base;
/// Its `type` is the image that an accessor with `image_target::device` refers to.
template <typename Accessor> struct device_image_of {};

} // namespace detail

class interop_handle {
public:
  interop_handle() = delete;

  DPCXX_API backend get_backend() const noexcept;

  /// The handle is valid until the host task ends.
  template <backend Backend, typename T, int Dimensions, access_mode Mode, target Target,
            access::placeholder IsPlaceholder,
            typename Result = backend_return_t<Backend, buffer<T, Dimensions, std::allocator<T>>>>
  Result get_native_mem(const accessor<T, Dimensions, Mode, Target, IsPlaceholder> &access) const {
    static_assert(Target != target::host_task && Target != target::host_buffer,
                  "an accessor to the host's copy has no native handle");
    using native = detail::native_type<Backend, buffer<T, Dimensions, std::allocator<T>>>;
    return Result{detail::native_cast<typename native::element>(native_memory(Backend, access))};
  }
  template <
      backend Backend, typename Accessor,
      typename Result = backend_return_t<Backend, typename detail::device_image_of<Accessor>::type>>
  Result get_native_mem(const Accessor &access) const {
    return Result{static_cast<_cl_mem *>(native_image(access))};
  }
  /// Work that the host task puts into this queue is part of the task.
  template <backend Backend> backend_return_t<Backend, queue> get_native_queue() const {
    return detail::native_cast<backend_return_t<Backend, queue>>(native_queue(Backend));
  }
  template <backend Backend> backend_return_t<Backend, device> get_native_device() const {
    return detail::native_cast<backend_return_t<Backend, device>>(native_device(Backend));
  }
  template <backend Backend> backend_return_t<Backend, context> get_native_context() const {
    return detail::native_cast<backend_return_t<Backend, context>>(native_context(Backend));
  }

private:
  friend struct dpcxx::runtime::NativeAccess;
  explicit interop_handle(dpcxx::runtime::NativeAccess &access) : m_access(&access) {}

  DPCXX_API void *native_memory(backend, const detail::accessor_handle &) const;
  DPCXX_API void *native_image(const detail::image_accessor_base &) const;
  DPCXX_API void *native_queue(backend) const;
  DPCXX_API void *native_device(backend) const;
  DPCXX_API void *native_context(backend) const;

  dpcxx::runtime::NativeAccess *m_access;
};

namespace detail {

/// The function of a host task.
class host_function {
public:
  DPCXX_API virtual ~host_function();
  virtual void run(interop_handle) = 0;
  virtual bool takes_interop_handle() const = 0;
};

template <typename Function> class host_function_for final : public host_function {
public:
  explicit host_function_for(Function function) : m_function(std::move(function)) {}

  void run([[maybe_unused]] interop_handle handle) override {
    if constexpr (std::is_invocable_v<Function &>)
      m_function();
    else if constexpr (std::is_invocable_v<Function &, interop_handle &>)
      m_function(handle);
    else
      m_function(interop_handle(handle));
  }
  bool takes_interop_handle() const override { return !std::is_invocable_v<Function &>; }

private:
  Function m_function;
};

} // namespace detail
} // namespace sycl
