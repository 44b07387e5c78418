// Entries of the header cache, the image cache and the cache of OpenCL programs.
#include "driver/run/cache.hpp"
#include "runtime/src/backends/opencl/program_cache.hpp"
#include "support/message.hpp"
#include "tests/fuzz/target.hpp"
#include "toolchains/frontend/header_cache/entry.hpp"

namespace dpcxx::test {

using frontend::HeaderEntry;

static void readAsHeaderEntry(llvm::StringRef bytes) {
  auto entry = HeaderEntry::decode(llvm::MemoryBuffer::getMemBufferCopy(bytes));
  if (!entry || !entry->validate())
    return;
  // The compiler follows these without looking.
  for (const frontend::Probe &probe : entry->manifest.probes)
    for (const uint32_t included : probe.includes)
      require(included < entry->manifest.probes.size());
}

/// Gives the bytes a right checksum, which the fuzzer could not find.
static void readAsManifest(std::string_view input) {
  if (frontend::Manifest manifest; frontend::fromBytes(input, manifest))
    readAsHeaderEntry(HeaderEntry::encode("precompiled", manifest));
}

static void readAsImageEntry(std::string_view input) {
  const Cache cache{.folder = scratchFolder()};
  std::filesystem::create_directory(cache.folder + "/images");
  putFile(cache.folder + "/images/key", input);
  if (const std::optional<std::string> image = cache.findImage("key"))
    require(input.ends_with("\n" + *image));
}

/// An entry begins with its key, so the input is tried in place of the whole and of the rest.
static void readAsProgramEntry(std::string_view input) {
  static const auto cache = [] {
    setenv("DPCXX_CACHE_DIR", scratchFolder().c_str(), 1);
    unsetenv("DPCXX_CACHE");
    const runtime::opencl::ProgramCache made(true, {"key"});
    made.write("binary");
    require(made.read() == "binary");
    return made;
  }();
  static const std::string path =
      std::filesystem::directory_iterator(scratchFolder() + "/programs")->path();
  static const std::string key = [] {
    const std::string entry = (*llvm::MemoryBuffer::getFile(path))->getBuffer().str();
    return entry.substr(0, entry.find("key") + 3);
  }();
  putFile(path, (input.size() % 2 == 0 ? key : "") + std::string(input));
  const std::string binary = cache.read();
  require(binary.empty() || (input.ends_with(binary) && binary.size() < input.size()));
}

void fuzz(std::string_view input) {
  readAsHeaderEntry(input);
  readAsManifest(input);
  readAsImageEntry(input);
  readAsProgramEntry(input);
}

} // namespace dpcxx::test
