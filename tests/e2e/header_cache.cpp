// The header cache serves real files, is shared where that is safe, and changes no result.
#include "tests/support/workspace.hpp"

#include <filesystem>
#include <string>

using namespace dpcxx::test;

namespace {

/// Filling the cache is the costly part, so the test cases share one.
const Workspace &shared() {
  static const Workspace workspace;
  return workspace;
}

Result compile(const Arguments &rest, const std::string &mode = "headers") {
  Arguments command = {"dpcxx", "-fsycl", "-fsycl-targets=native_cpu"};
  command.insert(command.end(), rest.begin(), rest.end());
  return shared().run(command,
                      {{"DPCXX_CACHE", mode}, {"DPCXX_CACHE_DIR", shared().path("cache")}});
}

/// Checks a source in the host pass alone, and returns all that -v says.
Result check(const std::string &source, Arguments flags = {}) {
  shared().write("check.cpp", source);
  flags.insert(flags.end(), {"-fsycl-host-only", "-fsyntax-only", "-v", "check.cpp"});
  return compile(flags);
}

const std::string Include = "#include <sycl/sycl.hpp>\n";
const std::string Used = "header cache used", Filled = "header cache filled and used";

} // namespace

TEST_CASE("a real file gives the same object, warnings and depfile with the cache as without") {
  shared().write("include/project.hpp", R"(#pragma once
#include <stdio.h>
#include <map>
#include <vector>
#define BLOCK 4
using namespace std;
inline size_t count(const vector<int> &values) { return values.size() * BLOCK; }
#include <CL/sycl.hpp>
)");
  shared().write("a.cpp", R"(#include "project.hpp"
int main() {
  int unused;
  std::map<int, std::string> names = {{1, "sum "}};
  std::vector<int> values(3, SCALE);
  int sum = 0;
  {
    sycl::queue q;
    sycl::buffer input(values);
    sycl::buffer<int> output(&sum, 1);
    q.submit([&](sycl::handler &h) {
      sycl::accessor in(input, h, sycl::read_only);
      h.parallel_for(3, sycl::reduction(output, h, sycl::plus<>()),
                     [=](sycl::id<1> i, auto &total) { total += std::max(in[i], 1); });
    });
  }
  std::cout << names[1] << sum + count(values);
})");
  const Arguments flags = {"-Iinclude", "-DSCALE=2", "-Wall", "-MD", "-c", "a.cpp"};
  const Result plain = compile(flags, "off");
  REQUIRE_MESSAGE(plain.status == 0, plain.err);
  CHECK_CONTAINS(plain.err, "unused variable 'unused'");
  const std::string object = shared().read("a.o"), depfile = shared().read("a.d");
  for (const char *state : {"cold", "warm"}) {
    CAPTURE(state);
    CHECK(compile(flags).err == plain.err);
    CHECK(bool(shared().read("a.o") == object));
    CHECK(shared().read("a.d") == depfile);
  }
  const std::string verbose = compile({"-Iinclude", "-DSCALE=2", "-v", "a.cpp", "-o", "a"}).err;
  CHECK_CONTAINS(verbose, Used);
  CHECK_LACKS(verbose, "not used");
  CHECK(shared().succeed({"./a"}, OnCpu).out == "sum 18");
}

TEST_CASE("projects share an entry unless a macro or folder reaches the headers") {
  REQUIRE(check(Include, {"-DFIRST=1"}).status == 0);
  shared().write("other/unrelated.h", "");
  const Result other = check("#ifdef FIRST\n#error\n#endif\n" + Include + "static_assert(SECOND);",
                             {"-DSECOND=1", "-Iother", "-isystem", "other", "-Wextra", "-g"});
  CHECK(other.status == 0);
  CHECK_CONTAINS(other.err, Used);

  const Result reaching = check(Include + "void f() { assert(no_such_name); }", {"-DNDEBUG"});
  CHECK(reaching.status == 0);
  CHECK_CONTAINS(reaching.err, Filled);

  shared().write("shadow/cfloat", "#include_next <cfloat>\n#define SHADOWED 1\n");
  const Result shadowed = check(Include + "static_assert(SHADOWED);", {"-Ishadow"});
  CHECK(shadowed.status == 0);
  CHECK_CONTAINS(shadowed.err, "not used: 'shadow/cfloat' hides <cfloat>");
}

TEST_CASE("code before the include neither changes the cached headers nor sees them") {
  const struct {
    std::string source, reason;
    bool compiles;
  } cases[] = {
      {"#define NDEBUG\n" + Include + "void f() { assert(no_such_name); }",
       "the macro 'NDEBUG' is set before the headers", true},
      {"#ifdef M_PI\n#error\n#endif\n" + Include, "the macro 'M_PI' is used before", true},
      {"#include <stdlib.h>\nstd::vector<int> *early;\n" + Include, "'std::vector' is used before",
       false},
      {"#include <cstddef>\nnamespace std { int sqrt(char *); }\nusing std::sqrt;\n" + Include,
       "is used before the header that declares it", true},
      {"#pragma GCC visibility push(default)\n" + Include, "a 'visibility' pragma", true},
      {"#include <vector>\n", "the file does not include", true}};
  for (const auto &[source, reason, compiles] : cases) {
    CAPTURE(source);
    const Result result = check(source);
    CHECK_CONTAINS(result.err, reason);
    CHECK((result.status == 0) == compiles);
  }
}

TEST_CASE("a damaged, outdated or unwritable cache does not fail a build") {
  REQUIRE(check(Include).status == 0);
  for (const auto &file : std::filesystem::directory_iterator(shared().path("cache/headers")))
    if (file.path().extension() == ".pch") {
      const std::string name = "cache/headers/" + file.path().filename().string();
      std::string bytes = shared().read(name);
      bytes[bytes.size() / 2] ^= 1;
      shared().write(name, bytes);
    }
  // Of the builds that find the damage together, one mends it and the others wait.
  const std::string together =
      shared()
          .succeed({"sh", "-c",
                    "for i in 1 2 3; do \"$0\" -fsycl -fsycl-host-only -fsyntax-only -v check.cpp "
                    "2>log$i & done; wait; cat log1 log2 log3",
                    buildPath("bin/dpcxx")},
                   {{"DPCXX_CACHE", "headers"}, {"DPCXX_CACHE_DIR", shared().path("cache")}})
          .out;
  CHECK_MESSAGE(occurrences(together, Filled) == 1, together);
  CHECK(occurrences(together, Used) == 2);

  // A header of the toolchain changes, as in an upgrade.
  for (const std::string version : {"1", "22"}) {
    shared().write("system/sycl/sycl.hpp",
                   "#pragma once\nconstexpr int Version = " + version + ";");
    shared().write("check.cpp", Include + "static_assert(Version == " + version + ");");
    const Result result = shared().run({"dpcxx", "--step", "compile", "--side=host", "--emit=none",
                                        "--verbose", "--cache-dir=cache", "--", "-internal-isystem",
                                        shared().path("system"), "check.cpp"});
    CHECK(result.status == 0);
    CHECK_CONTAINS(result.err, Filled);
  }

  shared().write("file", "");
  shared().write("check.cpp", Include);
  const Result unwritable =
      shared().run({"dpcxx", "-fsycl", "-fsycl-host-only", "-fsyntax-only", "check.cpp"},
                   {{"DPCXX_CACHE", "headers"}, {"DPCXX_CACHE_DIR", shared().path("file/cache")}});
  CHECK(unwritable.status == 0);
}

TEST_CASE("checkouts that map their own folder share an entry") {
  check(Include, {"-ffile-prefix-map=/one/checkout=."});
  CHECK_CONTAINS(check(Include, {"-ffile-prefix-map=/another=."}).err, Used);
}
