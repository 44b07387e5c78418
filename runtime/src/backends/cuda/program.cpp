#include "runtime/src/backends/cuda/program.hpp"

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

/// A call takes some 300 bytes of the driver's buffer, whose default size loses text after a few
/// thousand. Only a program that prints gets the buffer, and from then on its size is fixed.
void enlargePrintfBuffer() {
  constexpr size_t Wanted = size_t{64} << 20;
  if (size_t size = 0; succeeded(driver.getLimit(&size, Limit::PrintfFifoSize)) && size < Wanted)
    driver.setLimit(Limit::PrintfFifoSize, Wanted);
}

} // namespace

CudaProgram::CudaProgram(Context &context, const DeviceProperties &device, const abi::Image &image,
                         std::span<const std::byte> fatbinary)
    : GpuProgram(context, device) {
  const std::vector<uint64_t> aligned = alignedCopyOf(fatbinary);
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
                        "the NVIDIA driver refused the device code: " + driver.describe(status) +
                            "\n  image: " + image.architecture + ", " + ptxVersionOf(fatbinary) +
                            "\n  device: " + device.name + ", " + device.architecture +
                            "\n  driver: CUDA " + driverVersion() +
                            (log.empty() ? "" : "\n  the driver's log:\n" + log));
}

} // namespace dpcxx::runtime::cuda
