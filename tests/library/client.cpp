#include "tests/support/programs.hpp"
#include "tests/support/workspace.hpp"

#include <dpcxx/tools.hpp>

#include <algorithm>
#include <csignal>
#include <thread>

using namespace dpcxx::driver;
using namespace dpcxx::test;
using Status = RunResult::Status;

namespace {
struct Editor : Workspace {
  Plan plan(Arguments arguments, const std::string &text) const {
    arguments.insert(arguments.end(), {"-fsycl", "-c", "a.cpp"});
    return Plan::create(arguments, {{{"a.cpp", text}}, path()});
  }
};
} // namespace

TEST_CASE_FIXTURE(Editor, "an unsaved buffer gives diagnostics as values") {
  write("a.cpp", "// saved and fine\n");
  const RunResult result =
      plan({"-fsyntax-only"}, "int itemCount;\n#ifdef __SPIR__\nint other = itemCuont;\n#endif\n")
          .run();
  CHECK(result.status == Status::Failed);
  REQUIRE(result.diagnostics.size() == 1);
  const Diagnostic &error = result.diagnostics.front();
  CHECK(error.range.file == path("a.cpp"));
  CHECK(error.range.line == 3);
  CHECK(error.passes == Arguments{"spir64", "native_cpu"});
  REQUIRE(error.fixIts.size() == 1);
  CHECK(error.fixIts.front().replacement == "itemCount");
  CHECK(error.notes.front().range.line == 1);

  const Plan invalid = plan({"-fsycl-targets=none"}, "");
  CHECK_FALSE(invalid.isValid());
  CHECK_CONTAINS(invalid.run().diagnostics.at(0).message, "unknown target");
}

TEST_CASE_FIXTURE(Editor, "questions and views of the plan are answered, and nothing is built") {
  CHECK_CONTAINS(Plan::create({"--version"}).run().standardOutput, "LLVM 22");
  CHECK_CONTAINS(Plan::create({"-print-search-dirs"}).run().standardOutput, "libraries: =");
  CHECK(Plan::create({"--version"}).kernels().status == Status::Failed);

  const RunResult commands = plan({"-###"}, "syntax error").run({.inMemory = true});
  CHECK(commands.status == Status::Succeeded);
  CHECK(commands.outputs.empty());
  CHECK_CONTAINS(commands.log, "--side=host");
}

TEST_CASE_FIXTURE(Editor, "callbacks get diagnostics and text in place of the result") {
  std::vector<Diagnostic> diagnostics;
  std::string log;
  const RunResult result =
      plan({"-fsyntax-only", "-v"}, "#warning careful\n")
          .run({.onDiagnostic = [&](const Diagnostic &each) { diagnostics.push_back(each); },
                .onLog = [&](const std::string &text) { log += text; }});
  CHECK(result.diagnostics.empty());
  CHECK(result.log.empty());
  CHECK_CONTAINS(log, "--side=device");
  CHECK_CONTAINS(toSarif(diagnostics), R"("text": "careful")");
}

TEST_CASE_FIXTURE(Editor, "one node runs with only what it needs, and outputs stay in memory") {
  const Plan object = plan({}, programPrinting("42"));
  const Plan images = object.images();
  const auto spirv = std::ranges::find(images.nodes(), Node::Kind::LlvmSpirv, &Node::kind);
  REQUIRE(spirv != images.nodes().end());
  CHECK(images.nodes()[spirv->inputs.at(0)].kind == Node::Kind::PostLink);

  std::vector<Node::Kind> finished;
  const RunResult result = images.run(
      {.node = spirv->id, .onProgress = [&](const Node &node, RunOptions::Progress progress) {
         if (progress == RunOptions::Progress::Succeeded)
           finished.push_back(node.kind);
       }});
  REQUIRE(result.outputs.size() == 1);
  CHECK(result.outputs.front().bytes.starts_with("\x03\x02\x23\x07"));
  CHECK(finished.back() == Node::Kind::LlvmSpirv);
  CHECK(std::ranges::count(finished, Node::Kind::Assemble) == 0);

  const RunResult whole = object.run({.inMemory = true});
  CHECK(std::filesystem::is_empty(path()));
  REQUIRE(whole.outputs.size() == 1);
  CHECK(whole.outputs.front().path == path("a.o"));
  write("taken.o", whole.outputs.front().bytes);
  CHECK(Plan::create({"-fsycl", path("taken.o"), "-o", path("app")}).run().status ==
        Status::Succeeded);
  CHECK(succeed({"./app"}).out == "42");
}

constexpr const char *TiledKernel = R"(#include <sycl/sycl.hpp>
void scale(sycl::queue &queue, double *x) {
  queue.parallel_for<class Scale>(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
    auto &tile = *sycl::ext::oneapi::group_local_memory_for_overwrite<double[64]>(item.get_group());
    tile[item.get_local_id(0)] = 3 * x[item.get_local_id(0)];
    item.barrier();
    x[item.get_local_id(0)] = tile[63 - item.get_local_id(0)];
  });
})";

TEST_CASE_FIXTURE(Editor, "kernels are listed with their position and aspects") {
  const KernelList list = plan({CpuOnly}, TiledKernel).kernels();
  REQUIRE(list.kernels.size() == 1);
  const Kernel &kernel = list.kernels.front();
  CHECK(list.diagnostics.empty());
  CHECK_CONTAINS(kernel.name, "Scale");
  CHECK(kernel.position.line == 3);
  CHECK(kernel.requiredAspects == Arguments{"fp64"});
  CHECK_FALSE(kernel.resources);
}

TEST_CASE_FIXTURE(Editor, "NVIDIA's kernels are listed with their resources" * needsCuda()) {
  const KernelList list = plan({"--offload-arch=sm_90"}, TiledKernel).kernels();
  REQUIRE(list.kernels.size() == 1);
  CHECK(list.diagnostics.empty());
  const auto &resources = list.kernels.front().resources;
  REQUIRE(resources);
  CHECK(resources->registers > 0);
  CHECK(resources->sharedBytes == 512);
}

TEST_CASE_FIXTURE(Editor, "a crash is a diagnostic, and a run can be cancelled") {
  constexpr int Signals[] = {SIGINT, SIGTERM, SIGPIPE, SIGCHLD};
  for (const int signal : Signals)
    std::signal(signal, SIG_DFL);
  CHECK_CONTAINS(plan({}, "#pragma clang __debug crash\n").run().diagnostics.at(0).message,
                 "crashed");
  CHECK(plan({}, "#pragma clang __debug llvm_fatal_error\n").run().status == Status::Failed);

  // Nothing ever writes to the header, so only cancelling ends this run.
  succeed({"mkfifo", "endless.hpp"});
  std::atomic<bool> cancel = false;
  const RunResult result =
      plan({}, "#include \"endless.hpp\"\n")
          .run({.onProgress = [&](auto &, auto) { cancel = true; }, .cancel = &cancel});
  CHECK(result.status == Status::Cancelled);
  for (const int signal : Signals)
    CHECK((std::signal(signal, SIG_DFL) == SIG_DFL));
}

TEST_CASE_FIXTURE(Editor, "builds with different flags run at the same time") {
  std::vector<std::string> texts(6);
  {
    std::vector<std::jthread> threads;
    for (size_t index = 0; index < texts.size(); ++index)
      threads.emplace_back([&, index] {
        texts[index] =
            plan({CpuOnly, "-S", "-emit-llvm", "-o", "-", "-DVALUE=70" + std::to_string(index)},
                 "int value = VALUE;")
                .run()
                .standardOutput;
      });
  }
  for (size_t index = 0; index < texts.size(); ++index)
    CHECK_CONTAINS(texts[index], "global i32 70" + std::to_string(index));
}

TEST_CASE_FIXTURE(Editor, "a compilation database serves the library, clangd and clang-tidy") {
  write("CMakeLists.txt", R"(
cmake_minimum_required(VERSION 3.25)
project(example CXX)
find_package(dpcxx REQUIRED)
set(DPCXX_TARGETS spir64 native_cpu)
add_executable(app a.cpp)
target_compile_definitions(app PRIVATE ANSWER=42)
add_sycl_to_target(TARGET app)
)");
  write("a.cpp", programPrinting("ANSWER"));
  succeed({"cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
           "-DCMAKE_CXX_COMPILER=" + buildPath("bin/dpcxx"),
           "-DCMAKE_PREFIX_PATH=" + buildPath("")});
  CHECK(Plan::fromDatabase(path("build"), path("a.cpp")).run().status == Status::Succeeded);
  CHECK(exists("build/CMakeFiles/app.dir/a.cpp.o"));
  CHECK_CONTAINS(succeed({"dpcxx", "kernels", "--json", "-DANSWER=1", "a.cpp"}).out, "\"line\": 6");

  succeed({"dpcxx", "compile-commands", "build"});
  const Arguments check = {"clangd-22", "--check=a.cpp", "--check-locations=false"};
  CHECK_CONTAINS(succeed(check).err, "0 errors");
  write("a.cpp", programPrinting("ANSWR"));
  CHECK_CONTAINS(run(check).err, "completed, 1 errors");

  write("a.cpp", programPrinting("SIDE", SidedPrologue));
  succeed({"dpcxx", "compile-commands", "build", "--target=spir64", "--output=device"});
  CHECK_CONTAINS(
      fail({"clang-tidy-22", "-p", "device", "-checks=-*,modernize-use-nullptr", "a.cpp"}).out,
      "'device_only.hpp' file not found");
}

static void buildExampleClient(const Workspace &workspace) {
  const std::string prefix = workspace.path("prefix");
  workspace.succeed({"cmake", "--install", buildPath(""), "--prefix", prefix});
  workspace.succeed({"cmake", "-S", prefix + "/share/doc/dpcxx/examples/watch", "-B", "build",
                     "-DCMAKE_PREFIX_PATH=" + prefix});
  workspace.succeed({"cmake", "--build", "build"});
}

TEST_CASE_FIXTURE(Editor, "the example client builds against the installed package") {
  buildExampleClient(*this);
  CHECK_CONTAINS(succeed({"bash", "-c",
                          ". prefix/share/bash-completion/completions/dpcxx; COMP_LINE='dpcxx "
                          "-fsycl-tar' COMP_POINT=16; "
                          "_dpcxx prefix/bin/dpcxx; echo \"${COMPREPLY[@]}\""})
                     .out,
                 "-fsycl-targets=");
  CHECK_CONTAINS(succeed({"prefix/bin/dpcxx", "--doctor"}).out,
                 path("prefix/lib/dpcxx/device-spir64.bc\n"));
}

TEST_CASE_FIXTURE(Editor, "the example client follows edits" * needsCuda()) {
  buildExampleClient(*this);
  write("a.cpp", programPrinting("missing"));
  write("fixed.cpp", programPrinting("4242"));
  const std::string shown =
      succeed({"timeout", "300", "bash", "-c", R"(build/watch a.cpp | while read -r line; do
      echo "$line"; case $line in '== failed') touch fixed.cpp; mv fixed.cpp a.cpp ;; '== built') rm a.cpp ;; esac; done)"})
          .out;
  CHECK_CONTAINS(shown, "undeclared identifier 'missing'");
  CHECK_CONTAINS(shown, ".entry");
  CHECK_CONTAINS(shown, "4242");
}
