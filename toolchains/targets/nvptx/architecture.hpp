#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>

namespace dpcxx::nvptx {

/// 90 for "sm_90" and "sm_90a"; empty if the text has another form.
inline std::optional<unsigned> computeCapabilityOf(llvm::StringRef architecture) {
  unsigned capability = 0;
  if (!architecture.consume_front("sm_") || architecture.consumeInteger(10, capability))
    return std::nullopt;
  if (!architecture.empty() && architecture != "a" && architecture != "f")
    return std::nullopt;
  return capability;
}

} // namespace dpcxx::nvptx
