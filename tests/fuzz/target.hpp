// What the libFuzzer targets share. A target defines `fuzz`, and aborts if a property fails.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <source_location>
#include <string>
#include <string_view>

namespace dpcxx::test {

void fuzz(std::string_view input);

inline void require(bool holds, std::source_location where = std::source_location::current()) {
  if (holds)
    return;
  std::fprintf(stderr, "%s:%u: a property does not hold\n", where.file_name(), where.line());
  std::abort();
}

/// For readers that take a path. It is removed at exit.
inline const std::string &scratchFolder() {
  static const struct Folder {
    std::string path = std::filesystem::temp_directory_path() / "dpcxx-fuzz-XXXXXX";
    Folder() { require(mkdtemp(path.data())); }
    ~Folder() { std::filesystem::remove_all(path); }
  } folder;
  return folder.path;
}

/// Makes a new file, since file systems flush one that is truncated and written again.
inline void putFile(const std::string &path, std::string_view bytes) {
  std::remove(path.c_str());
  require(bool(std::ofstream(path, std::ios::binary) << bytes << std::flush));
}

} // namespace dpcxx::test

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is a single source file.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  dpcxx::test::fuzz({reinterpret_cast<const char *>(data), size});
  return 0;
}
