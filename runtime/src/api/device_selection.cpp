#include "runtime/src/errors.hpp"
#include "runtime/src/platform/discovery.hpp"
#include "runtime/src/programs/image_registry.hpp"
#include "runtime/src/programs/mismatch_report.hpp"

#include <glob.h>

#include <algorithm>
#include <optional>

using namespace dpcxx::runtime;
using dpcxx::abi::ImageFormat;
using sycl::info::device_type;

namespace {

int scoreOf(DeviceProperties::Type type, ImageFormat format, bool hasImage) {
  bool isGpu = type == DeviceProperties::Type::Gpu;
  bool isHost = format == ImageFormat::HostCode;
  // With nothing to run, the device that costs nothing to open is the best.
  if (!hasImage)
    return isHost ? 3 : isGpu ? 2 : 1;
  if (isGpu)
    return format == ImageFormat::SpirV ? 500 : 600;
  return isHost ? 300 : type == DeviceProperties::Type::Cpu ? 200 : 100;
}

/// Whether there is a device node through which OpenCL could run SPIR-V on a GPU.
bool mayHaveOpenClGpu() {
  static const bool answer = [] {
    glob_t matches;
    int status = glob("/dev/{dri/renderD*,kfd,dxg,mali*,kgsl*}", GLOB_BRACE, nullptr, &matches);
    globfree(&matches);
    return status != GLOB_NOMATCH;
  }();
  return answer;
}

/// Any format but these two is a GPU maker's own.
bool hasOnlyGpus(const Backend &backend) {
  return backend.format != ImageFormat::SpirV && backend.format != ImageFormat::HostCode;
}

/// The highest score that a device of the back end is likely to get, known without loading it.
int bestPossibleScore(const Backend &backend) {
  bool gpu = hasOnlyGpus(backend) || (backend.format == ImageFormat::SpirV && mayHaveOpenClGpu());
  return scoreOf(gpu ? DeviceProperties::Type::Gpu : DeviceProperties::Type::Cpu, backend.format,
                 ImageRegistry::instance().anyImage([&](const dpcxx::abi::Image &image) {
                   return image.format == backend.format;
                 }));
}

int scoreIfOfType(const sycl::device &device, device_type type) {
  const DeviceState &state = state_of(device);
  if (!state.isOfType(type))
    return -1;
  bool hasImage = ImageRegistry::instance().anyImage(
      [&](const dpcxx::abi::Image &image) { return state.native.suitability(image) != 0; });
  return scoreOf(state.properties.type, state.platform.backend.format, hasImage);
}

/// The first of the devices with the highest score that is not negative.
struct Best {
  std::optional<sycl::device> device;
  int score = -1;

  void offer(const sycl::device &candidate, int candidateScore) {
    if (candidateScore > score)
      *this = {candidate, candidateScore};
  }
};

uint64_t bitsOf(const std::vector<sycl::aspect> &aspects) {
  uint64_t bits = 0;
  for (sycl::aspect each : aspects)
    bits |= uint64_t(1) << unsigned(each);
  return bits;
}

} // namespace

namespace sycl {

int default_selector_v(const device &each) { return scoreIfOfType(each, device_type::all); }
int cpu_selector_v(const device &each) { return scoreIfOfType(each, device_type::cpu); }
int gpu_selector_v(const device &each) { return scoreIfOfType(each, device_type::gpu); }
int accelerator_selector_v(const device &each) {
  return scoreIfOfType(each, device_type::accelerator);
}

/// Loading a driver can take longer than the whole program, so this stops at the first back end
/// that could not improve on what is found.
device device::select_by_type(device_type type) {
  std::vector<const Backend *> backends = allBackends();
  std::ranges::sort(backends, std::greater(),
                    [](const Backend *each) { return bestPossibleScore(*each); });
  Best best;
  for (const Backend *each : backends) {
    if (best.score >= bestPossibleScore(*each))
      break;
    if (type == device_type::cpu && hasOnlyGpus(*each))
      continue;
    for (PlatformState *found : load(*each).platforms)
      for (const device &candidate : toSycl(found->devices))
        best.offer(candidate, scoreIfOfType(candidate, type));
  }
  if (!best.device)
    fail(errc::runtime, explainNoDevice(type));
  return *best.device;
}

device device::select_by_score(int (*score)(const void *, const device &), const void *selector) {
  Best best;
  for (const device &candidate : get_devices())
    best.offer(candidate, score(selector, candidate));
  if (!best.device)
    fail(errc::runtime, explainNoDevice(device_type::custom));
  return *best.device;
}

device_selector::~device_selector() = default;

device device_selector::select_device() const {
  return device([this](const device &candidate) { return (*this)(candidate); });
}

int detail::aspect_filter::operator()(const device &candidate) const {
  uint64_t present = state_of(candidate).aspects;
  return (required & ~present) || (denied & present) ? -1 : default_selector_v(candidate);
}

detail::aspect_filter aspect_selector(const std::vector<aspect> &required) {
  return {bitsOf(required), 0};
}

detail::aspect_filter aspect_selector(const std::vector<aspect> &required,
                                      const std::vector<aspect> &denied) {
  return {bitsOf(required), bitsOf(denied)};
}

} // namespace sycl
