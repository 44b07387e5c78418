#include "tests/support/programs.hpp"
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;
namespace fs = std::filesystem;

namespace {

/// A build that has an earlier output, and a temporary folder of its own.
struct Rebuild : Workspace {
  Rebuild() {
    write("a.cpp", "SYCL_EXTERNAL int one() { return 1; }\nint main() {}\n");
    write("app", "earlier");
    fs::create_directory(path("tmp"));
  }

  void install(const std::string &name, const std::string &script) const {
    write(name, "#!/bin/sh\n" + script + "\n");
    fs::permissions(path(name), fs::perms::owner_all);
  }

  void checkUntouched() const {
    CHECK(read("app") == "earlier");
    CHECK(fs::is_empty(path("tmp")));
    for (const auto &entry : fs::directory_iterator(path()))
      CHECK_FALSE(entry.path().filename().string().starts_with('.'));
  }

  /// What a build prints that must fail and leave no trace.
  std::string failure(const Arguments &more) const {
    Arguments command = {"dpcxx", "-fsycl", "a.cpp", "-o", "app"};
    command.insert(command.end(), more.begin(), more.end());
    const Result result = fail(command, environment);
    checkUntouched();
    return result.err;
  }

  /// Sends a signal to the driver alone once `started` exists, and says whether its children ended.
  Result interrupt(const std::string &signal, const std::string &flag) const {
    write("interrupt.sh", R"sh(
set -m
"$1" -fsycl a.cpp -o app "$3" & driver=$!
until [[ -e started ]]; do sleep 0.02; done
children=$(grep -ls "^PPid:.$driver\$" /proc/[0-9]*/status)
kill "-$2" $driver
wait $driver
echo "status $?"
for _ in $(seq 200); do
  grep -qsE '^State:.[RSD]' $children /dev/null || exec echo "${children:+children ended}"
  sleep 0.05
done
)sh");
    fs::remove(path("started"));
    return succeed({"bash", "interrupt.sh", buildPath("bin/dpcxx"), signal, flag}, environment);
  }

  Environment environment = {{"TMPDIR", path("tmp")}};
};

} // namespace

TEST_CASE_FIXTURE(Rebuild, "a good build leaves only its output") {
  succeed({"dpcxx", "-fsycl", "a.cpp", "-o", "app"}, environment);
  succeed({"./app"});
  CHECK(fs::is_empty(path("tmp")));
}

TEST_CASE_FIXTURE(Rebuild,
                  "a compile error is printed once, and a device's error names the target") {
  write("a.cpp", "int wrong = missing;\n#ifdef __SPIR__\n#error only here\n#endif\n");
  const std::string errors = failure({"-j1"});
  CHECK(occurrences(errors, "error: use of undeclared identifier 'missing'") == 1);
  CHECK(occurrences(errors, "only when compiling for") == 1);
  CHECK_CONTAINS(errors, "only when compiling for spir64");
  CHECK(failure({"-j4"}) == errors);
}

TEST_CASE_FIXTURE(Rebuild, "bad inputs and outputs are refused") {
  CHECK(failure({"b.cpp"}) == "dpcxx: error: no such file or directory: 'b.cpp'\n");
  CHECK(failure({"-o", "./a.cpp"}) ==
        "dpcxx: error: the output './a.cpp' would overwrite an input\n");
  CHECK_CONTAINS(failure({"-o", "nowhere/app"}), "there is no folder 'nowhere'");
  CHECK_CONTAINS(failure({"-o", "/dev/full"}), "No space left on device");
  CHECK_CONTAINS(failure({"-lnothing"}), "nothing");
  environment["TMPDIR"] = path("missing");
  CHECK_CONTAINS(failure({}), "set TMPDIR");
}

TEST_CASE_FIXTURE(Rebuild, "a closed pipe is an error, not a crash") {
  write("a.cpp", "#include <map>\n");
  const Result result =
      succeed({"bash", "-c", "\"$0\" -fsycl -E a.cpp | true; echo ${PIPESTATUS[0]}",
               buildPath("bin/dpcxx")},
              environment);
  CHECK(result.out == "1\n");
  CHECK_CONTAINS(result.err, "Broken pipe");
  checkUntouched();
}

TEST_CASE_FIXTURE(Rebuild, "a linker that is missing, crashes or prints megabytes") {
  const Arguments own = {"--ld-path=" + path("ld")};
  CHECK_CONTAINS(failure(own), "invalid linker name");
  install("ld", "echo partial >\"$2\"; kill -SEGV $$");
  CHECK_CONTAINS(failure(own), "ld' crashed (Segmentation fault)");
  install("ld", "yes noise | head -c 20000000 >&2; exit 3");
  const std::string noise = failure(own);
  CHECK(noise.size() < 2'000'000);
  CHECK(contains(noise, "exited with status 3"));
}

TEST_CASE_FIXTURE(Rebuild, "a crash inside Clang names the node and the command that repeats it") {
  write("a.cpp", "#ifdef __SPIR__\n#pragma clang __debug crash\n#endif\n");
  const std::string errors = failure({});
  CHECK_CONTAINS(errors, "the step 'compiler a.cpp (spir64)' crashed");
  const size_t start = errors.find(" \"" + buildPath("bin/dpcxx"));
  CHECK(run({"sh", "-c", errors.substr(start, errors.find('\n', start) - start)}).status > 128);
}

TEST_CASE_FIXTURE(Rebuild, "a signal ends the build and all its processes") {
  install("ld", "echo partial >\"$2\"; touch started; exec sleep 100");
  const std::string slowLinker = "--ld-path=" + path("ld");
  CHECK(interrupt("INT", slowLinker).out == "status 130\nchildren ended\n");
  checkUntouched();
  CHECK(interrupt("TERM", slowLinker).out == "status 143\nchildren ended\n");
  checkUntouched();

  // The front ends wait for ever on a header that is a pipe.
  succeed({"mkfifo", "endless.hpp"});
  write("a.cpp", "#include \"endless.hpp\"\n");
  for (const auto &[name, status] : {std::pair{"INT", "130"}, {"KILL", "137"}}) {
    succeed({"sh", "-c", "(exec 3>endless.hpp; touch started; exec sleep 5) >/dev/null 2>&1 &"});
    CHECK(interrupt(name, "-j1").out == std::string("status ") + status + "\nchildren ended\n");
    checkUntouched();
    fs::remove(path("endless.hpp"));
    succeed({"mkfifo", "endless.hpp"});
  }
}
