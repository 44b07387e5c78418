// Command lines are parsed for real, and planned against an invented machine.
#include "driver/options/command_line.hpp"
#include "phases/planner.hpp"
#include "phases/print.hpp"
#include "tests/support/workspace.hpp"

#include <llvm/ADT/StringExtras.h>

#include <random>
#include <set>

using namespace dpcxx;

static Installation inventMachine(const Request &request, std::vector<FatInput> fatInputs) {
  Installation installation{.driver = "/x/dpcxx",
                            .hostTriple = "x86_64-pc-linux-gnu",
                            .deviceLibraryFolder = "/x/lib",
                            .spirvTranslator = "/x/llvm-spirv",
                            .linkCommand = {"/x/ld"},
                            .fatInputs = std::move(fatInputs)};
  installation.cuda = {
      "/cuda", "/cuda/ptxas", "/cuda/fatbinary", "/cuda/libdevice.bc", {"sm_75", "sm_80", "sm_90"}};
  for (const auto [index, input] : llvm::enumerate(request.inputs)) {
    installation.linkCommand.push_back(input.isCompiled() ? placeholder::object(index)
                                                          : input.path);
    if (!input.isCompiled())
      continue;
    SourceFacts &facts = installation.sources[index];
    facts.host = {"-triple", installation.hostTriple, "-target-cpu", "znver3", input.path};
    facts.recordedName = input.path;
    facts.output = request.output.empty() ? input.path + ".result" : request.output;
    for (const Target &target : request.targets)
      facts.device[target.kind] = facts.host;
  }
  installation.linkCommand.push_back(placeholder::DeviceImages);
  return installation;
}

static llvm::Expected<Plan> tryPlan(Arguments arguments, std::vector<FatInput> fatInputs = {}) {
  arguments.insert(arguments.begin(), "dpcxx");
  std::vector<Diagnostic> warnings;
  llvm::Expected<CommandLine> commandLine = parseCommandLine(arguments, warnings);
  if (!commandLine)
    return commandLine.takeError();
  return plan(commandLine->request, inventMachine(commandLine->request, std::move(fatInputs)));
}

static Plan planOf(const Arguments &arguments, std::vector<FatInput> fatInputs = {}) {
  llvm::Expected<Plan> planned = tryPlan(arguments, std::move(fatInputs));
  if (!planned)
    FAIL(llvm::toString(planned.takeError()));
  return std::move(*planned);
}

static std::string errorOf(const Arguments &arguments, std::vector<FatInput> fatInputs = {}) {
  return llvm::toString(tryPlan(arguments, std::move(fatInputs)).takeError());
}

static std::string treeOf(const Plan &plan) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  printPhaseTree(plan, stream);
  return text;
}

static std::string commandsOf(const Plan &plan) {
  std::string text;
  for (const Node &node : plan.nodes)
    text += llvm::join(shellCommandOf(plan, node, ""), " ") + "\n";
  return text;
}

/// Each device compile's options and Clang arguments.
static std::vector<Arguments> deviceCompiles(const Plan &plan) {
  std::vector<Arguments> compiles;
  for (const Node &node : plan.nodes)
    if (const auto *compile = std::get_if<node::Compile>(&node.kind); compile && node.lane.target)
      compiles.insert(compiles.end(), {compile->pass.stepOptions, compile->pass.clangArguments});
  return compiles;
}

TEST_CASE("the host pass of a compile does not wait for the device pass") {
  const std::string expected = R"tree(
         +- 0: input, "a.cpp", c++, (host-sycl)
      +- 1: preprocessor, {0}, c++-cpp-output, (host-sycl)
   +- 2: compiler, {1}, ir, (host-sycl)
   |  |     +- 3: input, "a.cpp", c++, (device-sycl)
   |  |  +- 4: preprocessor, {3}, c++-cpp-output, (device-sycl)
   |  |- 5: compiler, {4}, ir, (device-sycl)
   |- 6: offload, "host-sycl (x86_64-pc-linux-gnu)" {2}, "device-sycl (spir64-unknown-unknown)" {5}, ir
+- 7: backend, {2, 6}, assembler, (host-sycl)
8: assembler, {7}, object, (host-sycl)
)tree";
  CHECK("\n" + treeOf(planOf({"-fsycl", "-fsycl-targets=spir64", "-c", "a.cpp"})) == expected);
}

TEST_CASE("every spelling of an architecture gives the same plan") {
  const std::string expected =
      commandsOf(planOf({"-fsycl", "-fsycl-targets=nvidia_gpu_sm_90", "a.cpp"}));
  CHECK_CONTAINS(expected, "/cuda/ptxas -m64 --gpu-name=sm_90");
  CHECK_CONTAINS(expected, "-aux-target-cpu znver3");
  CHECK(commandsOf(planOf({"-fsycl", "--offload-arch=sm_90", "a.cpp"})) == expected);
  CHECK(commandsOf(planOf({"-fsycl", "-fsycl-targets=nvptx64-nvidia-cuda", "-Xsycl-target-backend",
                           "--cuda-gpu-arch=sm_90", "a.cpp"})) == expected);
  CHECK_CONTAINS(commandsOf(planOf({"-fsycl", "-fsycl-targets=nvptx64-nvidia-cuda", "a.cpp"})),
                 "--gpu-name=sm_75");
}

TEST_CASE("device-only compiles exactly what a normal build does") {
  for (const char *target : {"spir64", "native_cpu", "nvidia_gpu_sm_80"}) {
    const std::string flag = std::string("-fsycl-targets=") + target;
    const Plan deviceOnly = planOf({"-fsycl", flag, "-fsycl-device-only", "a.cpp"});
    CHECK(deviceCompiles(deviceOnly).size() == 2);
    CHECK(deviceCompiles(deviceOnly) == deviceCompiles(planOf({"-fsycl", flag, "a.cpp"})));
    CHECK_LACKS(treeOf(deviceOnly), "host-sycl");
    CHECK_LACKS(treeOf(planOf({"-fsycl", flag, "-fsycl-host-only", "a.cpp"})), "device-sycl");
  }
}

TEST_CASE("a link reads its targets and their options from its objects") {
  const FatInput object{
      "k.o", false, {{{TargetKind::Nvptx, "sm_80"}, {"backend=-v", "relaxation=--fast-math"}}}};
  const FatInput precise{"p.o", false, {{{TargetKind::Nvptx, "sm_80"}, {"backend=-v"}}}};
  const std::string commands = commandsOf(planOf({"-fsycl", "k.o"}, {object}));
  CHECK_CONTAINS(commands, "--gpu-name=sm_80 -v");
  CHECK_CONTAINS(commands, "--fast-math");
  CHECK_LACKS(commands, "spir64");
  CHECK_LACKS(commandsOf(planOf({"-fsycl", "k.o", "p.o"}, {object, precise})), "--fast-math");
  CHECK(commandsOf(planOf({"-fsycl", "-fsycl-targets=nvptx64-nvidia-cuda", "k.o"}, {object})) ==
        commands);
  CHECK_CONTAINS(errorOf({"-fsycl", "--offload-arch=sm_90", "k.o"}, {object}),
                 "'k.o' has no device code for nvptx64-sm_90; it holds nvptx64-sm_80");
  CHECK_LACKS(treeOf(planOf({"-fsycl", "plain.o"})), "device-sycl");
}

TEST_CASE("a bad command line gives a message that names the cause") {
  const std::pair<Arguments, const char *> cases[] = {
      {{"-fsycl-target=spir64", "a.cpp"}, "did you mean '-fsycl-targets=spir64'?"},
      {{"-fno-exceptons", "a.cpp"}, "did you mean '-fno-exceptions'?"},
      {{"-fsycl", "-fsycl-targets=spir", "a.cpp"}, "unknown target 'spir'"},
      {{"-fsycl", "-fsycl-targets=spir64_gen", "a.cpp"}, "Intel's offline GPU compiler"},
      {{"-fsycl", "-fsycl-targets=amd_gpu_gfx90a", "a.cpp"}, "no AMD target"},
      {{"-fsycl", "--offload-arch=sm90", "a.cpp"}, "unknown architecture 'sm90'"},
      {{"-fsycl", "--offload-arch=sm_50", "a.cpp"}, "it supports sm_75, sm_80, sm_90"},
      {{"-fsycl", "--offload-arch=native", "a.cpp"}, "finds no NVIDIA GPU"},
      {{"-fsycl-targets=spir64", "a.cpp"}, "must be used with -fsycl"},
      {{"-fsycl", "-fsycl-targets=spir64,native_cpu", "-Xsycl-target-backend", "-g", "a.cpp"},
       "must name one"},
      {{"-fsycl", "-fsycl-host-compiler=g++", "a.cpp"}, "the host pass must be Clang's"},
      {{"-fsycl", "-fsycl-embed-ir", "a.cpp"}, "is not supported"},
      {{"-fsycl", "-fsycl-device-code-split=all", "a.cpp"}, "it takes off, per_kernel"},
      {{"-fsycl", "-static-libstdc++", "a.cpp"}, "cannot be used with -fsycl"},
      {{"-fsycl", "-c", "a.cpp", "b.cpp", "-o", "a.o"}, "multiple output files"},
      {{"-fsycl", "a.cpp", "-o"}, "argument to '-o' is missing"},
      {{"-fsycl"}, "no input files"},
  };
  for (const auto &[arguments, message] : cases)
    CHECK_CONTAINS(errorOf(arguments), message);
}

TEST_CASE("the plans of random command lines are acyclic, deterministic and free of clashes") {
  const Arguments choices[] = {{"-c", "-S", "-E", "-fsyntax-only", "-fsycl-link"},
                               {"-emit-llvm"},
                               {"-save-temps"},
                               {"-ftime-trace"},
                               {"-fno-sycl-rdc"},
                               {"-fsycl-targets=spir64",
                                "-fsycl-targets=native_cpu,nvidia_gpu_sm_80,nvidia_gpu_sm_90",
                                "--offload-arch=sm_90"},
                               {"-fsycl-device-obj=spirv"},
                               {"d/a.cpp", "b.cpp", "c.S", "o.o"}};
  size_t planned = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    Arguments arguments = {"-fsycl", "a.cpp"};
    for (const Arguments &choice : choices)
      if (random() % 2 == 0)
        arguments.push_back(choice[random() % choice.size()]);
    CAPTURE(llvm::join(arguments, " "));
    const std::optional<Plan> full = llvm::expectedToOptional(tryPlan(arguments));
    if (!full)
      continue;
    ++planned;
    CHECK(commandsOf(*full) == commandsOf(planOf(arguments)));

    std::set<FileId> written;
    std::set<std::string> names;
    for (const Node &node : full->nodes) {
      for (const FileId input : node.command.inputs)
        CHECK(written.contains(input));
      for (const FileId output : node.command.outputs) {
        CHECK(written.insert(output).second);
        CHECK((full->files[output].name.empty() || names.insert(full->files[output].name).second));
      }
    }
    arguments.push_back("-fsycl-device-only");
    if (const std::optional<Plan> deviceOnly = llvm::expectedToOptional(tryPlan(arguments)))
      for (const Arguments &compile : deviceCompiles(*deviceOnly))
        CHECK(llvm::is_contained(deviceCompiles(*full), compile));
  }
  CHECK(planned > 150);
}
