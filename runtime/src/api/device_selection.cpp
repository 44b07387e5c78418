#include "runtime/src/errors.hpp"
#include "runtime/src/platform/discovery.hpp"
#include "runtime/src/programs/image_registry.hpp"
#include "runtime/src/programs/mismatch_report.hpp"

#include <algorithm>
#include <optional>

using namespace dpcxx::runtime;
using dpcxx::abi::Image;
using sycl::info::device_type;

namespace {

/// How much of the program's device code a device can run.
enum class Code { None, Some, All };

int scoreOf(DeviceProperties::Type type, const Backend &backend, Code code) {
  using enum DeviceProperties::Type;
  // With nothing to run, the device that costs nothing to open is the best.
  if (code == Code::None)
    return backend.traits.isHost ? 3 : type == Gpu ? 2 : 1;
  if (code == Code::Some)
    return 50;
  return (type == Gpu ? 500 : type == Cpu ? 200 : 100) + 10 * backend.traits.preference;
}

/// The highest score that a device of the back end is likely to get, known without loading it.
int bestPossibleScore(const Backend &backend) {
  using enum DeviceProperties::Type;
  const bool hasImage = ImageRegistry::instance().anyImage([&](const Image &image) {
    return image.format == backend.format || image.format == backend.traits.otherFormat;
  });
  return scoreOf(backend.traits.mayHaveGpu() ? Gpu : Cpu, backend,
                 hasImage ? Code::All : Code::None);
}

Code codeFor(const Device &device) {
  Code code = Code::None;
  for (const auto &record : ImageRegistry::instance().images()) {
    if (device.suitability(record->image) != 0)
      code = Code::All;
    else if (!device.unmetNeed(record->image).empty())
      return Code::Some;
  }
  return code;
}

int scoreIfOfType(const sycl::device &device, device_type type) {
  const DeviceState &state = state_of(device);
  if (!state.isOfType(type))
    return -1;
  return scoreOf(state.properties.type, state.platform.backend, codeFor(state.native));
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

uint64_t bitsOf(const sycl::detail::list<sycl::aspect> &aspects) {
  uint64_t bits = 0;
  for (sycl::aspect each : aspects)
    bits |= sycl::detail::bit_of(each);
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
    if (type == device_type::cpu && !each->traits.mayHaveCpu)
      continue;
    for (PlatformState *found : load(*each).platforms)
      for (const device &candidate : toSycl(found->devices))
        best.offer(candidate, scoreIfOfType(candidate, type));
  }
  // The host's device is not listed if only others can run the program.
  if (best.device && state_of(*best.device).platform.backend.traits.isHost &&
      codeFor(state_of(*best.device).native) == Code::None &&
      !ImageRegistry::instance().images().empty()) {
    best = {};
    for (const device &candidate : get_devices())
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

detail::aspect_filter aspect_selector(const detail::list<aspect> &required,
                                      const detail::list<aspect> &denied) {
  return {bitsOf(required), bitsOf(denied)};
}

} // namespace sycl
