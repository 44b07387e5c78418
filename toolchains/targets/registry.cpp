#include "toolchains/targets/registry.hpp"

#ifndef DPCXX_TARGET_LIST
#define DPCXX_TARGET_LIST "toolchains/targets/targets.def"
#endif

namespace dpcxx {

#define DPCXX_TARGET(folder)                                                                       \
  namespace folder {                                                                               \
  const Target &target();                                                                          \
  }
#include DPCXX_TARGET_LIST
#undef DPCXX_TARGET

llvm::ArrayRef<const Target *> knownTargets() {
#define DPCXX_TARGET(folder) &folder::target(),
  static const Target *const targets[] = {
#include DPCXX_TARGET_LIST
  };
  return targets;
}

} // namespace dpcxx
