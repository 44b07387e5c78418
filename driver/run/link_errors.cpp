#include "driver/run/link_errors.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace dpcxx {

/// Whether a linker misses a function of SYCL's without the ABI tag that all of our runtime's have.
static bool lacksOldRuntime(llvm::StringRef errors) {
  const llvm::Regex missing("undefined (symbol: |reference to `)(sycl|dpcxx)::");
  return llvm::any_of(llvm::split(errors, '\n'), [&](llvm::StringRef line) {
    return missing.match(line) && !line.contains("[abi:v2]");
  });
}

const char *causeOfLinkErrors(const Node &node, llvm::StringRef errors) {
  if (node.command.runs != Command::Runs::Program)
    return nullptr;
  if (node.owner.side == Side::Plain && errors.contains("undefined") && errors.contains("sycl::"))
    return "a link of SYCL code needs -fsycl";
  return lacksOldRuntime(errors) ? "an object that dpcxx 0.1 or DPC++ compiled calls another SYCL "
                                   "runtime; recompile it with this dpcxx"
                                 : nullptr;
}

} // namespace dpcxx
