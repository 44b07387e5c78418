#include "runtime/src/backends/cuda/program.hpp"

#include "runtime/abi/cuda_kernel.hpp"
#include "runtime/src/backends/cuda/block_shape.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace dpcxx::runtime::cuda {

namespace {

/// Zero beyond the end.
template <typename T> T readAt(std::span<const std::byte> bytes, uint64_t offset) {
  T value = 0;
  if (offset <= bytes.size() && sizeof value <= bytes.size() - offset)
    std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

/// A fatbinary is a header and a list of entries, each of which states its kind and version.
std::string ptxVersionOf(std::span<const std::byte> fatbinary) {
  constexpr uint64_t FileHeaderSize = 6, EntryHeaderSize = 4, PayloadSize = 8, Minor = 24,
                     Major = 26;
  constexpr uint16_t PtxKind = 1;
  uint64_t entry = readAt<uint16_t>(fatbinary, FileHeaderSize);
  while (const auto headerSize = readAt<uint32_t>(fatbinary, entry + EntryHeaderSize)) {
    if (readAt<uint16_t>(fatbinary, entry) == PtxKind)
      return "PTX " + std::to_string(readAt<uint16_t>(fatbinary, entry + Major)) + "." +
             std::to_string(readAt<uint16_t>(fatbinary, entry + Minor));
    entry +=
        headerSize + std::min(readAt<uint64_t>(fatbinary, entry + PayloadSize), fatbinary.size());
  }
  return "no PTX";
}

size_t attributeOf(CUfunc_st *function, FunctionAttribute attribute) {
  int value = 0;
  check(driver.getFunctionAttribute(&value, attribute, function), "query a kernel");
  return value;
}

size_t roundUpToUnit(size_t size) {
  return (size + abi::SpillUnit - 1) / abi::SpillUnit * abi::SpillUnit;
}

size_t spillSizeOf(CUmod_st *module, const std::string &kernel) {
  size_t size = 1;
  check(driver.getGlobal(nullptr, &size, module, (kernel + abi::SpillSizeSuffix).c_str()),
        "query a kernel");
  return (size - 1) * abi::SpillUnit;
}

/// A call takes some 300 bytes of the driver's buffer, whose default size loses text after a few
/// thousand. Only a program that prints gets the buffer, and from then on its size is fixed.
void enlargePrintfBuffer() {
  constexpr size_t Wanted = size_t{64} << 20;
  if (size_t size = 0; succeeded(driver.getLimit(&size, Limit::PrintfFifoSize)) && size < Wanted)
    driver.setLimit(Limit::PrintfFifoSize, Wanted);
}

} // namespace

CudaKernel::CudaKernel(CUfunc_st *function, const abi::Kernel &description,
                       const DeviceProperties &device, size_t spillSize)
    : function(function), description(description), spillSize(spillSize) {
  const size_t staticSize = attributeOf(function, FunctionAttribute::StaticSharedSize);
  const size_t maxThreads = attributeOf(function, FunctionAttribute::MaxThreadsPerBlock);
  knownLimits = {// A driver that has shut down reports nothing.
                 .maxWorkGroupSize = maxThreads ? maxThreads : device.maxWorkGroupSize,
                 .preferredWorkGroupMultiple = WarpSize,
                 .privateMemorySize = attributeOf(function, FunctionAttribute::LocalSize),
                 .staticLocalMemorySize = roundUpToUnit(staticSize) + spillSize,
                 .subGroupSize = abi::cudaSubGroupSize(description.requiredSubGroupSize)};
  availableSize = device.localMemorySize - roundUpToUnit(staticSize);
  reservedSize = attributeOf(function, FunctionAttribute::MaxDynamicSharedSize);
}

size_t CudaKernel::reserveSharedMemory(size_t accessorSize) {
  const size_t size = spillSize ? roundUpToUnit(accessorSize) + spillSize : accessorSize;
  // A kernel has to opt in to more than every GPU has.
  if (size > reservedSize.load(std::memory_order_acquire)) {
    check(driver.setFunctionAttribute(function, FunctionAttribute::MaxDynamicSharedSize,
                                      static_cast<int>(availableSize)),
          "reserve local memory");
    reservedSize.store(availableSize, std::memory_order_release);
  }
  return size;
}

CudaProgram::CudaProgram(Context &context, const DeviceProperties &device, const abi::Image &image,
                         std::span<const std::byte> fatbinary)
    : context(context), device(device) {
  // The driver reads the headers in place, so they must be aligned.
  std::vector<uint64_t> aligned(fatbinary.size() / sizeof(uint64_t) + 1);
  std::memcpy(aligned.data(), fatbinary.data(), fatbinary.size());

  std::string log(size_t{16} << 10, '\0');
  JitOption options[] = {JitOption::ErrorLog, JitOption::ErrorLogSize};
  void *values[] = {log.data(), reinterpret_cast<void *>(log.size() - 1)};
  const Context::Scope scope(context);
  enlargePrintfBuffer();
  const Status status =
      driver.loadModule(&module, aligned.data(), std::size(options), options, values);
  if (succeeded(status))
    return;
  log.resize(std::strlen(log.c_str()));
  throw sycl::exception(sycl::errc::build,
                        "the NVIDIA driver refused the device code: " + describe(status) +
                            "\n  image: " + image.architecture + ", " + ptxVersionOf(fatbinary) +
                            "\n  device: " + device.name + ", " + device.architecture +
                            "\n  driver: CUDA " + driverVersion() +
                            (log.empty() ? "" : "\n  the driver's log:\n" + log));
}

CudaProgram::~CudaProgram() {
  const Context::Scope scope(context);
  driver.unloadModule(module);
}

Kernel &CudaProgram::kernel(const abi::Kernel &description) {
  const std::lock_guard lock(mutex);
  if (const auto known = kernels.find(description.symbol); known != kernels.end())
    return known->second;
  const Context::Scope scope(context);
  CUfunc_st *function = nullptr;
  const Status status = driver.getFunction(&function, module, description.entry);
  if (!succeeded(status))
    throw sycl::exception(sycl::errc::build, std::string("CUDA could not load the kernel '") +
                                                 description.displayName +
                                                 "': " + describe(status));
  return kernels
      .try_emplace(description.symbol, function, description, device,
                   spillSizeOf(module, description.entry))
      .first->second;
}

} // namespace dpcxx::runtime::cuda
