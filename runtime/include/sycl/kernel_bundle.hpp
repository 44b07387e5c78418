// Every image is already linked, so a bundle's state only decides what may be done with it. The
// runtime holds the three instantiations of what is not defined here.
#pragma once

#include <sycl/kernel.hpp>
#include <sycl/specialization_id.hpp>

#include <cstddef>
#include <type_traits>
#include <vector>

namespace sycl {

template <bundle_state State>
class device_image : public detail::handle<device_image<State>, dpcxx::runtime::ImageRecord> {
public:
  using detail::handle<device_image, dpcxx::runtime::ImageRecord>::handle;
  device_image() = delete;
  bool has_kernel(const kernel_id &) const noexcept;
  bool has_kernel(const kernel_id &, const device &) const noexcept;
};

template <bundle_state State>
class kernel_bundle : public detail::handle<kernel_bundle<State>, dpcxx::runtime::BundleState> {
  template <bundle_state Actual, bundle_state Needed>
  using only_in = std::enable_if_t<Actual == Needed, int>;

public:
  using device_image_iterator = const device_image<State> *;

  using detail::handle<kernel_bundle, dpcxx::runtime::BundleState>::handle;
  kernel_bundle() = delete;

  bool empty() const noexcept;
  backend get_backend() const noexcept;
  context get_context() const noexcept;
  std::vector<device> get_devices() const noexcept;
  std::vector<kernel_id> get_kernel_ids() const;
  device_image_iterator begin() const;
  device_image_iterator end() const;

  bool has_kernel(const kernel_id &) const noexcept;
  bool has_kernel(const kernel_id &, const device &) const noexcept;
  template <typename KernelName> DPCXX_HIDDEN bool has_kernel() const noexcept {
    return has_named_kernel(detail::kernel_name_handle<KernelName>(), nullptr);
  }
  template <typename KernelName> DPCXX_HIDDEN bool has_kernel(const device &target) const noexcept {
    return has_named_kernel(detail::kernel_name_handle<KernelName>(), &target);
  }

  template <bundle_state S = State, only_in<S, bundle_state::executable> = 0>
  kernel get_kernel(const kernel_id &id) const {
    return make_kernel(id);
  }
  template <typename KernelName, bundle_state S = State, only_in<S, bundle_state::executable> = 0>
  DPCXX_HIDDEN kernel get_kernel() const {
    return make_kernel(get_kernel_id<KernelName>());
  }

  bool contains_specialization_constants() const noexcept;
  bool native_specialization_constant() const noexcept;
  template <auto &Id> bool has_specialization_constant() const noexcept {
    return uses_constant(&Id);
  }
  template <auto &Id, bundle_state S = State, only_in<S, bundle_state::input> = 0>
  void set_specialization_constant(detail::specialization_value_t<Id> value) {
    set_constant(&Id, &value, sizeof value);
  }
  template <auto &Id> detail::specialization_value_t<Id> get_specialization_constant() const {
    return detail::copy_of<detail::specialization_value_t<Id>>(get_constant(&Id));
  }

private:
  bool has_named_kernel(const dpcxx::abi::KernelHandle &, const device *) const noexcept;
  kernel make_kernel(const kernel_id &) const;
  bool uses_constant(const void *id) const noexcept;
  void set_constant(const void *id, const void *value, std::size_t size);
  const void *get_constant(const void *id) const;
};

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &, const std::vector<device> &);
template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &, const std::vector<device> &,
                                       const std::vector<kernel_id> &);
template <bundle_state State> bool has_kernel_bundle(const context &, const std::vector<device> &);
template <bundle_state State>
bool has_kernel_bundle(const context &, const std::vector<device> &,
                       const std::vector<kernel_id> &);
bool is_compatible(const std::vector<kernel_id> &, const device &);

// These forms stand for all devices of the context.
template <bundle_state State> kernel_bundle<State> get_kernel_bundle(const context &);
template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &, const std::vector<kernel_id> &);
template <bundle_state State> bool has_kernel_bundle(const context &);
template <bundle_state State>
bool has_kernel_bundle(const context &, const std::vector<kernel_id> &);

namespace detail {

template <bundle_state State>
kernel_bundle<State> select_images(const context &, const std::vector<device> &,
                                   const std::function<bool(const device_image<State> &)> &);

template <typename Selector, bundle_state State>
using if_image_selector =
    std::enable_if_t<std::is_invocable_r_v<bool, Selector &, const device_image<State> &>, int>;

/// Makes a context's type dependent, so that a vector of devices is instantiated only on use.
template <typename> const context &lazily(const context &value) { return value; }

} // namespace detail

template <bundle_state State, typename Selector, detail::if_image_selector<Selector, State> = 0>
kernel_bundle<State> get_kernel_bundle(const context &owner, const std::vector<device> &devices,
                                       Selector selector) {
  return detail::select_images<State>(owner, devices, std::ref(selector));
}
template <bundle_state State, typename Selector, detail::if_image_selector<Selector, State> = 0>
kernel_bundle<State> get_kernel_bundle(const context &owner, Selector selector) {
  return get_kernel_bundle<State>(owner, detail::lazily<Selector>(owner).get_devices(), selector);
}

template <typename KernelName, bundle_state State>
DPCXX_HIDDEN kernel_bundle<State> get_kernel_bundle(const context &owner,
                                                    const std::vector<device> &devices) {
  return get_kernel_bundle<State>(owner, devices, {get_kernel_id<KernelName>()});
}
template <typename KernelName, bundle_state State>
DPCXX_HIDDEN kernel_bundle<State> get_kernel_bundle(const context &owner) {
  return get_kernel_bundle<KernelName, State>(owner,
                                              detail::lazily<KernelName>(owner).get_devices());
}
template <typename KernelName, bundle_state State>
DPCXX_HIDDEN bool has_kernel_bundle(const context &owner, const std::vector<device> &devices) {
  return has_kernel_bundle<State>(owner, devices, {get_kernel_id<KernelName>()});
}
template <typename KernelName, bundle_state State>
DPCXX_HIDDEN bool has_kernel_bundle(const context &owner) {
  return has_kernel_bundle<KernelName, State>(owner,
                                              detail::lazily<KernelName>(owner).get_devices());
}
template <typename KernelName> DPCXX_HIDDEN bool is_compatible(const device &target) {
  return is_compatible({get_kernel_id<KernelName>()}, target);
}

template <bundle_state State> kernel_bundle<State> join(const std::vector<kernel_bundle<State>> &);

namespace detail {
using input_bundle = kernel_bundle<bundle_state::input>;
using object_bundle = kernel_bundle<bundle_state::object>;
using executable_bundle = kernel_bundle<bundle_state::executable>;
} // namespace detail

detail::object_bundle compile(const detail::input_bundle &, const property_list & = {});
detail::object_bundle compile(const detail::input_bundle &, const std::vector<device> &,
                              const property_list & = {});
detail::executable_bundle link(const detail::object_bundle &, const property_list & = {});
detail::executable_bundle link(const detail::object_bundle &, const std::vector<device> &,
                               const property_list & = {});
detail::executable_bundle link(const std::vector<detail::object_bundle> &,
                               const property_list & = {});
detail::executable_bundle link(const std::vector<detail::object_bundle> &,
                               const std::vector<device> &, const property_list & = {});
detail::executable_bundle build(const detail::input_bundle &, const property_list & = {});
detail::executable_bundle build(const detail::input_bundle &, const std::vector<device> &,
                                const property_list & = {});

} // namespace sycl

template <sycl::bundle_state State>
struct std::hash<sycl::device_image<State>> : sycl::detail::handle_hash<sycl::device_image<State>> {
};
template <sycl::bundle_state State>
struct std::hash<sycl::kernel_bundle<State>>
    : sycl::detail::handle_hash<sycl::kernel_bundle<State>> {};
