// Kernel bundles that are made from OpenCL's programs.
#include "runtime/src/errors.hpp"
#include "runtime/src/interop/opencl/interop.hpp"
#include "runtime/src/programs/bundle_state.hpp"

#include <sycl/detail/opencl_objects.hpp>

#include <algorithm>
#include <string>

using namespace dpcxx::runtime;
using namespace dpcxx::runtime::opencl;
using sycl::bundle_state;
using sycl::errc;

namespace {

using Devices = std::vector<DeviceState *>;

bundle_state stateOf(cl_program program, const DeviceState &device) {
  switch (query<cl_program_binary_type>(api.clGetProgramBuildInfo, program, nativeOf(device).id,
                                        CL_PROGRAM_BINARY_TYPE)) {
  case CL_PROGRAM_BINARY_TYPE_NONE:
    return bundle_state::input;
  case CL_PROGRAM_BINARY_TYPE_EXECUTABLE:
    return bundle_state::executable;
  default:
    return bundle_state::object;
  }
}

Devices devicesOf(cl_program program, const sycl::context &owner) {
  checkHandle(program, owner);
  const auto get = api.clGetProgramInfo;
  const auto ids = query<std::vector<cl_device_id>>(get, program, CL_PROGRAM_DEVICES);
  Devices devices = devicesIn(query<cl_context>(get, program, CL_PROGRAM_CONTEXT), owner);
  std::erase_if(
      devices, [&](DeviceState *each) { return std::ranges::count(ids, nativeOf(*each).id) == 0; });
  if (devices.empty())
    fail(errc::invalid, "the OpenCL program is for no device of the context");
  return devices;
}

/// Those for which the program has come furthest.
Devices builtDevicesOf(cl_program program, const sycl::context &owner) {
  Devices devices = devicesOf(program, owner);
  const auto state = [&](DeviceState *each) { return stateOf(program, *each); };
  const bundle_state furthest = state(std::ranges::max(devices, {}, state));
  std::erase_if(devices, [&](DeviceState *each) { return state(each) != furthest; });
  return devices;
}

std::shared_ptr<void> shared(cl_program program) {
  check(api.clRetainProgram(program), "share a program");
  return {program, api.clReleaseProgram};
}

/// Compiling and building change a program; linking makes a new one of all that are objects.
template <errc Failure> void build(BundleState &bundle, bundle_state wanted) {
  const std::vector<cl_device_id> ids = idsOf(bundle.devices);
  const auto require = [&](cl_int status, cl_program program) {
    if (status != CL_SUCCESS)
      failWith(status, Failure,
               "OpenCL could not build the program: " + describe(status) + "\n" +
                   query<std::string>(api.clGetProgramBuildInfo, program, ids.front(),
                                      CL_PROGRAM_BUILD_LOG));
  };

  std::vector<std::shared_ptr<void>> results;
  std::vector<cl_program> objects;
  const bool links = wanted == bundle_state::executable;
  for (const std::shared_ptr<void> &each : bundle.foreignPrograms) {
    auto *program = static_cast<cl_program>(each.get());
    const bundle_state state = stateOf(program, *bundle.devices.front());
    const bool isAlone = state == bundle_state::input && bundle.foreignPrograms.size() == 1;
    if (links && (isAlone || state == bundle_state::executable)) {
      // One that was created from an executable binary must still be built.
      if (isAlone || query<cl_build_status>(api.clGetProgramBuildInfo, program, ids.front(),
                                            CL_PROGRAM_BUILD_STATUS) != CL_BUILD_SUCCESS)
        require(api.clBuildProgram(program, ids.size(), ids.data(), "", nullptr, nullptr), program);
      results.push_back(each);
      continue;
    }
    if (state == bundle_state::input && wanted != bundle_state::input)
      require(api.clCompileProgram(program, ids.size(), ids.data(), "", 0, nullptr, nullptr,
                                   nullptr, nullptr),
              program);
    if (links)
      objects.push_back(program);
    else
      results.push_back(each);
  }
  if (!objects.empty()) {
    cl_int status = CL_SUCCESS;
    const OwnedProgram linked(api.clLinkProgram(nativeOf(*bundle.devices.front()).session().context,
                                                ids.size(), ids.data(), "", objects.size(),
                                                objects.data(), nullptr, nullptr, &status));
    require(status, linked ? cl_program(linked) : objects.front());
    results.push_back(shared(linked));
  }
  bundle.foreignPrograms = std::move(results);
}

template <errc Failure>
std::shared_ptr<BundleState> bundleOf(bundle_state wanted, const sycl::context &owner,
                                      const Devices &devices,
                                      const sycl::detail::list<cl_program> &programs) {
  const auto bundle =
      std::make_shared<BundleState>(BundleState{.context = shared_state(owner),
                                                .devices = devices,
                                                .buildForeignPrograms = build<errc::build>});
  for (cl_program program : programs) {
    const Devices available = devicesOf(program, owner);
    for (DeviceState *each : devices) {
      if (std::ranges::count(available, each) == 0)
        fail(errc::invalid, "the OpenCL program is not for '" + each->properties.name + "'");
      if (stateOf(program, *each) > wanted)
        fail(errc::invalid, "the OpenCL program is built further than the bundle's state");
    }
    if (std::ranges::count(bundle->foreignPrograms, program, &std::shared_ptr<void>::get) == 0)
      bundle->foreignPrograms.push_back(shared(program));
  }
  build<Failure>(*bundle, wanted);
  return bundle;
}

cl_program programOf(cl_kernel kernel, const sycl::context &owner) {
  checkHandle(kernel, owner);
  return query<cl_program>(api.clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
}

std::shared_ptr<BundleState> bundleOf(bundle_state wanted, cl_program program,
                                      const sycl::context &owner) {
  return bundleOf<errc::invalid>(wanted, owner, builtDevicesOf(program, owner), {program});
}

} // namespace

std::shared_ptr<BundleState> dpcxx::runtime::opencl::bundleOfProgram(bundle_state state,
                                                                     cl_program program,
                                                                     const sycl::context &owner,
                                                                     const Devices &devices) {
  return bundleOf<errc::build>(state, owner, devices, {program});
}

std::shared_ptr<BundleState> dpcxx::runtime::opencl::bundleOfKernel(cl_kernel kernel,
                                                                    const sycl::context &owner) {
  return bundleOf(bundle_state::executable, programOf(kernel, owner), owner);
}

namespace sycl::detail {

std::shared_ptr<void> bundle_of_native(bundle_state state, cl_program native,
                                       const context &owner) {
  return bundleOf(state, native, owner);
}

std::shared_ptr<void> bundle_of_native(bundle_state state, const context &owner,
                                       const list<device> &devices,
                                       const list<cl_program> &programs) {
  requireBackend(backend::opencl, owner.get_backend());
  Devices inContext = statesOf(devices);
  for (DeviceState *&each : inContext)
    each = state_of(owner).find(*each);
  if (inContext.empty() || std::ranges::count(inContext, nullptr) != 0)
    fail(errc::invalid, "a kernel bundle needs devices of its context");
  return bundleOf<errc::build>(state, owner, inContext, programs);
}

std::shared_ptr<void> bundle_of_native(const context &owner, const list<device> &devices,
                                       const list<cl_kernel> &kernels) {
  std::vector<cl_program> programs;
  for (cl_kernel kernel : kernels)
    programs.push_back(programOf(kernel, owner));
  return bundle_of_native(bundle_state::executable, owner, devices, programs);
}

} // namespace sycl::detail
