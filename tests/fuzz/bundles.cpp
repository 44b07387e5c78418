// The output of -E, and precompiled headers: one file with a part for each pass.
#include "tests/fuzz/target.hpp"
#include "toolchains/frontend/session/bundle.hpp"

namespace dpcxx::test {

void fuzz(std::string_view input) {
  const llvm::StringRef bytes = input;
  if (!frontend::isBundle(bytes))
    return;
  for (const char *pass : {"host", "spir64", "nvptx64-sm_90", ""}) {
    auto part = frontend::partOfBundle(bytes, pass, "input.ii");
    if (!part) {
      require(llvm::StringRef(llvm::toString(part.takeError())).contains("input.ii"));
      continue;
    }
    require(part->begin() >= bytes.begin() && part->end() <= bytes.end());
    // No pass may be given the text of the next.
    if (bytes.starts_with("#"))
      require(!part->starts_with("#pragma dpcxx pass ") &&
              !part->contains("\n#pragma dpcxx pass "));
  }
}

} // namespace dpcxx::test
