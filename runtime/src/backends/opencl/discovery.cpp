#include "runtime/abi/intel_image.hpp"
#include "runtime/abi/spirv_entry.hpp"
#include "runtime/src/backends/opencl/compiler_lifetime.hpp"
#include "runtime/src/backends/opencl/device.hpp"
#include "runtime/src/environment.hpp"

#include <glob.h>

namespace dpcxx::runtime::opencl {
namespace {

/// Calls `clGetPlatformIDs` or `clGetDeviceIDs`.
template <typename Id, typename Function, typename... Arguments>
std::vector<Id> list(Function get, Arguments... arguments) {
  cl_uint count = 0;
  if (get(arguments..., 0, nullptr, &count) != CL_SUCCESS || count == 0)
    return {};
  std::vector<Id> ids(count);
  return get(arguments..., count, ids.data(), nullptr) == CL_SUCCESS ? ids : std::vector<Id>();
}

Platform describePlatform(cl_platform_id id) {
  const auto text = [&](cl_platform_info name) {
    return query<std::string>(api.clGetPlatformInfo, id, name);
  };
  Platform platform{.name = text(CL_PLATFORM_NAME),
                    .vendor = text(CL_PLATFORM_VENDOR),
                    .version = text(CL_PLATFORM_VERSION),
                    .extensions = split(text(CL_PLATFORM_EXTENSIONS), ' '),
                    .nativeHandle = id};
  const auto context = std::make_shared<Context>(id);
  for (cl_device_id device : list<cl_device_id>(api.clGetDeviceIDs, id, CL_DEVICE_TYPE_ALL))
    platform.devices.push_back(std::make_unique<OpenClDevice>(context, platform.name, device));
  return platform;
}

Discovery discover() {
  Discovery discovery = {.absenceReason = openLoader()};
  if (!discovery.absenceReason.empty())
    return discovery;
  for (cl_platform_id platform : list<cl_platform_id>(api.clGetPlatformIDs))
    discovery.platforms.push_back(describePlatform(platform));
  noteCompilerUse();
  if (const std::string vendors = environment("OCL_ICD_VENDORS"); discovery.platforms.empty())
    discovery.absenceReason =
        "the OpenCL loader found no driver in " +
        (vendors.empty() ? "/etc/OpenCL/vendors; OCL_ICD_VENDORS names another place" : vendors);
  return discovery;
}

/// Whether there is a device node through which OpenCL could run SPIR-V on a GPU.
bool mayHaveGpu() {
  static const bool answer = [] {
    glob_t matches;
    int status = glob("/dev/{dri/renderD*,kfd,dxg,mali*,kgsl*}", GLOB_BRACE, nullptr, &matches);
    globfree(&matches);
    return status != GLOB_NOMATCH;
  }();
  return answer;
}

const Backend backend("opencl", sycl::backend::opencl, "spir64", abi::SpirVFormat, discover,
                      {.mayHaveGpu = mayHaveGpu, .otherFormat = abi::IntelGpuFormat});

} // namespace
} // namespace dpcxx::runtime::opencl
