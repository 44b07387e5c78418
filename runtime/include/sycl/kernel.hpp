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
  DPCXX_API const char *get_name() const noexcept;
};

namespace detail {
DPCXX_API kernel_id find_kernel_id(const dpcxx::abi::KernelHandle &name);
DPCXX_API list<kernel_id> list_kernel_ids();
} // namespace detail

template <typename KernelName> DPCXX_HIDDEN kernel_id get_kernel_id() {
  return detail::find_kernel_id(detail::kernel_name_handle<KernelName>());
}

// Programs take this function's type, so it is no template. It is defined as a template's friend to
// be instantiated only on use, and inlined as its symbol does not tell the vector's layouts apart.
DPCXX_INLINE std::vector<kernel_id> get_kernel_ids();
template <typename KernelId> struct get_kernel_ids_definition {
  friend std::vector<KernelId> get_kernel_ids() {
    return detail::from_exported<std::vector<KernelId>>(detail::list_kernel_ids());
  }
};
static_assert(sizeof(get_kernel_ids_definition<kernel_id>) != 0);

class kernel : public detail::handle<kernel, dpcxx::runtime::KernelState> {
public:
  using handle::handle;
  kernel() = delete;

  DPCXX_API backend get_backend() const noexcept;
  DPCXX_API context get_context() const;
  DPCXX_API kernel_bundle<bundle_state::executable> get_kernel_bundle() const;

  template <typename Param, typename Result = typename Param::return_type> Result get_info() const {
    return detail::from_exported<Result>(Param::query(*this));
  }
  template <typename Param> typename Param::return_type get_info(const device &target) const {
    return Param::query(*this, target);
  }
  template <typename Param, typename... Launch>
  typename Param::return_type ext_oneapi_get_info(const queue &on, const Launch &...launch) const {
    return Param::query(*this, on, launch...);
  }
  template <typename Param, typename Result = typename Param::return_type>
  Result get_backend_info() const {
    return detail::from_exported<Result>(Param::query(*this));
  }
};

} // namespace sycl

template <> struct std::hash<sycl::kernel_id> : sycl::detail::handle_hash<sycl::kernel_id> {};
template <> struct std::hash<sycl::kernel> : sycl::detail::handle_hash<sycl::kernel> {};
