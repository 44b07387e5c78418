// Command lines are parsed for real, and planned against an invented machine.
#include "driver/options/command_line.hpp"
#include "driver/probe/probe.hpp"
#include "phases/planning/planner.hpp"
#include "phases/views/print.hpp"
#include "tests/support/workspace.hpp"
#include "toolchains/targets/intel/driver/ocloc_search.hpp"
#include "toolchains/targets/nvptx/driver/toolkit.hpp"
#include "toolchains/targets/registry.hpp"
#include "toolchains/targets/spirv/driver/translator_search.hpp"

#include <llvm/ADT/StringExtras.h>

#include <random>
#include <set>

using namespace dpcxx;
using namespace dpcxx::test;

static const Target *targetNamed(llvm::StringRef name) {
  return llvm::cantFail(findTarget(knownTargets(), name));
}

static Installation inventMachine(const Request &request, std::vector<FatInput> fatInputs) {
  Installation installation{.driver = "/x/dpcxx",
                            .hostTriple = "x86_64-pc-linux-gnu",
                            .deviceLibraryFolder = "/x/lib",
                            .linkCommand = {"/x/ld"},
                            .fatInputs = std::move(fatInputs)};
  installation.targetFacts[targetNamed("spir64")] = spirv::Facts{"/x/llvm-spirv"};
  installation.targetFacts[targetNamed("spir64_gen")] =
      intel::Facts{.ocloc = {.program = "/x/ocloc"}};
  installation.targetFacts[targetNamed("nvptx64")] =
      nvptx::Facts{.toolkit = {{"/cuda",
                                "/cuda/ptxas",
                                "/cuda/fatbinary",
                                "/cuda/libdevice.bc",
                                {"sm_75", "sm_80", "sm_90"}}}};
  for (const auto [index, input] : llvm::enumerate(request.inputs)) {
    installation.linkCommand.push_back(input.isCompiled() ? placeholder::object(index)
                                                          : input.path);
    if (!input.isCompiled())
      continue;
    SourceFacts &facts = installation.sources[index];
    facts.host = {"-triple", installation.hostTriple, "-target-cpu", "znver3", input.path};
    facts.recordedName = input.path;
    facts.output = request.output.empty() ? input.path + ".result" : request.output;
    for (const BoundTarget &bound : request.targets)
      facts.device[bound.target] = {facts.host, facts.host};
  }
  installation.linkCommand.push_back(placeholder::DeviceImages);
  return installation;
}

static llvm::Expected<Plan> tryPlan(Arguments arguments, std::vector<FatInput> fatInputs = {}) {
  arguments.insert(arguments.begin(), "dpcxx");
  std::vector<Diagnostic> warnings;
  llvm::Expected<CommandLine> commandLine = parseCommandLine(arguments, knownTargets(), warnings);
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

static std::vector<Arguments> deviceCompiles(const Plan &plan) {
  std::vector<Arguments> compiles;
  for (const Node &node : plan.nodes)
    if (node.is(phase::Compiler) && node.owner.target)
      compiles.push_back(node.command.resolve([](FileId) { return ""; }));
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

TEST_CASE("a device pass waits for those that may parse the file for it") {
  const auto leadersIn = [](const Arguments &flags) {
    const Plan plan = planOf(Arguments{"-fsycl", "a.cpp"} + flags);
    std::string text;
    for (const Node &node : plan.nodes)
      for (const FileId input : node.command.inputs)
        if (plan.files[input].type == &type::Offer)
          text += node.owner.name() + " < " + plan.nodes[*plan.files[input].producer].owner.name() +
                  "; ";
    return text;
  };
  CHECK(leadersIn({"-c"}) == "native_cpu < spir64; ");
  CHECK(leadersIn({"-fsyntax-only", "-fsycl-targets=native_cpu,nvidia_gpu_sm_90"}) ==
        "native_cpu < nvptx64-sm_90; ");
  CHECK(leadersIn({"-fsycl-targets=nvidia_gpu_sm_80,nvidia_gpu_sm_90,spir64"}) ==
        "nvptx64-sm_80 < spir64; nvptx64-sm_90 < spir64; nvptx64-sm_90 < nvptx64-sm_80; ");
  CHECK(leadersIn({"-fsycl-targets=native_cpu"}) == "");
  CHECK(leadersIn({"-E"}) == "");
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
  CHECK(commandsOf(planOf(
            {"-fsycl", "-Xsycl-target-backend=nvptx64", "--offload-arch=sm_80,sm_90", "a.cpp"})) ==
        commandsOf(planOf({"-fsycl", "--offload-arch=sm_80,sm_90", "a.cpp"})));
}

TEST_CASE("device-only compiles exactly what a normal build does") {
  for (const char *target : {"spir64", "native_cpu", "nvidia_gpu_sm_80"}) {
    const std::string flag = std::string("-fsycl-targets=") + target;
    const Plan deviceOnly = planOf({"-fsycl", flag, "-fsycl-device-only", "a.cpp"});
    CHECK(deviceCompiles(deviceOnly).size() == 1);
    CHECK(deviceCompiles(deviceOnly) == deviceCompiles(planOf({"-fsycl", flag, "a.cpp"})));
    CHECK_LACKS(treeOf(deviceOnly), "host-sycl");
    CHECK_LACKS(treeOf(planOf({"-fsycl", flag, "-fsycl-host-only", "a.cpp"})), "device-sycl");
  }
}

TEST_CASE("a link reads its targets and their options from its objects") {
  const FatInput object{
      "k.o",
      false,
      {{{targetNamed("nvptx64"), "sm_80"}, {"--backend=-v", "--relaxation=--fast-math"}, ""}}};
  const FatInput precise{"p.o", false, {{{targetNamed("nvptx64"), "sm_80"}, {"--backend=-v"}, ""}}};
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
      {{"-fsycl", "-fsycl-targets=spir64_gen", "a.cpp"}, "spir64_gen needs a device"},
      {{"-fsycl", "-fsycl-targets=intel_gpu_pvd", "a.cpp"}, "intel_gpu_NAME"},
      {{"-fsycl", "-ftarget-register-alloc-mode=pvc:huge", "a.cpp"}, "invalid 'pvc:huge'"},
      {{"-fsycl", "--offload-arch=sm90", "a.cpp"}, "unknown architecture 'sm90'"},
      {{"-fsycl", "--offload-arch=sm_50", "a.cpp"}, "it supports sm_75, sm_80, sm_90"},
      {{"-fsycl", "--offload-arch=native", "a.cpp"}, "finds no NVIDIA GPU"},
      {{"-fsycl-targets=spir64", "a.cpp"}, "must be used with -fsycl"},
      {{"-fsycl", "-fsycl-targets=spir64,native_cpu", "-Xsycl-target-backend", "-g", "a.cpp"},
       "must name one"},
      {{"-fsycl", "-fsycl-host-compiler=g++", "a.cpp"}, "the host pass must be Clang's"},
      {{"-fsycl", "-fsycl-embed-ir", "a.cpp"}, "is not supported"},
      {{"-fsycl", "-fsycl-device-code-split=all", "a.cpp"}, "it takes off, per_kernel"},
      {{"-fsycl", "-static", "a.cpp"}, "cannot be used with -fsycl"},
      {{"-fsycl", "-c", "a.cpp", "b.cpp", "-o", "a.o"}, "multiple output files"},
      {{"-fsycl", "a.cpp", "-o"}, "argument to '-o' is missing"},
      {{"-fsycl"}, "no input files"},
      {{"-fsycl", "-Xsycl-target-backend", "--cuda-gpu-arch=sm_80", "a.cpp"},
       "add nvptx64-nvidia-cuda to -fsycl-targets"},
      {{"-fsycl", "-Xsycl-target-backend=native_cpu", "-march=native", "a.cpp"},
       "to the whole compile"},
      {{"-fsycl-device-only", "-fsycl-link", "a.o"}, "cannot be used with '-fsycl-device-only'"},
      {{"-qmkl=sequential", "a.cpp"}, "must be used with -fsycl"},
      {{"-fsycl", "-no-ftz", "-fp-model=fast", "a.cpp"}, "cannot be used with fast math"},
      {{"-fsycl", "-traceback", "a.cpp"}, "an option of icpx"},
      {{"-fsycl", "-pc", "64", "a.cpp"}, "an option of icpx"},
      {{"-fsycl", "-qopt-report=3", "a.cpp"}, "an option of icpx"},
      {{"-fsycl", "-debug", "all", "a.cpp"}, "use -g"},
      {{"-fsycl", "-Xarch_device", "-fsanitize=address", "a.cpp"},
       "not supported for devices alone"},
      {{"-fsycl", "-std=c++20", "-c", "m.cppm"}, "a C++20 module file holds one view"},
      {{"-fsycl", "-c", "-x", "c++-module", "m.cpp"}, "a C++20 module file holds one view"},
      {{"-fsycl", "-fmodule-header", "h.hpp"}, "a C++20 module file holds one view"},
      {{"-fsycl", "--analyze", "a.cpp"}, "'--analyze' cannot be used with -fsycl"},
      {{"-fsycl", "-Xclang", "-ast-dump", "a.cpp"},
       "'-Xclang -ast-dump' cannot be used with -fsycl"},
  };
  for (const auto &[arguments, message] : cases)
    CHECK_CONTAINS(errorOf(arguments), message);
}

TEST_CASE("options that Clang would pass over in silence are refused") {
  for (const Arguments &flags : {Arguments{"-fgpu-flush-denormals-to-zero"},
                                 {"-fcuda-short-ptr"},
                                 {"-fcuda-approx-transcendentals"},
                                 {"--ptxas-path=/x"},
                                 {"--no-offload-arch=sm_90"},
                                 {"--offload-targets=spirv64"},
                                 {"-nocudalib"},
                                 {"-Xarch_sm_90", "-DX"},
                                 {"-Xarch_device", "-fcuda-short-ptr"},
                                 {"-Xcuda-fatbinary", "--compress-all"},
                                 {"-Xoffload-linker", "-x"},
                                 {"-fast"},
                                 {"-openmp"},
                                 {"-unroll=4"},
                                 {"-working-directory=/x"}}) {
    CAPTURE(flags.front());
    CHECK_CONTAINS(errorOf(Arguments{"-fsycl", "a.cpp"} + flags), "is not supported");
  }
}

TEST_CASE("each side gets icpx's flags in Clang's spelling") {
  const auto flagsOf = [](const Arguments &arguments, Sides side) {
    std::vector<Diagnostic> warnings;
    return llvm::join(
        clangFlags(llvm::cantFail(parseCommandLine(arguments, knownTargets(), warnings)).request,
                   side),
        "|");
  };
  const Arguments arguments = {
      "icpx",          "-fsycl",        "a.cpp",         "-xCORE-AVX2",
      "-no-fma",       "-static-intel", "-Wsycl-strict", "-Wno-error=sycl-target",
      "-Xarch_host",   "-qopenmp",      "-Xarch_device", "-O0 -fp-model=precise",
      "-Xarch_device", "-DTEXT=\"a b\""};
  CHECK(flagsOf(arguments, Sides::HostOnly) == "-O2|-march=x86-64-v3|-ffp-contract=off|-fopenmp");
  CHECK(flagsOf(arguments, Sides::DeviceOnly) ==
        "-O2|-march=x86-64-v3|-ffp-contract=off|-O0|-ffp-model=precise|-DTEXT=\"a b\"");
}

TEST_CASE("images get the fast math library only if the devices' flags end by allowing it") {
  const std::pair<Arguments, bool> cases[] = {
      {{"-Ofast"}, true},
      {{"-Ofast", "-O2"}, false},
      {{"-fp-model=fast=2", "-fno-finite-math-only"}, true},
      {{"-ffast-math", "-fno-approx-func"}, false},
      {{"-Xarch_host", "-ffast-math"}, false},
      {{"-Xarch_device", "-ffast-math"}, true},
      {{"-ffast-math", "-Xarch_device", "-fno-fast-math"}, false},
      {{"-ffast-math", "-Xsycl-target-frontend", "-ffp-model=precise"}, false}};
  for (const auto &[flags, isFast] : cases) {
    CAPTURE(llvm::join(flags, " "));
    const Plan plan = planOf(Arguments{"-fsycl", "--offload-arch=sm_90", "a.cpp"} + flags);
    CHECK(contains(commandsOf(plan), " --fast-math") == isFast);
  }
}

/// Each node as its command and the commands that it reads from, with files known by their types.
static std::multiset<std::string> shapeOf(const Plan &plan) {
  std::vector<std::string> shapes;
  for (const Node &node : plan.nodes) {
    const auto typeOf = [&](FileId file) { return plan.files[file].type->name.str(); };
    Arguments words = node.command.resolve(typeOf);
    // A leader's own code does not depend on who follows it.
    std::erase_if(words, [](const std::string &word) {
      return word.starts_with("--follower") || word.starts_with("--offer=");
    });
    std::string shape = node.phase->name.str() + node.owner.name() + llvm::join(words, " ");
    for (const NodeId dependency : plan.dependenciesOf(node))
      shape += "(" + std::to_string(std::hash<std::string>()(shapes.at(dependency))) + ")";
    shapes.push_back(shape);
  }
  return {shapes.begin(), shapes.end()};
}

/// A node reads only what earlier nodes make, in the form that it expects, and no file or path has
/// two writers.
static void checkWellFormed(const Plan &plan) {
  std::set<FileId> written;
  std::set<std::string> names, paths;
  for (const Node &node : plan.nodes) {
    for (const FileId input : node.command.inputs)
      CHECK(written.contains(input));
    for (const FileId output : node.command.outputs) {
      const FileInfo &file = plan.files[output];
      CHECK(written.insert(output).second);
      CHECK((file.name.empty() || names.insert(file.name).second));
      CHECK((file.keptPath.empty() || paths.insert(file.keptPath).second));
      CHECK((file.place != FileInfo::Place::Output || paths.insert(file.path).second));
    }
    for (const Command::Word &word : node.command.words) {
      if (!word.file)
        continue;
      CHECK(plan.files[*word.file].place != FileInfo::Place::Fused);
      CHECK((!node.perImage || plan.files[*word.file].isList));
    }
  }
  for (const FileId result : plan.results)
    CHECK((written.contains(result) && !plan.files[result].isList));
}

TEST_CASE("the plans of random command lines are well formed and deterministic") {
  const Arguments choices[] = {
      {"-c", "-S", "-E", "-fsyntax-only", "-fsycl-link", "-shared", "-r"},
      {"-emit-llvm", "-O2", "-ffast-math"},
      {"-save-temps", "-save-temps=obj", "-save-offload-code=images"},
      {"-ftime-trace", "--offload-compress"},
      {"-fno-sycl-rdc", "-fsycl-device-code-split=per_kernel"},
      {"-fsycl-targets=spir64", "-fsycl-targets=native_cpu,nvidia_gpu_sm_80,nvidia_gpu_sm_90",
       "--offload-arch=sm_90"},
      {"-fsycl-device-obj=spirv", "-fno-sycl-use-spirv-backend-for-spirv-gen"},
      {"-oa.out", "-oout/a"},
      {"d/a.cpp", "b.cpp", "c.S", "o.o", "m.spv", "a.ll"},
      {"e/a.cpp", "h.hpp", "lib.a"}};
  size_t planned = 0, compared = 0;
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    Arguments arguments = {"-fsycl", "a.cpp"};
    for (const Arguments &choice : choices)
      if (random() % 2 == 0)
        arguments.push_back(choice[random() % choice.size()]);
    std::shuffle(arguments.begin(), arguments.end(), random);
    CAPTURE(llvm::join(arguments, " "));
    const std::optional<Plan> full = llvm::expectedToOptional(tryPlan(arguments));
    if (!full)
      continue;
    ++planned;
    CHECK(commandsOf(*full) == commandsOf(planOf(arguments)));
    checkWellFormed(*full);

    const std::optional<Plan> deviceOnly =
        llvm::expectedToOptional(tryPlan(arguments + Arguments{"-fsycl-device-only"}));
    if (!deviceOnly)
      continue;
    ++compared;
    checkWellFormed(*deviceOnly);
    // Only the nodes that give a pass's result its final form are the device-only plan's own.
    std::multiset<std::string> own = shapeOf(*deviceOnly);
    std::erase_if(own, [](const std::string &shape) {
      return contains(shape, "print-module") || contains(shape, "bundle --kind=");
    });
    for (const std::string &shape : own)
      CHECK_MESSAGE(shapeOf(*full).contains(shape), shape);
  }
  CHECK(planned > 250);
  CHECK(compared > 100);
}
