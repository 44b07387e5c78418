// What lies beyond a limit of docs/options.md is refused, under a cap on memory and CPU time.
#include "tests/support/workspace.hpp"

#include <cstdint>

using namespace dpcxx::test;

namespace {

struct Capped : Workspace {
  Capped() { write("a.cpp", ""); }

  Result runCapped(const Arguments &arguments) const {
    // A sanitizer reserves terabytes, and takes several times as long.
    const bool isSanitized = contains(read(buildPath("bin/dpcxx")), "san_init");
    return run(Arguments{"sh", "-c",
                         std::string(isSanitized ? "" : "ulimit -v 1500000; ulimit -t 20; ") +
                             "exec \"$@\"",
                         "sh", buildPath("bin/dpcxx"), "-fsycl"} +
               arguments);
  }

  std::string refusal(const Arguments &arguments) const {
    const Result result = runCapped(arguments);
    CHECK_MESSAGE(result.status == 1, result.err);
    return result.err;
  }

  /// An object whose device code is `records`.
  std::string refusalOfPackage(const std::string &records) const {
    write("records", records);
    succeed({"dpcxx", "-c", "a.cpp"});
    succeed({"objcopy", "--add-section", ".llvm.offloading=records", "a.o"});
    return refusal({"a.o"});
  }
};

std::string repeated(const std::string &text, size_t count) {
  std::string all;
  while (count-- > 0)
    all += text;
  return all;
}

std::string wordsOf(const std::vector<uint64_t> &words) {
  return {reinterpret_cast<const char *>(words.data()), words.size() * sizeof(uint64_t)};
}

/// An OffloadBinary record of kind SYCL, in which every string is the same `text`.
std::string recordWithStrings(uint64_t count, const std::string &text) {
  constexpr uint64_t Header = 32, Entry = 40, Table = Header + Entry;
  const uint64_t strings = Table + count * 16;
  return wordsOf(
             {0x1'AD10FF10, strings + text.size(), Header, Entry, 0x8'0002, Table, count, 0, 0}) +
         repeated(wordsOf({strings, strings}), count) + text;
}

} // namespace

TEST_CASE_FIXTURE(Capped, "response files nest, but not in a cycle") {
  for (int level = 0; level < 64; ++level)
    write(std::to_string(level), "@" + std::to_string(level + 1));
  write("64", "-fsyntax-only a.cpp");
  CHECK(runCapped({"@0"}).status == 0);
  write("one", "@other @other");
  write("other", "@./one");
  CHECK_CONTAINS(refusal({"@one"}), "recursive expansion");
  CHECK_CONTAINS(refusal({"a.cpp", "-Wl,@one"}), "recursive expansion");
}

TEST_CASE_FIXTURE(Capped, "response files do not expand without bound") {
  for (int level = 0; level < 40; ++level)
    write(std::to_string(level), repeated("@" + std::to_string(level + 1) + " ", 2));
  write("40", "");
  CHECK_CONTAINS(refusal({"@0"}), "limit of 64 MiB");
  write("40", repeated("-w ", 300'000));
  CHECK_CONTAINS(refusal({"@0"}), "limit of 64 MiB");
  CHECK_CONTAINS(refusal({"@/dev/zero"}), "limit of 64 MiB");
}

TEST_CASE_FIXTURE(Capped, "a command far longer than the system allows still builds") {
  write("a.cpp", "static_assert(sizeof(TEXT) == 200001);\nint main() {}\n");
  write("long.rsp", "'-DTEXT=\"" + std::string(200'000, 'x') + "\"' " +
                        repeated("-Wl,--defsym=" + std::string(1000, 's') + "=0 ", 3000));
  const Result result = runCapped({"a.cpp", "@long.rsp"});
  CHECK_MESSAGE(result.status == 0, result.err);
}

TEST_CASE_FIXTURE(Capped, "an object with too many records or strings") {
  CHECK_CONTAINS(refusalOfPackage(repeated(recordWithStrings(0, ""), 1'000'001)),
                 "'a.o': it holds more than the limit of 1000000 device images");
  CHECK_CONTAINS(refusalOfPackage(recordWithStrings(10'001, {"s\0", 2})), "limit of 10000 strings");
  CHECK_CONTAINS(refusalOfPackage(recordWithStrings(10'000, std::string(1 << 20, 's') + '\0')),
                 "limit of 256 MiB");
}
