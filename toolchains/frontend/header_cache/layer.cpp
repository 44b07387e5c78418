// An entry holds the precompiled header, the manifest, and the former's size.
#include "toolchains/frontend/header_cache/layer.hpp"

#include "support/message.hpp"

#include <llvm/Support/Endian.h>

namespace dpcxx::frontend {

namespace endian = llvm::support::endian;

std::string Layer::encode(llvm::StringRef precompiled, const Manifest &manifest) {
  std::string size(sizeof(uint64_t), '\0');
  endian::write64le(size.data(), precompiled.size());
  return (precompiled + toBytes(manifest) + size).str();
}

std::optional<Layer> Layer::decode(DiskStore::Entry entry) {
  if (entry.bytes.size() < sizeof(uint64_t))
    return std::nullopt;
  const llvm::StringRef bytes = entry.bytes.drop_back(sizeof(uint64_t));
  Layer layer{.entry = std::move(entry),
              .precompiled = bytes.take_front(endian::read64le(bytes.end()))};
  if (!fromBytes(bytes.drop_front(layer.precompiled.size()), layer.manifest))
    return std::nullopt;
  return layer;
}

} // namespace dpcxx::frontend
