#include "toolchains/targets/cpu/lowering.hpp"

#include "toolchains/device/passes/coverage.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/cpu/passes/entry_point.hpp"
#include "toolchains/targets/cpu/passes/half_conversions.hpp"
#include "toolchains/targets/cpu/passes/local_atomics.hpp"
#include "toolchains/targets/cpu/passes/lockstep.hpp"
#include "toolchains/targets/cpu/passes/parallel_loops.hpp"
#include "toolchains/targets/cpu/passes/preparation.hpp"
#include "toolchains/targets/cpu/passes/regions.hpp"
#include "toolchains/targets/cpu/passes/spin_loops.hpp"
#include "toolchains/targets/cpu/passes/vector_math.hpp"
#include "toolchains/targets/cpu/passes/volatile_stores.hpp"
#include "toolchains/targets/cpu/passes/work_item_loops.hpp"
#include "toolchains/targets/cpu/processors.hpp"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/CommandLine.h>

using namespace llvm;

namespace dpcxx::cpu {
namespace {

// The pipelines are far shorter than -O2: after inlining there is one function for each kernel.
// The first keeps the control flow structured, so it threads no jumps.
constexpr char BeforeLoops[] =
    "globaldce,function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop-mssa(loop-rotate,licm),loop(indvars,loop-deletion),"
    "loop-unroll<O3;no-partial;no-runtime;no-peeling>,sroa,gvn<no-pre;no-load-pre>,"
    "instcombine<no-verify-fixpoint>,"
    "dse,simplifycfg)";
constexpr char AfterLoops[] =
    "function(mem2reg,simplifycfg,early-cse,instcombine<no-verify-fixpoint>,"
    "loop-mssa(licm,simple-loop-unswitch),simplifycfg,loop-simplify)";
constexpr char Vectorizers[] =
    "function(loop-vectorize,early-cse,simplifycfg,slp-vectorizer,vector-combine,"
    "instcombine<no-verify-fixpoint>,loop-mssa(licm),div-rem-pairs)";

/// The passes for the sanitizers that the source files were compiled with, each after a comma.
std::string sanitizerPasses(const Module &module) {
  constexpr std::pair<Attribute::AttrKind, StringLiteral> Sanitizers[] = {
      {Attribute::SanitizeAddress, ",asan<use-after-scope>"},
      {Attribute::SanitizeThread, ",tsan-module,function(tsan)"},
      {Attribute::SanitizeMemory, ",msan<eager-checks>"}};
  std::string passes;
  for (const auto &sanitizer : Sanitizers)
    if (any_of(module, [&](const Function &f) { return f.hasFnAttribute(sanitizer.first); }))
      passes += sanitizer.second;
  return passes;
}

void setOptionUnlessGiven(StringRef name, StringRef value) {
  if (cl::Option *option = cl::getRegisteredOptions().lookup(name);
      option && !option->getNumOccurrences())
    option->addOccurrence(0, name, value);
}

void limitBuildTime() {
  // `#pragma unroll` is meant for a GPU's many registers.
  setOptionUnlessGiven("pragma-unroll-threshold", "400");
  // Below this many blocks CodeGenPrepare starts a function anew after each change to its control
  // flow, which takes quadratic time in a kernel of many work-item loops.
  setOptionUnlessGiven("cgpp-huge-func", "200");
}

Error inlineCalls(Module &module, TargetMachine &machine, std::optional<unsigned> threshold) {
  if (!threshold) {
    markForInlining(module);
    return runPasses(module, &machine, "always-inline");
  }
  applyInlineThreshold(threshold);
  return runPasses(module, &machine, "cgscc(inline,function(sroa,instsimplify,simplifycfg))");
}

/// The portable copies stay outside the module meanwhile, so that no time is spent on them.
Error vectorize(Module &module, TargetMachine &machine) {
  const scope_exit addCopies([&, copies = makePortableCopies(module)] {
    for (Function *copy : copies)
      module.getFunctionList().push_back(copy);
  });
  for (Function &function : module)
    if (!function.isDeclaration())
      offerVectorMath(function, machine);
  if (Error error = runPasses(module, &machine, AfterLoops))
    return error;
  for (Function &function : module)
    if (!function.isDeclaration())
      checkParallelLoops(function);
  return runPasses(module, &machine, Vectorizers);
}

} // namespace

PassList loweringFor(const Module &image, TargetMachine &machine, const LoweringOptions &options) {
  const bool optimize = optimizationLevelOf(image) != OptimizationLevel::O0;
  const std::string sanitizers = sanitizerPasses(image);
  const bool allowTwoVersions =
      optimize && sanitizers.empty() && !hasCoverageCounters(image) && !options.relocatable;
  limitBuildTime();

  PassList passes(&machine);
  passes.add("cpu-half", [&machine](Module &module) { useHalfConversions(module, machine); });
  passes.add("cpu-processor", [&machine, allowTwoVersions](Module &module) {
    if (applyProcessor(module, machine) && allowTwoVersions)
      upgradeToAvx2(module);
  });
  passes.add("cpu-pure-math", markMathPure);
  if (options.fastMath)
    passes.add("cpu-fast-math", allowFastMathInLibrary);
  if (optimize)
    passes.add("cpu-inline", [&machine, options](Module &module) {
      return inlineCalls(module, machine, options.inlineThreshold);
    });
  passes.add("cpu-entry-points", createEntryPoints);
  passes.add("cpu-drop-device-assumptions", dropDeviceAssumptions);
  if (optimize) {
    passes.addForKernels("cpu-keep-sync-points-rolled", keepSyncPointsRolled);
    passes.addPipeline("cpu-simplify", BeforeLoops);
  }
  passes.add("cpu-fix-irreducible", fixIrreducibleLoops);
  if (optimize)
    passes.addForKernels("cpu-volatile-stores", synchronizeVolatileStores);
  passes.add("cpu-spin-loops", yieldInSpinLoops);
  passes.addForKernels("cpu-prepare-regions",
                       [=](Function &kernel) { prepareForRegions(kernel, optimize); });
  if (optimize) {
    passes.addForKernels("cpu-lockstep", runLoopsInLockstep);
    passes.addForKernels("cpu-local-atomics", unlockLocalAtomics);
  }
  passes.addForKernels("cpu-work-item-loops",
                       [=](Function &kernel) { return buildWorkItemLoops(kernel, optimize); });
  if (optimize)
    passes.add("cpu-vectorize", [&machine](Module &module) { return vectorize(module, machine); });
  passes.addForKernels("cpu-descriptors", defineDescriptor);
  passes.addPipeline("cpu-sanitize",
                     (optimize ? "globaldce" : "strip-dead-prototypes") + sanitizers);
  return passes;
}

} // namespace dpcxx::cpu
