// Entries of the header cache, the image cache and the cache of OpenCL programs.
#include "driver/run/cache.hpp"
#include "runtime/src/backends/opencl/program_cache.hpp"
#include "tests/fuzz/target.hpp"
#include "toolchains/frontend/header_cache/layer.hpp"

namespace dpcxx::test {

/// Goes past the store's checksum, which the fuzzer could not find.
static void readAsLayer(llvm::StringRef bytes) {
  if (const auto layer = frontend::Layer::decode({.bytes = bytes}))
    require(bytes.starts_with(layer->precompiled));
}

static void readAsImageEntry(std::string_view input) {
  const Cache cache{.folder = scratchFolder()};
  std::filesystem::create_directory(cache.folder + "/images");
  putFile(cache.folder + "/images/key", input);
  if (const std::optional<std::string> image = cache.findImage("key"))
    require(input.starts_with(*image) && image->size() < input.size());
}

/// An entry begins with its key, so the input is tried in place of the whole and of the rest.
static void readAsProgramEntry(std::string_view input) {
  static const auto cache = [] {
    setenv("DPCXX_CACHE_DIR", scratchFolder().c_str(), 1);
    unsetenv("DPCXX_CACHE");
    const runtime::opencl::ProgramCache made(true, {}, "", "end of key");
    made.write("binary");
    require(made.read() == "binary");
    return made;
  }();
  static const std::string path =
      std::filesystem::directory_iterator(scratchFolder() + "/programs")->path();
  static const std::string key = [] {
    const std::string entry = (*llvm::MemoryBuffer::getFile(path))->getBuffer().str();
    return entry.substr(0, entry.find("end of key") + 10);
  }();
  putFile(path, (input.size() % 2 == 0 ? key : "") + std::string(input));
  const std::string binary = cache.read();
  require(binary.empty() || (input.ends_with(binary) && binary.size() < input.size()));
}

void fuzz(std::string_view input) {
  readAsLayer(input);
  readAsImageEntry(input);
  readAsProgramEntry(input);
}

} // namespace dpcxx::test
