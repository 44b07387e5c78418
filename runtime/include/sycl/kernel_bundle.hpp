// Every image is already linked, so a bundle's state only decides what may be done with it.
#pragma once

#include <sycl/kernel.hpp>
#include <sycl/specialization_id.hpp>

#include <cstddef>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

namespace sycl {
namespace detail {

class image_base : public handle<image_base, dpcxx::runtime::ImageRecord> {
public:
  using handle::handle;
  image_base() = delete;
  DPCXX_API bool has_kernel(const kernel_id &) const noexcept;
  DPCXX_API bool has_kernel(const kernel_id &, const device &) const noexcept;
};

class bundle_base : public handle<bundle_base, dpcxx::runtime::BundleState> {
public:
  using handle::handle;
  bundle_base() = delete;

  DPCXX_API bool empty() const noexcept;
  DPCXX_API backend get_backend() const noexcept;
  DPCXX_API context get_context() const noexcept;
  template <typename Device = device> std::vector<Device> get_devices() const noexcept {
    return detail::from_exported<std::vector<Device>>(list_devices());
  }
  template <typename KernelId = kernel_id> std::vector<KernelId> get_kernel_ids() const {
    return detail::from_exported<std::vector<KernelId>>(list_kernel_ids());
  }

  DPCXX_API bool has_kernel(const kernel_id &) const noexcept;
  DPCXX_API bool has_kernel(const kernel_id &, const device &) const noexcept;
  template <typename KernelName> DPCXX_HIDDEN bool has_kernel() const noexcept {
    return has_named_kernel(detail::kernel_name_handle<KernelName>(), nullptr);
  }
  template <typename KernelName> DPCXX_HIDDEN bool has_kernel(const device &target) const noexcept {
    return has_named_kernel(detail::kernel_name_handle<KernelName>(), &target);
  }

  DPCXX_API bool contains_specialization_constants() const noexcept;
  DPCXX_API bool native_specialization_constant() const noexcept;
  template <auto &Id> bool has_specialization_constant() const noexcept {
    return uses_constant(&Id);
  }
  template <auto &Id> specialization_value_t<Id> get_specialization_constant() const {
    return detail::copy_of<specialization_value_t<Id>>(get_constant(&Id));
  }

  bool ext_oneapi_has_kernel(const std::string &name) const { return defines_kernel(name.c_str()); }
  template <typename String = std::string>
  String ext_oneapi_get_raw_kernel_name(const std::string &name) const {
    require_kernel(name.c_str());
    return name;
  }

protected:
  /// An array of the `device_image` of the bundle's own state.
  DPCXX_API const void *images() const;
  DPCXX_API std::size_t image_count() const;
  DPCXX_API kernel make_kernel(const kernel_id &) const;
  DPCXX_API kernel make_kernel(const char *name) const;
  DPCXX_API void set_constant(const void *id, const void *value, std::size_t size);

private:
  DPCXX_API list<device> list_devices() const;
  DPCXX_API list<kernel_id> list_kernel_ids() const;
  DPCXX_API bool has_named_kernel(const dpcxx::abi::KernelHandle &, const device *) const noexcept;
  DPCXX_API bool defines_kernel(const char *name) const;
  DPCXX_API void require_kernel(const char *name) const;
  DPCXX_API bool uses_constant(const void *id) const noexcept;
  DPCXX_API const void *get_constant(const void *id) const;
};

} // namespace detail

template <bundle_state State> class device_image : public detail::image_base {
public:
  using image_base::image_base;
};

template <bundle_state State> class kernel_bundle : public detail::bundle_base {
  template <bundle_state Actual, bundle_state Needed>
  using only_in = std::enable_if_t<Actual == Needed, int>;

public:
  using device_image_iterator = const device_image<State> *;
  using bundle_base::bundle_base;

  device_image_iterator begin() const { return static_cast<device_image_iterator>(images()); }
  device_image_iterator end() const { return begin() + image_count(); }

  template <bundle_state S = State, only_in<S, bundle_state::executable> = 0>
  kernel get_kernel(const kernel_id &id) const {
    return make_kernel(id);
  }
  template <typename KernelName, bundle_state S = State, only_in<S, bundle_state::executable> = 0>
  DPCXX_HIDDEN kernel get_kernel() const {
    return make_kernel(get_kernel_id<KernelName>());
  }
  template <bundle_state S = State, only_in<S, bundle_state::executable> = 0>
  kernel ext_oneapi_get_kernel(const std::string &name) const {
    return make_kernel(name.c_str());
  }
  template <auto &Id, bundle_state S = State, only_in<S, bundle_state::input> = 0>
  void set_specialization_constant(detail::specialization_value_t<Id> value) {
    set_constant(&Id, &value, sizeof value);
  }
};

namespace detail {

using input_bundle = kernel_bundle<bundle_state::input>;
using object_bundle = kernel_bundle<bundle_state::object>;
using executable_bundle = kernel_bundle<bundle_state::executable>;

// These return a bundle's state. Null ids stand for all kernels.
DPCXX_API std::shared_ptr<void> select_kernels(bundle_state, const context &, const list<device> &,
                                               const list<kernel_id> *);
DPCXX_API std::shared_ptr<void> select_images(bundle_state, const context &, const list<device> &,
                                              bool (*is_wanted)(void *selector,
                                                                const std::shared_ptr<void> &image),
                                              void *selector);
DPCXX_API std::shared_ptr<void> join_bundles(bundle_state, const list<bundle_base> &);
DPCXX_API bool has_kernels(const context &, const list<device> &, const list<kernel_id> *);

template <typename Selector, bundle_state State>
using if_image_selector =
    std::enable_if_t<std::is_invocable_r_v<bool, Selector &, const device_image<State> &>, int>;

} // namespace detail

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &owner, const detail::list<device> &devices) {
  return {detail::from_state, detail::select_kernels(State, owner, devices, nullptr)};
}
template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &owner, const detail::list<device> &devices,
                                       const detail::list<kernel_id> &ids) {
  return {detail::from_state, detail::select_kernels(State, owner, devices, &ids)};
}
template <bundle_state>
bool has_kernel_bundle(const context &owner, const detail::list<device> &devices) {
  return detail::has_kernels(owner, devices, nullptr);
}
template <bundle_state>
bool has_kernel_bundle(const context &owner, const detail::list<device> &devices,
                       const detail::list<kernel_id> &ids) {
  return detail::has_kernels(owner, devices, &ids);
}
DPCXX_API bool is_compatible(const detail::list<kernel_id> &, const device &);

// These forms stand for all devices of the context.
template <bundle_state State> kernel_bundle<State> get_kernel_bundle(const context &owner) {
  return get_kernel_bundle<State>(owner, detail::devices_of(owner));
}
template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &owner, const detail::list<kernel_id> &ids) {
  return get_kernel_bundle<State>(owner, detail::devices_of(owner), ids);
}
template <bundle_state State> bool has_kernel_bundle(const context &owner) {
  return has_kernel_bundle<State>(owner, detail::devices_of(owner));
}
template <bundle_state State>
bool has_kernel_bundle(const context &owner, const detail::list<kernel_id> &ids) {
  return has_kernel_bundle<State>(owner, detail::devices_of(owner), ids);
}

template <bundle_state State, typename Selector, detail::if_image_selector<Selector, State> = 0>
kernel_bundle<State> get_kernel_bundle(const context &owner, const detail::list<device> &devices,
                                       Selector selector) {
  const auto is_wanted = [](void *erased, const std::shared_ptr<void> &image) -> bool {
    return std::invoke(*static_cast<Selector *>(erased),
                       device_image<State>(detail::from_state, image));
  };
  return {detail::from_state,
          detail::select_images(State, owner, devices, is_wanted, __builtin_addressof(selector))};
}
template <bundle_state State, typename Selector, detail::if_image_selector<Selector, State> = 0>
kernel_bundle<State> get_kernel_bundle(const context &owner, Selector selector) {
  return get_kernel_bundle<State>(owner, detail::devices_of(owner), selector);
}

template <typename KernelName, bundle_state State>
DPCXX_HIDDEN kernel_bundle<State> get_kernel_bundle(const context &owner,
                                                    const detail::list<device> &devices) {
  return get_kernel_bundle<State>(owner, devices, {get_kernel_id<KernelName>()});
}
template <typename KernelName, bundle_state State>
DPCXX_HIDDEN kernel_bundle<State> get_kernel_bundle(const context &owner) {
  return get_kernel_bundle<KernelName, State>(owner, detail::devices_of(owner));
}
template <typename KernelName, bundle_state State>
DPCXX_HIDDEN bool has_kernel_bundle(const context &owner, const detail::list<device> &devices) {
  return has_kernel_bundle<State>(owner, devices, {get_kernel_id<KernelName>()});
}
template <typename KernelName, bundle_state State>
DPCXX_HIDDEN bool has_kernel_bundle(const context &owner) {
  return has_kernel_bundle<KernelName, State>(owner, detail::devices_of(owner));
}
template <typename KernelName> DPCXX_HIDDEN bool is_compatible(const device &target) {
  return is_compatible({get_kernel_id<KernelName>()}, target);
}

template <bundle_state State>
kernel_bundle<State> join(const std::vector<kernel_bundle<State>> &parts) {
  return {detail::from_state, detail::join_bundles(State, {parts.begin(), parts.end()})};
}

DPCXX_API detail::object_bundle compile(const detail::input_bundle &, const property_list & = {});
DPCXX_API detail::object_bundle compile(const detail::input_bundle &, const detail::list<device> &,
                                        const property_list & = {});
DPCXX_API detail::executable_bundle link(const detail::object_bundle &, const property_list & = {});
DPCXX_API detail::executable_bundle link(const detail::object_bundle &,
                                         const detail::list<device> &, const property_list & = {});
DPCXX_API detail::executable_bundle link(const detail::list<detail::object_bundle> &,
                                         const property_list & = {});
DPCXX_API detail::executable_bundle link(const detail::list<detail::object_bundle> &,
                                         const detail::list<device> &, const property_list & = {});
DPCXX_API detail::executable_bundle build(const detail::input_bundle &, const property_list & = {});
DPCXX_API detail::executable_bundle build(const detail::input_bundle &,
                                          const detail::list<device> &, const property_list & = {});

} // namespace sycl

template <sycl::bundle_state State>
struct std::hash<sycl::device_image<State>> : sycl::detail::handle_hash<sycl::device_image<State>> {
};
template <sycl::bundle_state State>
struct std::hash<sycl::kernel_bundle<State>>
    : sycl::detail::handle_hash<sycl::kernel_bundle<State>> {};
