#include "runtime/src/programs/mismatch_report.hpp"

#include "runtime/src/environment.hpp"
#include "runtime/src/platform/aspects.hpp"
#include "runtime/src/platform/discovery.hpp"

#include <set>

namespace dpcxx::runtime {
namespace {

using sycl::info::device_type;

std::string targetOf(const abi::Image &image) {
  std::string target = image.target;
  return *image.architecture ? target + " (" + image.architecture + ")" : target;
}

std::string join(const std::set<std::string> &words) {
  std::string text;
  for (const std::string &word : words)
    text += (text.empty() ? "" : ", ") + word;
  return text;
}

std::string flagFor(const DeviceState &device) {
  const std::string &architecture = device.properties.architecture;
  return std::string("-fsycl-targets=") + device.platform.backend.target +
         (architecture.empty() ? "" : " --offload-arch=" + architecture);
}

std::string listDevices() {
  std::string text = "\nDevices found:";
  for (const Backend *backend : allBackends()) {
    const LoadedBackend &loaded = load(*backend);
    if (loaded.found.empty())
      text += std::string("\n  [") + backend->name + "] none: " + loaded.absenceReason;
    for (const FoundDevice &device : loaded.found) {
      text += "\n  " + selectorLabel(*backend, device) + ' ' + device.properties.name;
      if (!device.state)
        text += ": unusable: " + device.properties.unusableReason;
      else if (!device.visible)
        text += ": excluded by ONEAPI_DEVICE_SELECTOR";
      else
        text += ": runs code built with " + flagFor(*device.state);
    }
  }
  if (const std::string selector = environment("ONEAPI_DEVICE_SELECTOR"); !selector.empty())
    text += "\nONEAPI_DEVICE_SELECTOR is '" + selector + "'.";
  return text;
}

} // namespace

std::string explainNoDevice(device_type wanted) {
  // Scripts and search engines know this sentence from DPC++.
  std::string text = "No device of requested type ";
  text += wanted == device_type::gpu ? "'gpu' " : wanted == device_type::cpu ? "'cpu' " : "";
  text += "available.\nThe program holds ";

  std::set<std::string> targets;
  for (const auto &record : ImageRegistry::instance().images())
    targets.insert(targetOf(record->image));
  text += targets.empty() ? "no device code." : "device code for " + join(targets) + '.';
  text += listDevices();
  if ((wanted == device_type::gpu || wanted == device_type::custom) && !cpuActsAsGpu())
    for (const Backend *backend : allBackends())
      if (backend->traits.isHost)
        text += std::string("\nWith DPCXX_CPU_AS_GPU=1, the ") + backend->name +
                " device answers a request for a GPU.";
  return text;
}

std::string explainNoImage(const KernelRecord &kernel, const DeviceState &device) {
  std::set<std::string> targets;
  for (const KernelImage &each : ImageRegistry::instance().imagesOf(kernel)) {
    if (const std::string need = device.native.unmetNeed(each.record->image); !need.empty())
      return "The kernel '" + kernel.displayName + "' needs " + need + ", which the device '" +
             device.properties.name + "' does not support." + listDevices();
    targets.insert(targetOf(each.record->image));
  }
  return "The kernel '" + kernel.displayName + "' has no code for the device '" +
         device.properties.name + "'. The program holds it for " +
         (targets.empty() ? "no target" : join(targets)) + ". Build with " + flagFor(device) +
         ", or choose another device." + listDevices();
}

} // namespace dpcxx::runtime
