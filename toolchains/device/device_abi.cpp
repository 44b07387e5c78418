#include "toolchains/device/device_abi.hpp"

#include <map>

namespace dpcxx {

static std::map<llvm::Triple::ArchType, const DeviceAbi *> &registered() {
  static std::map<llvm::Triple::ArchType, const DeviceAbi *> abis;
  return abis;
}

DeviceAbi::DeviceAbi(llvm::Triple::ArchType architecture) { registered()[architecture] = this; }

const DeviceAbi &DeviceAbi::of(const llvm::Module &module) {
  static const DeviceAbi defaults;
  const auto found = registered().find(module.getTargetTriple().getArch());
  return found == registered().end() ? defaults : *found->second;
}

} // namespace dpcxx
