#include "tests/support/programs.hpp"
#include "tests/support/workspace.hpp"

#include <set>

using namespace dpcxx::test;
using Names = std::set<std::string>;

namespace {
struct Traced : Workspace {
  Traced() { write("a.cpp", "SYCL_EXTERNAL int one() { return 1; }\n"); }

  Names traces() const {
    Names names;
    for (const auto &entry : std::filesystem::recursive_directory_iterator(path()))
      if (entry.path().extension() == ".json")
        names.insert(entry.path().lexically_relative(path()));
    return names;
  }

  /// The traces that a build writes, which are then removed.
  Names tracesOf(const Arguments &arguments) const {
    succeed(Arguments{"dpcxx", "-fsycl"} + arguments);
    Names names = traces();
    for (const std::string &name : names)
      std::filesystem::remove(path(name));
    return names;
  }
};
} // namespace

TEST_CASE_FIXTURE(Traced, "one trace has every pass in a lane of its own, with Clang's events") {
  write("a.cpp", programPrinting("42", R"(
#ifdef __SYCL_DEVICE_ONLY__
template <int N> struct OnlyOnDevices {};
OnlyOnDevices<7> instance;
#endif
)"));
  write("o/keep", "");
  succeed({"dpcxx", "-fsycl", "-ftime-trace", "-ftime-trace-granularity=0", "-c", "a.cpp", "-o",
           "o/a.o"});
  CHECK(traces() == Names{"o/a.json"});
  const std::string trace = read("o/a.json");
  for (const std::string lane : {"host", "spir64", "native_cpu"}) {
    CHECK(contains(trace, "\"args\":{\"name\":\"" + lane + "\"}"));
    CHECK(contains(trace, "compiler a.cpp (" + lane + ")"));
  }
  CHECK(occurrences(trace, "\"detail\":\"OnlyOnDevices<7>\"") == 1);

  const Result link = succeed({"dpcxx", "-fsycl", "-ftime-trace", "-ftime-report",
                               "-ftime-trace-granularity=0", "o/a.o", "-o", "o/app"},
                              {{"DPCXX_CACHE", "off"}});
  for (const char *node : {"sycl-post-link (spir64)", "llvm-spirv (spir64)", "backend (native_cpu)",
                           "linker (host)"}) {
    CHECK(contains(read("o/app.json"), node));
    CHECK_CONTAINS(link.err, node);
  }
  CHECK(contains(read("o/app.json"), "InstCombinePass"));
  CHECK_CONTAINS(link.err, "on the critical path");
  CHECK(succeed({"o/app"}).out == "42");
}

TEST_CASE_FIXTURE(Traced, "traces are named as Clang and DPC++ name them") {
  write("t/keep", "");
  write("b.cpp", "int main() {}\n");
  CHECK(tracesOf({"-ftime-trace=x.json", "-c", "a.cpp"}) == Names{"x.json"});
  CHECK(tracesOf({"-ftime-trace=t", "-c", "a.cpp", "-o", "b.o"}) == Names{"t/b.json"});
  CHECK(tracesOf({"-ftime-trace=t", "-c", "a.cpp", "b.cpp"}) == Names{"t/a.json", "t/b.json"});
  CHECK(tracesOf({"-ftime-trace", "-c", "a.cpp", "-dumpdir", "t/"}) == Names{"t/a.json"});
  CHECK(tracesOf({"-ftime-trace", "a.cpp", "b.cpp", "-o", "t/app"}) == Names{"t/app.json"});
  CHECK(
      tracesOf({"-ftime-trace-per-pass", "-fsycl-targets=spir64", "-c", "a.cpp", "-o", "t/a.o"}) ==
      Names{"t/a-host-x86_64-pc-linux-gnu.json", "t/a-sycl-spir64-unknown-unknown.json"});
}

TEST_CASE_FIXTURE(Traced, "files of one name keep their own traces, and a failed build has one") {
  write("d1/a.cpp", "");
  write("d2/a.cpp", "not C++");
  for (int repeat = 0; repeat < 2; ++repeat) {
    succeed({"dpcxx", "-fsycl", "-ftime-trace=t/", "-c", "d1/a.cpp", "-o", "d1/a.o"});
    fail({"dpcxx", "-fsycl", "-ftime-trace=t/", "-c", "d2/a.cpp", "-o", "d2/a.o"});
  }
  CHECK(traces() == Names{"t/a.json", "t/d2-a.json"});
  CHECK(contains(read("t/d2-a.json"), "compiler d2/a.cpp (spir64)"));
}
