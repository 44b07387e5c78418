// Kernel bundles from source, which OpenCL's drivers compile. No other device has a language.
#include "runtime/src/answers.hpp"
#include "runtime/src/backends/opencl/compiler_lifetime.hpp"
#include "runtime/src/errors.hpp"
#include "runtime/src/interop/opencl/interop.hpp"
#include "runtime/src/programs/bundle_state.hpp"

#include <sycl/ext/oneapi/experimental/kernel_compiler.hpp>

#include <algorithm>
#include <cstring>
#include <string>

using namespace dpcxx::runtime;
using namespace dpcxx::runtime::opencl;
namespace syclex = sycl::ext::oneapi::experimental;
using sycl::errc;
using syclex::source_language;

namespace {

/// The state behind a bundle of source.
struct SourceBundle : BundleState {
  source_language language;
  std::string code;
};

std::string nameOf(source_language language) {
  return language == source_language::opencl  ? "OpenCL C"
         : language == source_language::spirv ? "SPIR-V"
                                              : "SYCL source";
}

/// Empty unless the device compiles OpenCL C.
template <typename Result> Result languageInfo(const sycl::device &device, cl_device_info name) {
  return device.ext_oneapi_can_build(source_language::opencl)
             ? deviceInfo<Result>(nativeOf(state_of(device)).id, name)
             : Result();
}

std::vector<DeviceState *> devicesFor(const SourceBundle &source,
                                      const sycl::detail::list<sycl::device> &wanted) {
  if (wanted.empty())
    fail(errc::invalid, "a kernel bundle needs at least one device");
  std::vector<DeviceState *> devices;
  for (const sycl::device &each : wanted) {
    const std::string &name = state_of(each).properties.name;
    DeviceState *inContext = &source.context->require(state_of(each));
    if (!each.ext_oneapi_can_build(source.language))
      fail(errc::invalid, "the device '" + name + "' cannot compile " + nameOf(source.language));
    if (std::ranges::count(devices, inContext) == 0)
      devices.push_back(inContext);
  }
  return devices;
}

OwnedProgram createProgram(const SourceBundle &source, cl_context context) {
  const char *code = source.code.c_str();
  const size_t size = source.code.size();
  cl_int status = CL_SUCCESS;
  OwnedProgram program(source.language == source_language::spirv
                           ? api.clCreateProgramWithIL(context, code, size, &status)
                           : api.clCreateProgramWithSource(context, 1, &code, &size, &status));
  if (status != CL_SUCCESS)
    failWith(status, errc::build,
             "OpenCL could not load the " + nameOf(source.language) + ": " + describe(status));
  return program;
}

/// Null if no program of the bundle has the kernel.
cl_program programWith(const BundleState &bundle, const std::string &name) {
  for (const std::shared_ptr<void> &each : bundle.foreignPrograms) {
    auto *program = static_cast<cl_program>(each.get());
    const auto names = query<std::string>(api.clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
    if (!name.empty() && std::ranges::count(split(names, ';'), name) != 0)
      return program;
  }
  return nullptr;
}

} // namespace

namespace sycl {

bool device::ext_oneapi_can_build(source_language language) const {
  if (get_backend() != backend::opencl)
    return false;
  // A device that takes no SPIR-V is not listed.
  return language == source_language::spirv ||
         (language == source_language::opencl &&
          deviceInfo<cl_bool>(nativeOf(state_of(*this)).id, CL_DEVICE_COMPILER_AVAILABLE));
}

bool device::ext_oneapi_supports_cl_c_version(const syclex::cl_version &version) const {
  const auto all =
      languageInfo<std::vector<cl_name_version>>(*this, CL_DEVICE_OPENCL_C_ALL_VERSIONS);
  if (!all.empty())
    return std::ranges::count(all, CL_MAKE_VERSION(version.major, version.minor, version.patch),
                              &cl_name_version::version) != 0;
  // Before OpenCL 3.0, a device names its highest version and has all earlier ones.
  const auto highest = languageInfo<std::string>(*this, CL_DEVICE_OPENCL_C_VERSION);
  const std::string wanted =
      "OpenCL C " + std::to_string(version.major) + "." + std::to_string(version.minor);
  const bool exists =
      version.major == 1 ? version.minor <= 2 : version.major == 2 && version.minor == 0;
  return exists && version.patch == 0 && wanted <= highest;
}

bool device::lists_cl_feature(const char *name) const {
  return std::ranges::any_of(
      languageInfo<std::vector<cl_name_version>>(*this, CL_DEVICE_OPENCL_C_FEATURES),
      [&](const cl_name_version &each) { return std::strcmp(each.name, name) == 0; });
}

bool device::lists_cl_extension(const char *name, syclex::cl_version *version) const {
  if (!ext_oneapi_can_build(source_language::opencl) || !lists_extension(name))
    return false;
  cl_uint found = 0;
  for (const cl_name_version &each :
       languageInfo<std::vector<cl_name_version>>(*this, CL_DEVICE_EXTENSIONS_WITH_VERSION))
    if (std::strcmp(each.name, name) == 0)
      found = each.version;
  if (version)
    *version = {CL_VERSION_MAJOR(found), CL_VERSION_MINOR(found), CL_VERSION_PATCH(found)};
  return true;
}

detail::list<char> device::cl_profile() const {
  return toExported(languageInfo<std::string>(*this, CL_DEVICE_PROFILE));
}

namespace detail {

source_bundle bundle_of_source(const context &owner, source_language language, bool isText,
                               const void *code, size_t size) {
  if (isText == (language == source_language::spirv))
    fail(errc::invalid,
         nameOf(language) + " must be given as " + (isText ? "a vector of bytes" : "a string"));
  if (std::ranges::none_of(owner.get_devices(),
                           [&](const device &each) { return each.ext_oneapi_can_build(language); }))
    fail(errc::invalid, "no device of the context can compile " + nameOf(language) +
                            ": ask device::ext_oneapi_can_compile first");
  const std::shared_ptr<BundleState> state = std::make_shared<SourceBundle>(
      SourceBundle{{.context = shared_state(owner), .devices = state_of(owner).devices},
                   language,
                   {static_cast<const char *>(code), size}});
  return {from_state, state};
}

std::shared_ptr<void> build_source(bundle_state state, const source_bundle &bundle,
                                   const list<device> &wanted, const char *options,
                                   list<char> &log) {
  const auto &source = static_cast<const SourceBundle &>(state_of(bundle));
  const std::vector<DeviceState *> devices = devicesFor(source, wanted);
  const std::vector<cl_device_id> ids = idsOf(devices);
  requireCompiler();
  const OwnedProgram program = createProgram(source, nativeOf(*devices.front()).session().context);
  const cl_int status =
      state == bundle_state::executable
          ? api.clBuildProgram(program, ids.size(), ids.data(), options, nullptr, nullptr)
          : api.clCompileProgram(program, ids.size(), ids.data(), options, 0, nullptr, nullptr,
                                 nullptr, nullptr);
  noteCompilerUse();

  std::string text;
  for (cl_device_id id : ids)
    if (const auto part = query<std::string>(api.clGetProgramBuildInfo, cl_program(program), id,
                                             CL_PROGRAM_BUILD_LOG);
        !part.empty())
      text += part + "\n";
  if (status == CL_INVALID_BUILD_OPTIONS || status == CL_INVALID_COMPILER_OPTIONS)
    failWith(status, errc::invalid,
             std::string("OpenCL refuses the build options: ") + options + "\n" + text);
  if (status != CL_SUCCESS)
    failWith(status, errc::build,
             "OpenCL could not build the " + nameOf(source.language) + ": " + describe(status) +
                 "\n" + text);
  log = toExported(text);
  return bundleOfProgram(state, program, bundle.get_context(), devices);
}

bool bundle_base::defines_kernel(const char *name) const {
  return programWith(state_of(*this), name) != nullptr;
}

void bundle_base::require_kernel(const char *name) const {
  if (!defines_kernel(name))
    fail(errc::invalid, std::string("the bundle does not hold the kernel '") + name + "'");
}

kernel bundle_base::make_kernel(const char *name) const {
  require_kernel(name);
  cl_int status = CL_SUCCESS;
  const OwnedKernel native(api.clCreateKernel(programWith(state_of(*this), name), name, &status));
  check(status, "create a kernel");
  return kernelIn(shared_state(*this), native);
}

} // namespace detail
} // namespace sycl
