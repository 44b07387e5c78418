#include "runtime/src/backends/opencl/intel_gpus.hpp"

#include "runtime/abi/intel_image.hpp"
#include "runtime/src/backends/opencl/capabilities.hpp"
#include "runtime/src/errors.hpp"

#include <ar.h>

#include <charconv>

namespace dpcxx::runtime::opencl {
namespace {

using Architecture = sycl::ext::oneapi::experimental::architecture;

bool isIntelGpu(const DeviceProperties &device) {
  return device.vendorId == 0x8086 && device.type == DeviceProperties::Type::Gpu;
}

Architecture architectureOf(const abi::IntelGpu *gpu) {
  return gpu ? gpu->architecture : Architecture::unknown;
}

bool isNamed(const DeviceProperties &device, std::string_view name) {
  const abi::IntelGpu *const gpu = abi::findIntelGpu(name);
  return gpu && gpu->architecture == device.knownArchitecture;
}

struct Member {
  std::string_view name, contents;
};

std::vector<Member> membersOf(std::string_view archive) {
  const auto require = [](bool holds) {
    if (!holds)
      fail(sycl::errc::build, "The program's image for Intel's GPUs is damaged.");
  };
  require(archive.starts_with(ARMAG));
  archive.remove_prefix(SARMAG);
  std::vector<Member> members;
  do {
    require(archive.size() >= sizeof(ar_hdr));
    const auto &header = *reinterpret_cast<const ar_hdr *>(archive.data());
    archive.remove_prefix(sizeof header);
    size_t size = SIZE_MAX;
    std::from_chars(std::begin(header.ar_size), std::end(header.ar_size), size);
    require(size <= archive.size());
    const std::string_view name(header.ar_name, sizeof header.ar_name);
    members.push_back({name.substr(0, name.find('/')), archive.substr(0, size)});
    archive.remove_prefix(std::min(size + size % 2, archive.size()));
  } while (!archive.empty());
  return members;
}

} // namespace

Architecture intelArchitectureOf(cl_device_id id, const DeviceProperties &device) {
  if (!isIntelGpu(device) || !hasExtension(device, "cl_intel_device_attribute_query"))
    return Architecture::unknown;
  const auto version = deviceInfo<cl_uint>(id, CL_DEVICE_IP_VERSION_INTEL);
  return architectureOf(abi::findIntelGpu(version >> 22, version >> 14 & 0xff));
}

unsigned rankOf(const abi::Image &image, const DeviceProperties &device) {
  // Code whose source saw another GPU's macro is the last resort.
  enum Rank : uint8_t { ForAnotherGpu = 1, Portable, Plain, MayHaveBinary, ForThisGpu };
  if (image.format != abi::IntelGpuFormat)
    return Plain;
  if (*image.architecture)
    return isNamed(device, image.architecture) ? ForThisGpu : ForAnotherGpu;
  return isIntelGpu(device) ? MayHaveBinary : Portable;
}

std::string buildOptionsFor(const abi::Image &image, const DeviceProperties &device) {
  std::string options;
  for (std::string &word : split(image.buildOptions ? image.buildOptions : "", ' ')) {
    if (const size_t colon = word.find(':');
        word.starts_with(abi::DeviceOptionMark) && colon != std::string::npos) {
      const std::string name = word.substr(1, colon - 1);
      word =
          (name.empty() ? isIntelGpu(device) : isNamed(device, name)) ? word.substr(colon + 1) : "";
    }
    if (!word.empty())
      options += (options.empty() ? "" : " ") + word;
  }
  return options;
}

ImageContents contentsOf(const abi::Image &image, std::span<const std::byte> code,
                         const DeviceProperties &device) {
  if (image.format != abi::IntelGpuFormat)
    return {code, {}};
  const std::vector<Member> members =
      membersOf({reinterpret_cast<const char *>(code.data()), code.size()});
  ImageContents contents = {std::as_bytes(std::span(members.front().contents)), {}};
  if (!isIntelGpu(device))
    return contents;
  for (const auto &[name, binary] : std::span(members).subspan(1))
    if (isNamed(device, name))
      contents.binaries.insert(contents.binaries.begin(), binary);
    else if (device.knownArchitecture == Architecture::unknown || !abi::findIntelGpu(name))
      contents.binaries.push_back(binary);
  return contents;
}

} // namespace dpcxx::runtime::opencl
