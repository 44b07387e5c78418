// sycl_ext_oneapi_kernel_compiler, with its OpenCL C and SPIR-V forms: kernels whose code the
// program supplies as it runs. The device's driver compiles them.
#pragma once

#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/kernel_bundle.hpp>

#include <cstddef>
#include <string>
#include <vector>

#define SYCL_EXT_ONEAPI_KERNEL_COMPILER 1
#define SYCL_EXT_ONEAPI_KERNEL_COMPILER_OPENCL 1
#define SYCL_EXT_ONEAPI_KERNEL_COMPILER_SPIRV 1

namespace sycl {

template <> class kernel_bundle<bundle_state::ext_oneapi_source> : public detail::bundle_base {
public:
  using bundle_base::bundle_base;

private:
  using bundle_base::contains_specialization_constants, bundle_base::empty,
      bundle_base::ext_oneapi_get_raw_kernel_name, bundle_base::ext_oneapi_has_kernel,
      bundle_base::get_kernel_ids, bundle_base::get_specialization_constant,
      bundle_base::has_kernel, bundle_base::has_specialization_constant,
      bundle_base::native_specialization_constant;
};

namespace detail {

using source_bundle = kernel_bundle<bundle_state::ext_oneapi_source>;

DPCXX_API source_bundle bundle_of_source(const context &,
                                         ext::oneapi::experimental::source_language, bool is_text,
                                         const void *code, std::size_t size);
/// Returns the state of the new bundle.
DPCXX_API std::shared_ptr<void> build_source(bundle_state, const source_bundle &,
                                             const list<device> &, const char *options,
                                             list<char> &log);

/// A property's strings. It is a template so that only files which use one instantiate the vector.
template <typename Key, typename String = std::string> struct string_list : property_key {
  string_list() = default;
  string_list(const String &first) : strings{first} {}
  string_list(const std::vector<String> &all) : strings(all) {}
  void add(const String &next) { strings.push_back(next); }

  std::vector<String> strings;
};

template <typename Properties, typename... Keys> inline constexpr bool holds_only = false;
template <typename... Keys> struct one_of {
  template <typename T> static constexpr bool is = (std::is_same_v<T, Keys> || ...);
};
template <typename... Values, typename... Keys>
inline constexpr bool
    holds_only<ext::oneapi::experimental::properties<property_values<Values...>>, Keys...> =
        (one_of<Keys...>::template is<Values> && ...);

} // namespace detail

namespace ext::oneapi::experimental {

struct cl_version {
  unsigned major : 10;
  unsigned minor : 10;
  unsigned patch : 12;
};
inline constexpr cl_version opencl_c_1_0 = {1, 0, 0}, opencl_c_1_1 = {1, 1, 0},
                            opencl_c_1_2 = {1, 2, 0}, opencl_c_2_0 = {2, 0, 0},
                            opencl_c_3_0 = {3, 0, 0};

using build_options = sycl::detail::string_list<struct build_options_tag>;
using build_options_key = build_options;
/// The kernels of OpenCL C and SPIR-V have only one name, so it changes nothing.
using registered_names = sycl::detail::string_list<struct registered_names_tag>;
using registered_names_key = registered_names;

struct save_log : sycl::detail::property_key {
  save_log(std::string *to) : log(to) {}
  std::string *log;
};
using save_log_key = save_log;

} // namespace ext::oneapi::experimental

namespace detail {

template <typename Properties>
using if_build_properties = std::enable_if_t<
    holds_only<Properties, ext::oneapi::experimental::build_options,
               ext::oneapi::experimental::registered_names, ext::oneapi::experimental::save_log>,
    int>;

template <bundle_state State, typename Properties>
kernel_bundle<State> build_with(const source_bundle &source, const list<device> &devices,
                                const Properties &properties) {
  using ext::oneapi::experimental::build_options, ext::oneapi::experimental::save_log;
  std::string options;
  if constexpr (Properties::template has_property<build_options>())
    for (const std::string &each : properties.template get_property<build_options>().strings)
      options.append(each).append(" ");
  list<char> log;
  kernel_bundle<State> built(from_state,
                             detail::build_source(State, source, devices, options.c_str(), log));
  if constexpr (Properties::template has_property<save_log>())
    properties.template get_property<save_log>().log->assign(log.begin(), log.end());
  return built;
}

} // namespace detail

namespace ext::oneapi::experimental {

template <typename Properties = empty_properties_t,
          std::enable_if_t<sycl::detail::holds_only<Properties>, int> = 0>
sycl::detail::source_bundle
create_kernel_bundle_from_source(const context &owner, source_language language,
                                 const std::string &source, Properties = {}) {
  return sycl::detail::bundle_of_source(owner, language, true, source.data(), source.size());
}
template <typename Properties = empty_properties_t, typename Byte = std::byte,
          std::enable_if_t<sycl::detail::holds_only<Properties>, int> = 0>
sycl::detail::source_bundle
create_kernel_bundle_from_source(const context &owner, source_language language,
                                 const std::vector<std::remove_cv_t<Byte>> &bytes,
                                 Properties = {}) {
  return sycl::detail::bundle_of_source(owner, language, false, bytes.data(), bytes.size());
}

#define DPCXX_TRANSLATE(name, state)                                                               \
  template <typename Properties = empty_properties_t,                                              \
            sycl::detail::if_build_properties<Properties> = 0>                                     \
  auto name(const sycl::detail::source_bundle &source, const sycl::detail::list<device> &devices,  \
            Properties given = {}) {                                                               \
    return sycl::detail::build_with<bundle_state::state>(source, devices, given);                  \
  }                                                                                                \
  template <typename Properties = empty_properties_t,                                              \
            sycl::detail::if_build_properties<Properties> = 0>                                     \
  auto name(const sycl::detail::source_bundle &source, Properties given = {}) {                    \
    return experimental::name(source, sycl::detail::devices_of(source.get_context()), given);      \
  }
DPCXX_TRANSLATE(compile, object)
DPCXX_TRANSLATE(build, executable)
#undef DPCXX_TRANSLATE

} // namespace ext::oneapi::experimental
} // namespace sycl
