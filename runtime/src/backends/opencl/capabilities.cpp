#include "runtime/src/backends/opencl/capabilities.hpp"

#include <algorithm>

namespace dpcxx::runtime::opencl {
namespace {

// clang-format off
enum Capability : uint32_t {
  Groups = 18, SubgroupDispatch = 58, GroupNonUniform = 61, GroupNonUniformBallot = 64,
  GroupNonUniformShuffle = 65, AtomicFloat32MinMax = 5612, AtomicFloat64MinMax = 5613,
  AtomicFloat32Add = 6033, AtomicFloat64Add = 6034,
};
// clang-format on

// cl_ext_float_atomics is newer than Debian's headers. Generic pointers need both address spaces.
constexpr cl_device_info FloatAtomics = 0x4231, DoubleAtomics = 0x4232;
constexpr cl_bitfield GlobalAndLocal = 1 | 1 << 16;
constexpr cl_bitfield AtomicAdd = GlobalAndLocal << 1, AtomicMinMax = GlobalAndLocal << 2;

/// That of LLVM's back end.
constexpr uint32_t NewestVersion = 0x10400;

} // namespace

bool hasExtension(const DeviceProperties &device, std::string_view name) {
  return std::ranges::find(device.extensions, name) != device.extensions.end();
}

Capabilities::Capabilities(cl_device_id id, const DeviceProperties &device)
    : versions(deviceInfo<std::string>(id, CL_DEVICE_IL_VERSION)) {
  const auto require = [&](Capability capability, bool isPresent, const char *description) {
    if (!isPresent)
      missing[capability] = description;
  };
  const bool hasSubGroups = deviceInfo<cl_uint>(id, CL_DEVICE_MAX_NUM_SUB_GROUPS) != 0 ||
                            hasExtension(device, "cl_khr_subgroups") ||
                            hasExtension(device, "cl_intel_subgroups");
  for (const Capability capability : {Groups, SubgroupDispatch, GroupNonUniform})
    require(capability, hasSubGroups, "sub-groups (cl_khr_subgroups)");
  require(GroupNonUniformBallot, hasExtension(device, "cl_khr_subgroup_ballot"),
          "ballots of sub-groups (cl_khr_subgroup_ballot)");
  require(GroupNonUniformShuffle, hasExtension(device, "cl_khr_subgroup_shuffle"),
          "shuffles of sub-groups (cl_khr_subgroup_shuffle)");

  const auto requireAtomic = [&](Capability capability, cl_device_info type, cl_bitfield bits) {
    require(capability,
            hasExtension(device, "cl_ext_float_atomics") &&
                (deviceInfo<cl_bitfield>(id, type) & bits) == bits,
            "atomics on floating-point numbers (cl_ext_float_atomics)");
  };
  requireAtomic(AtomicFloat32Add, FloatAtomics, AtomicAdd);
  requireAtomic(AtomicFloat32MinMax, FloatAtomics, AtomicMinMax);
  // Otherwise the kernel's missing aspect is the better explanation.
  if (device.fp64) {
    requireAtomic(AtomicFloat64Add, DoubleAtomics, AtomicAdd);
    requireAtomic(AtomicFloat64MinMax, DoubleAtomics, AtomicMinMax);
  }
}

/// A driver may list only the newest version that it takes.
bool Capabilities::takesVersion(uint32_t version) const {
  return std::ranges::any_of(split(versions, ' '), [&](const std::string &each) {
    return each.starts_with("SPIR-V_") && each.substr(each.find('_') + 1) >= spirv::toText(version);
  });
}

bool Capabilities::sufficeForEveryImage() const {
  return missing.empty() && takesVersion(NewestVersion);
}

std::string Capabilities::unmetNeed(spirv::Words module) const {
  if (!takesVersion(module[1]))
    return "SPIR-V " + spirv::toText(module[1]) + " (the driver takes " + versions +
           "; -fno-sycl-use-spirv-backend-for-spirv-gen gives 1.3)";
  std::string need;
  spirv::forEachDeclaration(module, [&](spirv::Op op, std::span<uint32_t> words) {
    const bool readsSubGroup = op == spirv::Op::Decorate && words.size() == 3 &&
                               words[1] == spirv::BuiltIn &&
                               words[2] >= static_cast<uint32_t>(spirv::BuiltInKind::SubgroupSize);
    if (!need.empty() || (op != spirv::Op::Capability && !readsSubGroup))
      return;
    if (const auto found = missing.find(readsSubGroup ? Groups : words.front());
        found != missing.end())
      need = found->second;
  });
  return need;
}

} // namespace dpcxx::runtime::opencl
