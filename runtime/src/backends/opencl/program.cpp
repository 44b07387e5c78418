#include "runtime/src/backends/opencl/program.hpp"

#include "runtime/abi/annotation_switch.hpp"
#include "runtime/abi/spirv_entry.hpp"
#include "runtime/src/backends/opencl/compiler_lifetime.hpp"
#include "runtime/src/backends/opencl/intel_gpus.hpp"
#include "runtime/src/backends/opencl/program_cache.hpp"
#include "runtime/src/backends/opencl/spirv/serial_kernels.hpp"
#include "runtime/src/errors.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string_view>

#include <pthread.h>

namespace dpcxx::runtime::opencl {

OpenClKernel::OpenClKernel(OpenClDevice &device, OwnedKernel kernel, const abi::Kernel &record,
                           size_t serialCapacity)
    : handle(std::move(kernel)), record(record), isSerial(serialCapacity != 0),
      closure(abi::spirVClosureSize(record.closureSize)) {
  // The pointers are inside the closure, where the driver does not see them.
  const cl_bool yes = CL_TRUE;
  const auto allow = [&](cl_kernel_exec_info kind) {
    check(api.clSetKernelExecInfo(handle, kind, sizeof(yes), &yes),
          "give a kernel access to memory");
  };
  if (!device.properties().sharesHostMemory) {
    allow(CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL);
    allow(CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL);
    if (device.properties().sharedAllocations)
      allow(CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL);
  }

  const auto size = [&](cl_kernel_work_group_info name) {
    return query<size_t>(api.clGetKernelWorkGroupInfo, static_cast<cl_kernel>(handle), device.id,
                         name);
  };
  described = {.maxWorkGroupSize =
                   std::min(size(CL_KERNEL_WORK_GROUP_SIZE), device.properties().maxWorkGroupSize),
               .preferredWorkGroupMultiple = size(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
               .privateMemorySize = size(CL_KERNEL_PRIVATE_MEM_SIZE),
               .staticLocalMemorySize = size(CL_KERNEL_LOCAL_MEM_SIZE),
               .subGroupSize = std::max(record.requiredSubGroupSize, 1u)};
  size_t chosen = 0;
  if (isSerial)
    described.maxWorkGroupSize = serialCapacity;
  else if (record.requiredSubGroupSize == 0 &&
           api.clGetKernelSubGroupInfo(handle, device.id, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                                       sizeof(size_t), &described.maxWorkGroupSize, sizeof(chosen),
                                       &chosen, nullptr) == CL_SUCCESS)
    described.subGroupSize = static_cast<uint32_t>(chosen);
}

namespace {

using spirv::Words;

/// Writing the values into the module needs nothing of the driver, and makes the module's bytes a
/// complete key for the caches, ours and the driver's.
void specialize(Words &module, const std::map<uint32_t, uint32_t> &valuesById) {
  std::map<spirv::Id, uint32_t> valuesByResult;
  spirv::forEachDeclaration(module, [&](spirv::Op op, std::span<uint32_t> words) {
    if (words.size() != 3)
      return;
    if (op == spirv::Op::Decorate && words[1] == spirv::SpecId && valuesById.contains(words[2]))
      valuesByResult[words[0]] = valuesById.at(words[2]);
    else if (op == spirv::Op::SpecConstant && valuesByResult.contains(words[1]))
      words[2] = valuesByResult[words[1]];
  });
}

Words specializedModule(std::span<const std::byte> code, std::span<const std::byte> layout) {
  std::map<uint32_t, uint32_t> values = {
      {abi::AnnotationsId, std::getenv("INTEL_ENABLE_OFFLOAD_ANNOTATIONS") != nullptr}};
  for (size_t offset = 0; offset < layout.size(); offset += 4)
    std::memcpy(&values[offset / 4], &layout[offset], std::min<size_t>(4, layout.size() - offset));
  Words module = spirv::wordsOf(code);
  specialize(module, values);
  return module;
}

/// Intel's CPU runtime lists the kernel clocks and runs them, but refuses their capability.
bool isClockCapability(spirv::Op op, std::span<const uint32_t> words) {
  constexpr uint32_t ShaderClock = 5055;
  return op == spirv::Op::Capability && words.front() == ShaderClock;
}

/// Drivers take these extensions without listing them, so only a failure shows that one does not.
bool isHint(spirv::Op op, std::span<const uint32_t> words) {
  constexpr uint32_t ExpectAssume = 5629, NoSignedWrap = 4469, NoUnsignedWrap = 4470;
  if (op == spirv::Op::Extension)
    return spirv::stringAt(words) == "SPV_KHR_expect_assume" ||
           spirv::stringAt(words) == "SPV_KHR_no_integer_wrap_decoration";
  if (op == spirv::Op::Decorate)
    return words.size() == 2 && (words[1] == NoSignedWrap || words[1] == NoUnsignedWrap);
  return op == spirv::Op::AssumeTrueKHR ||
         (op == spirv::Op::Capability && words.front() == ExpectAssume);
}

std::string_view bytesOf(const Words &module) {
  return {reinterpret_cast<const char *>(module.data()), module.size() * sizeof(uint32_t)};
}

/// PoCL runs kernels on threads with the default stack. A quarter of that is left for calls.
size_t stackForWorkGroups() {
  pthread_attr_t attributes;
  size_t size = 0;
  pthread_attr_init(&attributes);
  pthread_attr_getstacksize(&attributes, &size);
  pthread_attr_destroy(&attributes);
  return size / 4 * 3;
}

class OpenClProgram final : public Program {
public:
  OpenClProgram(OpenClDevice &device, const abi::Image &image, Words module,
                std::span<const std::string_view> binaries)
      : device(device), image(image), version(module[1]),
        options(buildOptionsFor(image, device.properties())) {
    if (std::ranges::any_of(binaries, [&](std::string_view each) { return loadBinary(each); }))
      return;
    const DeviceProperties &properties = device.properties();
    // Drivers drop a module's line tables unless they are asked to keep them.
    if (spirv::debugSetOf(module) != 0)
      options += options.empty() ? "-g" : " -g";
    if (device.serializesKernels())
      serialCapacities =
          spirv::serializeKernels(module, properties.maxWorkGroupSize, stackForWorkGroups());
    // Asking PoCL for a binary makes it compile every kernel, used or not.
    const ProgramCache cache(!device.isPocl, properties, options, bytesOf(module));
    if (loadBinary(cache.read()))
      return;
    cl_int status = buildModule(module);
    for (const auto isDispensable : {isClockCapability, isHint})
      if (status != CL_SUCCESS && spirv::eraseInstructions(module, isDispensable))
        status = buildModule(module);
    failUnless(status, handle ? "build" : "load");
    if (cache.isEnabled())
      cache.write(binary());
  }

  Kernel &kernel(const abi::Kernel &record) override {
    const std::lock_guard lock(mutex);
    std::unique_ptr<OpenClKernel> &kernel = kernels[&record];
    if (!kernel) {
      cl_int status = CL_SUCCESS;
      OwnedKernel created(api.clCreateKernel(handle, record.entry, &status));
      failUnless(status, "find a kernel in");
      const size_t capacity = serialCapacities[record.entry];
      if (device.serializesKernels() && capacity == 0)
        fail(sycl::errc::kernel_not_supported,
             std::string("The private variables of the kernel '") + record.displayName +
                 "' do not fit the stack of PoCL's threads. Raise 'ulimit -s', or choose another "
                 "device.");
      kernel = std::make_unique<OpenClKernel>(device, std::move(created), record, capacity);
    }
    return *kernel;
  }

  void *nativeHandle() override { return handle; }

private:
  cl_int build() {
    return api.clBuildProgram(handle, 1, &device.id, options.c_str(), nullptr, nullptr);
  }

  cl_int buildModule(const Words &module) {
    cl_int status = CL_SUCCESS;
    handle = OwnedProgram(api.clCreateProgramWithIL(device.session().context, module.data(),
                                                    bytesOf(module).size(), &status));
    return status == CL_SUCCESS ? build() : status;
  }

  bool loadBinary(std::string_view binary) {
    if (binary.empty())
      return false;
    const size_t size = binary.size();
    const auto *bytes = reinterpret_cast<const unsigned char *>(binary.data());
    cl_int status = CL_SUCCESS;
    handle = OwnedProgram(api.clCreateProgramWithBinary(device.session().context, 1, &device.id,
                                                        &size, &bytes, nullptr, &status));
    return status == CL_SUCCESS && build() == CL_SUCCESS;
  }

  /// The driver answers for all devices of the context, and skips those that get no room.
  std::string binary() const {
    const cl_program program = handle;
    const auto ids =
        query<std::vector<cl_device_id>>(api.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    const auto sizes =
        query<std::vector<size_t>>(api.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    const size_t own = std::ranges::find(ids, device.id) - ids.begin();
    if (own == ids.size() || sizes.size() != ids.size())
      return "";
    std::string bytes(sizes[own], 0);
    std::vector<char *> places(ids.size());
    places[own] = bytes.data();
    return api.clGetProgramInfo(program, CL_PROGRAM_BINARIES, places.size() * sizeof(char *),
                                places.data(), nullptr) == CL_SUCCESS
               ? bytes
               : "";
  }

  void failUnless(cl_int status, const std::string &action) const {
    if (status == CL_SUCCESS)
      return;
    const DeviceProperties &properties = device.properties();
    std::string message = "'" + properties.name + "' could not " + action +
                          " the program's SPIR-V image: " + describe(status);
    message += "\n  image: SPIR-V " + spirv::toText(version);
    if (image.kernelCount != 0)
      message += std::string(", with the kernel '") + image.kernels[0].displayName + "'";
    if (image.kernelCount > 1)
      message += " and " + std::to_string(image.kernelCount - 1) + " more";
    if (!options.empty())
      message += "\n  options: " + options;
    message += "\n  driver: " + properties.driverVersion + " (" + properties.version +
               "), which takes " + deviceInfo<std::string>(device.id, CL_DEVICE_IL_VERSION);
    const std::string log =
        !handle ? ""
                : query<std::string>(api.clGetProgramBuildInfo, static_cast<cl_program>(handle),
                                     device.id, CL_PROGRAM_BUILD_LOG);
    failWith(status, sycl::errc::build, message + (log.empty() ? "" : "\n  log:\n" + log));
  }

  OpenClDevice &device;
  const abi::Image &image;
  uint32_t version;
  std::string options;
  std::map<std::string, size_t> serialCapacities;
  OwnedProgram handle;
  std::mutex mutex;
  std::map<const abi::Kernel *, std::unique_ptr<OpenClKernel>> kernels;
};

} // namespace

std::unique_ptr<Program> buildProgram(OpenClDevice &device, const abi::Image &image,
                                      std::span<const std::byte> code,
                                      std::span<const std::byte> specializationConstants) {
  requireCompiler();
  ImageContents contents = contentsOf(image, code, device.properties());
  Words module = specializedModule(contents.spirV, specializationConstants);
  // They were made of the module as it came.
  if (!contents.binaries.empty() && module != spirv::wordsOf(contents.spirV))
    contents.binaries.clear();
  auto program =
      std::make_unique<OpenClProgram>(device, image, std::move(module), contents.binaries);
  noteCompilerUse();
  return program;
}

} // namespace dpcxx::runtime::opencl
