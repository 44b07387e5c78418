// A build that fails says why, and leaves no output, temporary file or process behind.
#include "tests/support/programs.hpp"
#include "tests/support/workspace.hpp"

#include <csignal>
#include <set>
#include <sstream>

using namespace dpcxx::test;
namespace fs = std::filesystem;

namespace {

/// Sends a signal to the driver alone once its log holds a mark. Every process of the build
/// inherits a lock, which is therefore free once all have ended.
constexpr const char *InterruptScript = R"sh(
set -m
ulimit -c 0
signal=$1 mark=$2
shift 2
: >log
(exec 9>alive; flock 9; exec "$@" 2>>log) & driver=$!
until grep -qF -- "$mark" log; do kill -0 $driver || exec cat log; sleep 0.02; done
kill "-$signal" $driver
wait $driver
echo "status $?"
flock -w 200 alive echo "all ended"
)sh";

const std::string &kernelObject() {
  static const Workspace workspace;
  static const std::string object = [] {
    workspace.write("k.cpp", "#include <sycl/sycl.hpp>\n" + kernelFunction("kernel", "1"));
    workspace.succeed({"dpcxx", "-fsycl", allTargets(), "-O2", "-c", "k.cpp"});
    return workspace.path("k.o");
  }();
  return object;
}

/// A build that has an earlier output, and a temporary folder of its own.
struct Rebuild : Workspace {
  Rebuild() {
    write("a.cpp", "SYCL_EXTERNAL int one() { return 1; }\nint main() {}\n");
    write("app", "earlier");
    fs::create_directory(path("tmp"));
  }

  void checkUntouched() const {
    CHECK(read("app") == "earlier");
    CHECK(fs::is_empty(path("tmp")));
    for (const auto &entry : fs::recursive_directory_iterator(path()))
      CHECK_FALSE(entry.path().filename().string().starts_with('.'));
  }

  /// What a build prints that must fail and leave no trace.
  std::string failure(const Arguments &more) const {
    const Result result = fail(build + more, environment);
    checkUntouched();
    return result.err;
  }

  std::string interrupt(const std::string &signal, const std::string &mark,
                        const Arguments &more) const {
    return succeed(Arguments{"bash", "-c", InterruptScript, "bash", signal, mark} + build + more,
                   environment)
        .out;
  }

  /// A toolkit whose ptxas does what `script` says, unless it is only asked a question.
  Arguments withPtxas(const std::string &script) const {
    install("cuda/bin/ptxas", "case $1 in --help | --version) exit ;; esac\n"
                              "for word; do case $word in --output-file=*) out=${word#*=} ;; esac; "
                              "done\n" +
                                  script);
    install("cuda/bin/fatbinary", "exit 0");
    // Any module serves as a libdevice that no kernel calls.
    write("empty.ll", "target triple = \"nvptx64-nvidia-cuda\"\n");
    fs::create_directories(path("cuda/nvvm/libdevice"));
    succeed({"llvm-as-22", "empty.ll", "-o", "cuda/nvvm/libdevice/libdevice.10.bc"});
    return {"--offload-arch=sm_90", "--cuda-path=" + path("cuda")};
  }

  const Arguments build = {buildPath("bin/dpcxx"), "-fsycl", "a.cpp", "-o", "app"};
  const Arguments ownLinker = {"--ld-path=" + path("ld")};
  Environment environment = {{"TMPDIR", path("tmp")}, {"DPCXX_CACHE", "headers"}};
};

std::string endedBy(int signal) {
  return "status " + std::to_string(128 + signal) + "\nall ended\n";
}

/// Runs the command that a crash's message offers.
Result reproduce(const Workspace &workspace, const std::string &errors) {
  const size_t start = errors.find(" \"" + buildPath("bin/dpcxx"));
  REQUIRE_MESSAGE(start != std::string::npos, errors);
  return workspace.run({"sh", "-c", errors.substr(start, errors.find('\n', start) - start)});
}

} // namespace

TEST_CASE_FIXTURE(Rebuild, "a good build leaves only its output, and its temporaries are private") {
  install("ld", "stat -c '%a %n' tmp/* >>folders; exec ld \"$@\"");
  succeed(build + ownLinker, environment);
  succeed(build + ownLinker, environment);
  succeed({"./app"});
  CHECK(fs::is_empty(path("tmp")));
  std::string firstMode, first, secondMode, second;
  std::istringstream(read("folders")) >> firstMode >> first >> secondMode >> second;
  CHECK(firstMode == "700");
  CHECK(secondMode == "700");
  CHECK(first != second);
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

TEST_CASE_FIXTURE(Rebuild, "missing inputs, and outputs that cannot be written") {
  CHECK(failure({"b.cpp"}) == "dpcxx: error: no such file or directory: 'b.cpp'\n");
  CHECK_CONTAINS(failure({"-lnothing"}), "nothing");
  CHECK_CONTAINS(failure({"-lnothing", "-fuse-ld=bfd", "-Wl,--dependency-file=rule"}), "nothing");
  CHECK_CONTAINS(failure({"-o", "nowhere/app"}), "there is no folder 'nowhere'");
  CHECK_CONTAINS(failure({"-o", "tmp"}), "cannot write 'tmp': it is a folder");
  CHECK_CONTAINS(failure({"-MD", "-MF", "./app"}), "both the output and the dependency file");
  fs::create_directory(path("locked"));
  fs::permissions(path("locked"), fs::perms::owner_read | fs::perms::owner_exec);
  environment = withFullDisk(path("elsewhere"), environment);
  CHECK_CONTAINS(failure({"-MD", "-MF", "locked/rule"}), "'locked/rule': Permission denied");
  environment["TMPDIR"] = path("missing");
  CHECK_CONTAINS(failure({}), "set TMPDIR");
}

TEST_CASE_FIXTURE(Rebuild, "no output overwrites an input, under any of its names") {
  write("forced.hpp", "// forced");
  write("flags.rsp", "-O1");
  fs::create_symlink("a.cpp", path("symbolic"));
  fs::create_hard_link(path("a.cpp"), path("hard"));
  const std::string source = read("a.cpp");
  for (const Arguments &flags : {Arguments{"-o", "./a.cpp"},
                                 {"-o", "symbolic"},
                                 {"-o", "hard"},
                                 {"-MD", "-MF", "a.cpp"},
                                 {"-fno-sycl", "-MD", "-MF", "a.cpp"},
                                 {"-ftime-trace=a.cpp"},
                                 {"-Wl,--dependency-file=a.cpp"},
                                 {"-include", "forced.hpp", "-o", "forced.hpp"},
                                 {"@flags.rsp", "-o", "flags.rsp"}})
    CHECK_CONTAINS(failure(flags), "' would overwrite an input\n");
  CHECK(read("a.cpp") + read("forced.hpp") + read("flags.rsp") == source + "// forced-O1");
}

TEST_CASE_FIXTURE(Rebuild, "a full disk replaces none of the outputs") {
  CHECK_CONTAINS(failure({"-o", "/dev/full"}), "No space left on device");
  write("full/earlier", "earlier");
  const std::string earlier = path("full/earlier");
  environment = withFullDisk(path("full"), environment);
  for (const Arguments &flags : {Arguments{"-o", earlier},
                                 {"-c", "-o", earlier},
                                 {"-c", "-MD", "-MF", earlier},
                                 {"-Wl,--dependency-file=" + earlier},
                                 {"-ftime-trace=" + earlier}}) {
    CHECK_CONTAINS(failure(flags), "cannot write '" + earlier + "': No space left on device");
    CHECK(read("full/earlier") == "earlier");
  }
  environment = withFullDisk(path("tmp"), environment);
  CHECK_CONTAINS(failure({}), "has only 0 KiB free; set TMPDIR");
}

TEST_CASE_FIXTURE(Rebuild, "a limit on the size of files is an error") {
  const Result result = fail(Arguments{"sh", "-c", "ulimit -f 1; exec \"$@\"", "sh"} + build +
                                 Arguments{"-fno-sycl", "-DSYCL_EXTERNAL="},
                             environment);
  CHECK_CONTAINS(result.err, "File ");
  checkUntouched();
}

TEST_CASE_FIXTURE(Rebuild, "a closed pipe is an error, and closed streams damage nothing") {
  write("a.cpp", "#include <map>\nint main() { int unused; }\n");
  const Result result =
      succeed({"bash", "-c", "\"$0\" -fsycl -E a.cpp | true; echo ${PIPESTATUS[0]}",
               buildPath("bin/dpcxx")},
              environment);
  CHECK(result.out == "1\n");
  CHECK_CONTAINS(result.err, "cannot write to standard output: Broken pipe");
  checkUntouched();

  write("a.cpp", "SYCL_EXTERNAL void f() { int unused; }\nint main() {}\n");
  succeed(Arguments{"sh", "-c", "exec \"$@\" -Wall -v <&- >&- 2>&-", "sh"} + build, environment);
  succeed({"./app"});
}

TEST_CASE_FIXTURE(Rebuild, "a linker that is missing, crashes or prints megabytes") {
  CHECK_CONTAINS(failure(ownLinker), "invalid linker name");
  install("ld", "echo partial >\"$2\"; kill -SEGV $$");
  CHECK_CONTAINS(failure(ownLinker), "ld' crashed (Segmentation fault)");
  install("ld", "kill -XCPU $$");
  CHECK_CONTAINS(failure(ownLinker), "ld' reached the limit on processor time");
  install("ld", "kill -KILL $$");
  CHECK_CONTAINS(failure(ownLinker), "ld' was killed, perhaps for lack of memory");
  install("ld", "{ echo first; yes noise | head -c 20000000; printf last; } >&2; exit 3");
  const std::string noise = failure(ownLinker);
  CHECK(noise.size() < 2'000'000);
  CHECK(noise.starts_with("first\n"));
  CHECK(contains(noise, "last\ndpcxx: error: '" + path("ld") + "' exited with status 3"));

  install("ld", "yes | head -c 5000000; yes | head -c 3000000 >&2; exec ld \"$@\"");
  const Result talkative = succeed(build + ownLinker, environment);
  CHECK(talkative.out.size() == 5'000'000);
  CHECK(talkative.err.size() == 3'000'000);
  succeed({"./app"});
}

TEST_CASE_FIXTURE(Rebuild, "a build does not wait for a daemon that its linker leaves") {
  // The daemon ends when it is told to, after the build.
  succeed({"mkfifo", "stop"});
  install("ld", "cat stop & exec ld \"$@\"");
  succeed(build + ownLinker, environment);
  write("stop", "");
  succeed({"./app"});
}

TEST_CASE_FIXTURE(Rebuild, "a ptxas that is missing, crashes, prints megabytes or writes nothing") {
  write("k.cpp", "#include <sycl/sycl.hpp>\n" + kernelFunction("kernel", "1"));
  succeed(Arguments{"dpcxx", "-fsycl", "-O2", "-c", "k.cpp"} + withPtxas(""));
  const auto failureOf = [&](const std::string &script) {
    return failure(withPtxas(script) + Arguments{"k.o"});
  };
  CHECK_CONTAINS(failureOf("echo partial >\"$out\"; kill -ABRT $$"), "ptxas' crashed (Aborted)");
  CHECK_CONTAINS(failureOf("exit 0"), "ptxas' wrote no result");
  CHECK_CONTAINS(failureOf("echo code >\"$out\""), "fatbinary' wrote no result");
  const std::string noise = failureOf("{ yes noise | head -c 20000000; echo why; } >&2; exit 255");
  CHECK(noise.size() < 2'000'000);
  CHECK(contains(noise,
                 "why\ndpcxx: error: '" + path("cuda/bin/ptxas") + "' exited with status 255"));

  const Arguments flags = withPtxas("") + Arguments{"k.o"};
  write("cuda/bin/ptxas", "#!/no/such/interpreter\n");
  CHECK_CONTAINS(failure(flags), "cannot run '" + path("cuda/bin/ptxas") + "'");
  fs::remove(path("cuda/bin/ptxas"));
  CHECK_CONTAINS(failure(flags), "cuda lacks bin/ptxas");
}

TEST_CASE_FIXTURE(Rebuild, "a crash inside Clang names the node and the command that repeats it") {
  for (const std::string kind : {"crash", "llvm_fatal_error"}) {
    write("a.cpp", "#ifdef __SPIR__\n#pragma clang __debug " + kind + "\n#endif\n");
    const std::string errors = failure({});
    CHECK_CONTAINS(errors, "the step 'compiler a.cpp (spir64)' ");
    CHECK(reproduce(*this, errors).status != 0);
  }
}

TEST_CASE_FIXTURE(Rebuild,
                  "a step that runs from a shell refuses unknown options and reports a crash") {
  CHECK_CONTAINS(fail({"dpcxx", "--step", "llc", "a.bc", "--output=a.o", "--bogus=3"}).err,
                 "cannot run 'llc': unknown argument '--bogus=3'");
  CHECK_CONTAINS(fail({"dpcxx", "inspect", "app", "--jsno"}).err, "unknown argument '--jsno'");
  write("a.cpp", "#pragma clang __debug crash\n");
  CHECK_CONTAINS(fail({"dpcxx", "--step", "compile", "--side=host", "--", "a.cpp"}).err,
                 "the step 'compile' crashed");
}

TEST_CASE_FIXTURE(Rebuild, "a step that runs out of processor time says so") {
  write("a.cpp", "constexpr int spin() { for (long i = 0; i >= 0; ++i) {} return 1; "
                 "}\nstatic_assert(spin());\n");
  const Arguments limited = {"sh", "-c", "ulimit -t 1; exec \"$@\"", "sh"};
  CHECK_CONTAINS(fail(limited + build + Arguments{"-fno-sycl", "-fconstexpr-steps=2147483647"}).err,
                 "reached the limit on processor time");
}

TEST_CASE_FIXTURE(Rebuild, "a crash while an image is built can be repeated from saved files") {
  install("tools/bin/llvm-spirv-22", "kill -SEGV $PPID");
  environment["DPCXX_TOOLS_DIR"] = path("tools");
  const std::string errors = failure({kernelObject(), "-fsycl-targets=spir64", "-save-temps",
                                      "-fno-sycl-use-spirv-backend-for-spirv-gen"});
  CHECK_CONTAINS(errors, "the step 'llvm-spirv (spir64)' crashed (Segmentation fault)");
  CHECK_CONTAINS(reproduce(*this, errors).err, "crashed (Segmentation fault)");
}

TEST_CASE_FIXTURE(Rebuild, "a signal in any phase ends the build and all its processes") {
  const Arguments flags = Arguments{kernelObject(), allTargets(), "-v", "-j1"} + ownLinker;
  std::set<std::string> marks = {"linking"};
  std::istringstream commands(succeed(build + flags + Arguments{"-###", "--ld-path=/bin/sh"}).err);
  for (std::string line; std::getline(commands, line);)
    if (const size_t at = line.rfind("\"--step\" \""); at != std::string::npos)
      marks.insert(line.substr(at, line.find('"', at + 10) + 1 - at));
  marks.erase(R"("--step" "foreach")");
  CHECK(marks.size() >= 10);

  // The linker is a script with a child, and keeps the build from ending by itself.
  install(
      "ld",
      "[ -e /dev/fd/9 ] || exit; echo partial >\"$2\"; (echo linking >>log; exec sleep 300); exit");
  const std::pair<const char *, int> signals[] = {
      {"TERM", SIGTERM}, {"INT", SIGINT}, {"QUIT", SIGQUIT}};
  size_t turn = 0;
  for (const std::string &mark : marks) {
    CAPTURE(mark);
    const auto &[name, number] = signals[turn++ % std::size(signals)];
    CHECK(interrupt(name, mark, flags) == endedBy(number));
    CHECK_CONTAINS(read("log"), "dpcxx: interrupted\n");
    checkUntouched();
  }
}

TEST_CASE_FIXTURE(Rebuild, "a signal ends a build that waits to write to a pipe") {
  write("a.cpp", "#include <map>\n");
  succeed({"mkfifo", "pipe", "stop"});
  const Arguments script = {"sh", "-c", R"(
    { head -c 1 >/dev/null; echo blocked >>log; cat stop; } <pipe 9>&- &
    exec "$0" -fsycl -E a.cpp >pipe)",
                            buildPath("bin/dpcxx")};
  CHECK(succeed(Arguments{"bash", "-c", InterruptScript, "bash", "TERM", "blocked"} + script,
                environment)
            .out == endedBy(SIGTERM));
  write("stop", "");
  checkUntouched();
}

TEST_CASE_FIXTURE(Rebuild,
                  "after kill -9 no worker or linker lives on, and the next build is right") {
  // The front ends wait for ever on a header that is a pipe.
  succeed({"mkfifo", "endless.hpp", "stop"});
  succeed(
      {"sh", "-c", "(exec 3>endless.hpp; echo reading >>log; exec cat stop) >/dev/null 2>&1 &"});
  CHECK(interrupt("KILL", "reading", {"-include", "endless.hpp"}) == endedBy(SIGKILL));
  write("stop", "");
  checkUntouched();
  install("ld", "echo partial >\"$2\"; echo linking >>log; exec sleep 300");
  CHECK(interrupt("KILL", "linking", ownLinker) == endedBy(SIGKILL));
  CHECK(read("app") == "earlier");
  succeed(build, environment);
  succeed({"./app"});
}
