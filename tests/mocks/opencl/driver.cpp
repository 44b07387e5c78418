// An installable OpenCL driver with one GPU that has no fp64 and runs nothing. It prints what it
// is asked to build and launch. MOCK_OPENCL names a fault: old, old-spirv, no-spirv, no-usm,
// no-shared, minimal, no-hints, static-local, refuse-load or refuse-build. MOCK_OPENCL_VERSION
// replaces its version. With the fault pocl it poses as PoCL's CPU. MOCK_OPENCL_MODULES names a
// folder for the modules that it gets. With MOCK_OPENCL_INTEL, an IP version as a number, it is
// that GPU of Intel's and prints build options; the fault refuse-binary then makes it take only
// SPIR-V.
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <string>
#include <string_view>
#include <tuple>

namespace {

cl_icd_dispatch table;

struct Object {
  const cl_icd_dispatch *dispatch = &table;
  std::string code, log;
};

/// Stands for every object but a program.
Object shared;
template <typename Handle> Handle handleOf(Object &object = shared) {
  return reinterpret_cast<Handle>(&object);
}
Object &objectOf(cl_program program) { return *reinterpret_cast<Object *>(program); }

std::string setting(const char *name, const char *fallback) {
  const char *value = std::getenv(name);
  return value ? value : fallback;
}
bool hasFault(std::string_view fault) { return setting("MOCK_OPENCL", "") == fault; }
bool isIntel() { return std::getenv("MOCK_OPENCL_INTEL") != nullptr; }

template <typename... Values> std::string bytes(Values... values) {
  return (std::string(reinterpret_cast<const char *>(&values), sizeof(values)) + ...);
}

cl_int answer(const std::string &value, size_t size, void *result, size_t *actualSize) {
  if (result && size < value.size())
    return CL_INVALID_VALUE;
  if (result)
    value.copy(static_cast<char *>(result), value.size());
  if (actualSize)
    *actualSize = value.size();
  return CL_SUCCESS;
}

cl_int getDeviceInfo(cl_device_id, cl_device_info name, size_t size, void *result,
                     size_t *actualSize) {
  const cl_bitfield access = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL;
  const bool isMinimal = hasFault("minimal");
  const std::string optional = "cl_khr_subgroups cl_khr_subgroup_shuffle cl_khr_subgroup_ballot "
                               "cl_ext_float_atomics";
  const std::string usm = hasFault("no-usm") ? "" : "cl_intel_unified_shared_memory ";
  constexpr cl_device_info FloatAtomics = 0x4231;
  const cl_bitfield all = ~0,
                    relaxed = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP;
  const std::map<cl_device_info, std::string> values = {
      {CL_DEVICE_TYPE,
       bytes<cl_device_type>(hasFault("pocl") ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU)},
      {CL_DEVICE_NAME, "Mock GPU"},
      {CL_DEVICE_VERSION, hasFault("old") ? "OpenCL 1.2 mock" : "OpenCL 3.0 mock"},
      {CL_DRIVER_VERSION, setting("MOCK_OPENCL_VERSION", "12.34")},
      {CL_DEVICE_IL_VERSION, hasFault("no-spirv")    ? ""
                             : hasFault("old-spirv") ? "SPIR-V_1.1 SPIR-V_1.2"
                                                     : "SPIR-V_1.5"},
      {CL_DEVICE_EXTENSIONS, usm + (isIntel() ? "cl_intel_device_attribute_query " : "") +
                                 (isMinimal ? "" : optional) +
                                 (hasFault("pocl") ? " cl_khr_fp64" : "")},
      {CL_DEVICE_VENDOR_ID, bytes<cl_uint>(isIntel() ? 0x8086 : 0)},
      {CL_DEVICE_IP_VERSION_INTEL, bytes<cl_uint>(std::stoi(setting("MOCK_OPENCL_INTEL", "0")))},
      {FloatAtomics, bytes(all)},
      {CL_DEVICE_SINGLE_FP_CONFIG, bytes(isMinimal ? CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST : all)},
      {CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, bytes(isMinimal ? relaxed : all)},
      {CL_DEVICE_ATOMIC_FENCE_CAPABILITIES,
       bytes(isMinimal ? relaxed | CL_DEVICE_ATOMIC_ORDER_ACQ_REL : all)},
      {CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, bytes<cl_bool>(CL_TRUE)},
      {CL_DEVICE_AVAILABLE, bytes<cl_bool>(CL_TRUE)},
      {CL_DEVICE_ADDRESS_BITS, bytes<cl_uint>(64)},
      {CL_DEVICE_MAX_COMPUTE_UNITS, bytes<cl_uint>(1)},
      {CL_DEVICE_MAX_WORK_GROUP_SIZE, bytes<size_t>(256)},
      {CL_DEVICE_MAX_WORK_ITEM_SIZES, bytes<size_t, size_t, size_t>(256, 256, 256)},
      {CL_DEVICE_MAX_PARAMETER_SIZE, bytes<size_t>(1024)},
      {CL_DEVICE_LOCAL_MEM_SIZE, bytes<cl_ulong>(1 << 15)},
      {CL_DEVICE_GLOBAL_MEM_SIZE, bytes<cl_ulong>(1 << 30)},
      {CL_DEVICE_MAX_MEM_ALLOC_SIZE, bytes<cl_ulong>(1 << 30)},
      {CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, bytes(access)},
      {CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL,
       bytes(hasFault("no-shared") ? 0 : access)}};
  return values.contains(name) ? answer(values.at(name), size, result, actualSize)
                               : CL_INVALID_VALUE;
}

template <typename Handle> cl_int listOne(Handle *handles, cl_uint *count) {
  if (handles)
    *handles = handleOf<Handle>();
  if (count)
    *count = 1;
  return CL_SUCCESS;
}

cl_program createProgram(const char *source, const void *code, size_t size, cl_int *status) {
  std::printf("mock: program from %s\n", source);
  static int count = 0;
  if (const char *folder = std::getenv("MOCK_OPENCL_MODULES"))
    std::ofstream(folder + ("/" + std::to_string(++count)))
        << std::string_view(static_cast<const char *>(code), size);
  const bool isBinary = source != std::string_view("SPIR-V");
  *status = hasFault("refuse-load")                 ? CL_INVALID_VALUE
            : hasFault("refuse-binary") && isBinary ? CL_INVALID_BINARY
                                                    : CL_SUCCESS;
  return *status
             ? nullptr
             : handleOf<cl_program>(*new Object{.code = {static_cast<const char *>(code), size}});
}

cl_int buildProgram(Object &program) {
  constexpr uint32_t OpCapability = 0x20011, Float64 = 10;
  if (!hasFault("pocl") && program.code.find(bytes(OpCapability, Float64)) != std::string::npos)
    program.log = "error: double precision is not supported";
  if (hasFault("no-hints") && program.code.find("SPV_KHR_") != std::string::npos)
    program.log = "error: unknown extension";
  if (hasFault("refuse-build"))
    program.log = "error: the mock compiler ran out of registers";
  return program.log.empty() ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE;
}

cl_int getProgramInfo(cl_program program, cl_program_info name, size_t size, void *result,
                      size_t *actualSize) {
  // As if its context had another device first, for which it is not built.
  static Object other;
  const std::string &code = objectOf(program).code;
  if (name == CL_PROGRAM_DEVICES)
    return answer(bytes(handleOf<cl_device_id>(other), handleOf<cl_device_id>()), size, result,
                  actualSize);
  if (name == CL_PROGRAM_BINARY_SIZES)
    return answer(bytes<size_t, size_t>(0, code.size()), size, result, actualSize);
  if (size < 2 * sizeof(char *))
    return CL_INVALID_VALUE;
  return answer(code, code.size(), static_cast<char **>(result)[1], nullptr);
}

void *allocate(cl_context, const cl_mem_properties_intel *, size_t size, cl_uint, cl_int *status) {
  *status = CL_SUCCESS;
  return std::aligned_alloc(128, (size + 127) / 128 * 128);
}

void *findExtension(cl_platform_id, const char *name) {
  const auto succeed = [](auto...) { return CL_SUCCESS; };
  const clDeviceMemAllocINTEL_fn allocateOnDevice =
      [](cl_context context, cl_device_id, auto... rest) { return allocate(context, rest...); };
  const clMemFreeINTEL_fn free = [](cl_context, void *address) {
    std::free(address);
    return CL_SUCCESS;
  };
  const auto address = [](auto function) { return reinterpret_cast<void *>(function); };
  const std::map<std::string_view, void *> functions = {
      {"clHostMemAllocINTEL", address(allocate)},
      {"clDeviceMemAllocINTEL", address(allocateOnDevice)},
      {"clSharedMemAllocINTEL", address(allocateOnDevice)},
      {"clMemFreeINTEL", address(free)},
      {"clGetMemAllocInfoINTEL", address(static_cast<clGetMemAllocInfoINTEL_fn>(succeed))},
      {"clEnqueueMemcpyINTEL", address(static_cast<clEnqueueMemcpyINTEL_fn>(succeed))},
      {"clEnqueueMemFillINTEL", address(static_cast<clEnqueueMemFillINTEL_fn>(succeed))}};
  return functions.contains(name) ? functions.at(name) : nullptr;
}

template <typename... Functions> void alwaysSucceed(Functions &...functions) {
  ((functions = [](auto...) { return CL_SUCCESS; }), ...);
}

/// For the functions that return an object and take its status last.
template <typename Handle, typename... Arguments>
void alwaysCreate(Handle (*&function)(Arguments...)) {
  function = [](Arguments... arguments) {
    *std::get<cl_int *>(std::tuple(arguments...)) = CL_SUCCESS;
    return handleOf<Handle>();
  };
}

void fillTable() {
  alwaysSucceed(table.clFinish, table.clFlush, table.clSetKernelArg, table.clWaitForEvents,
                table.clReleaseEvent, table.clReleaseKernel, table.clReleaseProgram,
                table.clReleaseContext, table.clRetainCommandQueue, table.clReleaseCommandQueue,
                table.clEnqueueBarrierWithWaitList);
  alwaysCreate(table.clCreateContext);
  alwaysCreate(table.clCreateCommandQueue);
  alwaysCreate(table.clCreateKernel);
  table.clGetPlatformInfo = [](cl_platform_id, cl_platform_info name, auto... result) {
    const std::string own = hasFault("pocl") ? "Portable Computing Language" : "Mock";
    return answer((name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : own) + '\0', result...);
  };
  table.clGetKernelSubGroupInfo = [](auto...) { return CL_INVALID_OPERATION; };
  table.clGetDeviceIDs = [](cl_platform_id, cl_device_type, cl_uint, auto... result) {
    return listOne(result...);
  };
  table.clGetDeviceInfo = getDeviceInfo;
  table.clGetExtensionFunctionAddressForPlatform = findExtension;
  table.clCreateProgramWithIL = [](cl_context, auto... code) {
    return createProgram("SPIR-V", code...);
  };
  table.clCreateProgramWithBinary = [](cl_context, cl_uint, auto, auto sizes, auto binaries, auto,
                                       auto status) {
    return createProgram("a binary", *binaries, *sizes, status);
  };
  table.clBuildProgram = [](cl_program program, cl_uint, auto, const char *options, auto...) {
    if (isIntel())
      std::printf("mock: options '%s'\n", options);
    return buildProgram(objectOf(program));
  };
  table.clGetProgramInfo = getProgramInfo;
  table.clGetProgramBuildInfo = [](cl_program program, cl_device_id, cl_program_build_info,
                                   auto... result) {
    return answer(objectOf(program).log, result...);
  };
  table.clSetKernelExecInfo = [](cl_kernel, cl_kernel_exec_info name, auto...) {
    return name == CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL && hasFault("no-shared")
               ? CL_INVALID_OPERATION
               : CL_SUCCESS;
  };
  table.clGetKernelWorkGroupInfo = [](cl_kernel, cl_device_id, cl_kernel_work_group_info name,
                                      auto... result) {
    if (name == CL_KERNEL_LOCAL_MEM_SIZE && hasFault("static-local"))
      return answer(bytes<cl_ulong>(40'000), result...);
    return answer(bytes<size_t>(name == CL_KERNEL_WORK_GROUP_SIZE ? 256 : 0), result...);
  };
  table.clEnqueueNDRangeKernel = [](auto, auto, auto, auto, auto global, auto local, auto...) {
    std::printf("mock: launch of %zu in groups of %zu\n", global[0], local[0]);
    return CL_SUCCESS;
  };
  table.clEnqueueMarkerWithWaitList = [](auto, auto, auto, cl_event *event) {
    return listOne(event, nullptr);
  };
  table.clGetEventInfo = [](cl_event, cl_event_info, auto... result) {
    return answer(bytes<cl_int>(CL_COMPLETE), result...);
  };
}

} // namespace

void *clGetExtensionFunctionAddress(const char *name) {
  const clIcdGetPlatformIDsKHR_fn listPlatforms = [](cl_uint, auto... result) {
    return listOne(result...);
  };
  fillTable();
  if (std::strcmp(name, "clGetPlatformInfo") == 0)
    return reinterpret_cast<void *>(table.clGetPlatformInfo);
  return std::strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? reinterpret_cast<void *>(listPlatforms)
                                                          : nullptr;
}
