#pragma once

#include <sycl/context.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/detail/kernel_entry.hpp>

#include <vector>

namespace sycl {

class kernel_id : public detail::handle<kernel_id, dpcxx::runtime::KernelRecord> {
public:
  using handle::handle;
  kernel_id() = delete;
  const char *get_name() const noexcept;
};

namespace detail {
kernel_id find_kernel_id(const dpcxx::abi::KernelHandle &name);
} // namespace detail

template <typename KernelName> DPCXX_HIDDEN kernel_id get_kernel_id() {
  return detail::find_kernel_id(detail::kernel_name_handle<KernelName>());
}

std::vector<kernel_id> get_kernel_ids();

class kernel : public detail::handle<kernel, dpcxx::runtime::KernelState> {
public:
  using handle::handle;
  kernel() = delete;

  backend get_backend() const noexcept;
  context get_context() const;
  kernel_bundle<bundle_state::executable> get_kernel_bundle() const;

  template <typename Param> typename Param::return_type get_info() const {
    return Param::query(*this);
  }
  template <typename Param> typename Param::return_type get_info(const device &target) const {
    return Param::query(*this, target);
  }
  template <typename Param> typename Param::return_type get_backend_info() const {
    return Param::query(*this);
  }
};

} // namespace sycl

template <> struct std::hash<sycl::kernel_id> : sycl::detail::handle_hash<sycl::kernel_id> {};
template <> struct std::hash<sycl::kernel> : sycl::detail::handle_hash<sycl::kernel> {};
