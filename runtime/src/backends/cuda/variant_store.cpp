// A kernel's entry has, for each variant, a header, its guard and its machine code. A module's
// entry only says that some kernel has one.
#include "runtime/src/backends/cuda/variant_store.hpp"

#include <algorithm>
#include <cstring>
#include <span>

namespace dpcxx::runtime::cuda {
namespace {

/// The number rises with every change to what `ptx::specialize` gives, or to the layout.
constexpr std::string_view Format = "dpcxx variants 9\n";
constexpr size_t MostKept = 8;

struct Header {
  uint32_t facts, groupsPerBlock, code;
};

template <typename T> void append(std::string &bytes, std::span<const T> values) {
  bytes.append(reinterpret_cast<const char *>(values.data()), values.size_bytes());
}

std::string identityOf(const DeviceProperties &device, std::string_view module) {
  return std::string(Format) + device.architecture + " " + device.driverVersion + " " +
         std::to_string(module.size()) + "\n";
}

} // namespace

bool VariantStore::mayHaveAny(const DeviceProperties &device, std::string_view module) {
  const std::string identity = identityOf(device, module);
  const CacheEntry mark(identity);
  // Reading keeps it from being evicted before the kernels' entries.
  return mark.exists() && !mark.read(identity).empty();
}

VariantStore::VariantStore(const DeviceProperties &device, std::string_view module,
                           std::string_view kernel)
    : module(module), moduleIdentity(identityOf(device, module)),
      identity(moduleIdentity + std::string(kernel) + "\n"), entry(identity) {}

std::string VariantStore::key() const { return identity + std::string(module); }

std::vector<VariantCode> VariantStore::read(size_t launchSize) const {
  const std::string bytes = entry.exists() ? entry.read(key()) : "";
  std::vector<VariantCode> variants;
  for (std::string_view rest = bytes; rest.size() >= sizeof(Header);) {
    Header header = {};
    std::memcpy(&header, rest.data(), sizeof header);
    const size_t guardSize = header.facts * sizeof(ptx::Fact);
    rest.remove_prefix(sizeof header);
    if (header.facts == 0 || header.groupsPerBlock == 0 || guardSize + header.code > rest.size())
      return {};
    VariantCode &variant = variants.emplace_back(
        VariantCode{std::vector<ptx::Fact>(header.facts), header.groupsPerBlock,
                    std::string(rest.substr(guardSize, header.code))});
    std::memcpy(variant.guard.data(), rest.data(), guardSize);
    rest.remove_prefix(guardSize + header.code);
    for (const ptx::Fact &fact : variant.guard)
      if (fact.size - 1 >= sizeof fact.value || size_t{fact.offset} + fact.size > launchSize)
        return {};
  }
  return variants;
}

void VariantStore::add(const VariantCode &latest, size_t launchSize) const {
  std::vector<VariantCode> variants = read(launchSize);
  std::erase_if(variants, [&](const VariantCode &each) { return each.guard == latest.guard; });
  variants.push_back(latest);
  std::string bytes;
  for (const auto &[guard, groupsPerBlock, code] :
       std::span(variants).last(std::min(variants.size(), MostKept))) {
    const Header header[] = {{uint32_t(guard.size()), groupsPerBlock, uint32_t(code.size())}};
    append<Header>(bytes, header);
    append<ptx::Fact>(bytes, guard);
    bytes += code;
  }
  entry.write(key(), bytes);
  if (const CacheEntry mark(moduleIdentity); mark.read(moduleIdentity).empty())
    mark.write(moduleIdentity, "+");
}

} // namespace dpcxx::runtime::cuda
