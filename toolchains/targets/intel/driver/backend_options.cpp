#include "toolchains/targets/intel/driver/backend_options.hpp"

#include "runtime/abi/intel_image.hpp"
#include "toolchains/targets/spirv/driver/spir64.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

using llvm::StringRef;

namespace dpcxx::intel {

static bool isSameDevice(StringRef one, StringRef other) {
  const abi::IntelGpu *const known = abi::findIntelGpu(one);
  return known ? known == abi::findIntelGpu(other) : one == other;
}

BackendOptions::BackendOptions(llvm::ArrayRef<std::string> words) {
  for (; !words.empty(); words = words.drop_front()) {
    const StringRef word = words.front();
    const auto take = [&] { return (words = words.drop_front()).front(); };
    if (word == "-device" && words.size() > 1) {
      const std::string list = take();
      for (const StringRef device : llvm::split(list, ','))
        if (!device.empty() && !llvm::is_contained(named, device))
          named.push_back(device.str());
    } else if (word == "-options" && words.size() > 1) {
      scoped.push_back({"", take()});
    } else if (word == "-device_options" && words.size() > 2) {
      const std::string list = take(), options = take();
      for (const StringRef device : llvm::split(list, ','))
        scoped.push_back({device.str(), options});
    } else if (word.starts_with(llvm::StringRef(&abi::DeviceOptionMark, 1))) {
      const auto [device, options] = word.drop_front().split(':');
      scoped.push_back({device.str(), options.str()});
    } else {
      (word.starts_with("-cl-") ? portable : others).push_back(word.str());
    }
  }
  // As with DPC++, the compiler chooses the size of this GPU's register file unless it is told. An
  // empty option stands for the mode "default".
  if (llvm::none_of(scoped, [](const Scoped &each) {
        const StringRef options = each.options;
        return (each.device.empty() || isSameDevice(each.device, "pvc")) &&
               (options.empty() || options.contains("GRF") || options.contains("register-file"));
      }))
    scoped.push_back({"pvc", "-ze-intel-enable-auto-large-GRF-mode"});
}

Arguments BackendOptions::oclocArguments(const std::string &device) const {
  Arguments options = portable;
  for (const Scoped &each : scoped)
    if (!each.options.empty() && (each.device.empty() || isSameDevice(each.device, device)))
      options.push_back(each.options);
  Arguments arguments = {"-device", device};
  if (!options.empty())
    llvm::append_values(arguments, "-options", llvm::join(options, " "));
  llvm::append_range(arguments, others);
  return arguments;
}

std::string BackendOptions::buildOptions() const {
  Arguments words = portable;
  for (const auto &[device, options] : scoped)
    for (const StringRef option : llvm::split(options, ' '))
      // The runtime could not tell which devices a range means.
      if (!option.empty() && !StringRef(device).contains(':'))
        words.push_back(abi::DeviceOptionMark + device + ':' + option.str());
  return llvm::join(words, " ");
}

bool BackendOptions::nameNoFile() const {
  const auto isPlain = [](StringRef word) {
    return llvm::Regex("^(-[-_a-zA-Z0-9]+(=[0-9]+)?|[0-9]+|0x[0-9a-fA-F]+|zebin|patchtokens)?$")
               .match(word) ||
           word == spirv::FastCompileSettings;
  };
  return llvm::all_of(others, isPlain) && llvm::all_of(scoped, [&](const Scoped &each) {
           return llvm::all_of(llvm::split(each.options, ' '), isPlain);
         });
}

} // namespace dpcxx::intel
