#include "toolchains/targets/cpu/lowering.hpp"

#include "toolchains/device/passes/coverage.hpp"
#include "toolchains/device/passes/function_passes.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/steps/llvm_setup.hpp"
#include "toolchains/targets/cpu/code_generator.hpp"
#include "toolchains/targets/cpu/passes/entry_point.hpp"
#include "toolchains/targets/cpu/passes/half_conversions.hpp"
#include "toolchains/targets/cpu/passes/local_atomics.hpp"
#include "toolchains/targets/cpu/passes/lock_step.hpp"
#include "toolchains/targets/cpu/passes/preparation.hpp"
#include "toolchains/targets/cpu/passes/read_only_copies.hpp"
#include "toolchains/targets/cpu/passes/simplification.hpp"
#include "toolchains/targets/cpu/passes/spin_loops.hpp"
#include "toolchains/targets/cpu/passes/whole_rows.hpp"
#include "toolchains/targets/cpu/passes/work_item_loops.hpp"
#include "toolchains/targets/cpu/processors.hpp"
#include "toolchains/targets/cpu/strip_mining/strip_mining.hpp"
#include "toolchains/targets/cpu/vectorizer/masks.hpp"
#include "toolchains/targets/cpu/vectorizer/pauses.hpp"
#include "toolchains/targets/cpu/vectorizer/speed.hpp"
#include "toolchains/targets/cpu/vectorizer/vector_math.hpp"
#include "toolchains/targets/cpu/vectorizer/vectorize.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace dpcxx::cpu {
namespace {

// A gang's code is written as it should stay, so this removes only what is unused or repeated.
constexpr char CleanUpGangs[] = "early-cse,adce,simplifycfg<no-speculate-blocks>";
// Code that runs lane by lane may still have loops and statements that LLVM can vectorise.
constexpr char OptimizeScalars[] =
    "simplifycfg,early-cse,loop-mssa(licm,indvars),loop-vectorize,simplifycfg,slp-vectorizer,"
    "instcombine<no-verify-fixpoint>,div-rem-pairs";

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

void limitBuildTime() {
  // `#pragma unroll` is meant for a GPU's many registers.
  setLlvmOptionUnlessGiven("pragma-unroll-threshold", "400");
  setLlvmOptionUnlessGiven("unroll-peel-max-count", "0");
  // Below this many blocks CodeGenPrepare starts a function anew after each change to its control
  // flow, which takes quadratic time.
  setLlvmOptionUnlessGiven("cgpp-huge-func", "200");
  // The scheduler compares all accesses of a block with each other, up to this many at a time.
  setLlvmOptionUnlessGiven("dag-maps-huge-region", "100");
}

/// What strip mining repeats would only be spilled if it were shared again.
std::vector<Function *> optimizedFunctions(Module &module, bool vectorized) {
  std::vector<Function *> functions;
  for (Function &function : module)
    if (!function.isDeclaration() && versionOf(function) != Version::Portable &&
        !isStripMined(function) && (gangShapeOf(function).width > 1) == vectorized)
      functions.push_back(&function);
  return functions;
}

/// A version for AVX-512 adds a third to a kernel's time in the back end. So only those get one
/// that compute enough to gain by it, and are not so large that the time would be felt.
bool deservesAvx512(const Function &kernel) {
  constexpr unsigned Least = 100, Most = 1000;
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  SetVector<const Function *> reached;
  reached.insert(&kernel);
  unsigned size = 0, slowWork = 0;
  for (size_t i = 0; i < reached.size() && size <= Most; ++i) {
    const Function &function = *reached[i];
    FindFunctionBackedges(function, backEdges);
    size += function.getInstructionCount();
    slowWork += slowWorkOf(function);
    for (const Instruction &instruction : instructions(function))
      if (const auto *call = dyn_cast<CallInst>(&instruction))
        if (const Function *callee = call->getCalledFunction(); callee && !callee->isDeclaration())
          reached.insert(callee);
  }
  return size <= Most && (size + slowWork >= Least || !backEdges.empty()) &&
         spinOf(kernel) < Spin::ForLock;
}

void addVersions(Module &module) {
  const std::vector<Function *> kernels = kernelsOf(module);
  addVersion(Version::Portable, kernels);
  addVersion(Version::Avx512, filter_to_vector(kernels, [](const Function *kernel) {
               return deservesAvx512(*kernel);
             }));
}

/// Code that is not vectorised gains nothing by AVX-512.
void dropVersions(Module &module) {
  for (Function *kernel : kernelsOf(module))
    if (versionOf(*kernel) == Version::Avx512 && gangShapeOf(*kernel).width == 1)
      kernel->eraseFromParent();
}

} // namespace

PassList loweringFor(const Module &image, TargetMachine &machine, const LoweringOptions &options) {
  const bool optimize = optimizationLevelOf(image) != OptimizationLevel::O0;
  const std::string sanitizers = sanitizerPasses(image);
  const bool isInstrumented = !sanitizers.empty() || hasCoverageCounters(image);
  const bool allowVersions = optimize && !isInstrumented && !options.relocatable;
  limitBuildTime();

  PassList passes(&machine);
  passes.add("cpu-half", [&machine](Module &module) { useHalfConversions(module, machine); });
  passes.add("cpu-processor", [&machine, allowVersions](Module &module) {
    if (applyProcessor(module, machine) && allowVersions)
      upgradeToAvx2(module);
  });
  passes.add("cpu-pure-math", markMathPure);
  if (options.fastMath)
    passes.add("cpu-fast-math", allowFastMathInLibrary);
  if (optimize)
    passes.add("cpu-hide-math", hideMathFromFolding);
  passes.add("cpu-keep-single", keepCallsSingle);
  if (optimize)
    passes.add("cpu-inline", [&machine, options](Module &module) {
      return inlineCalls(module, machine, options.inlineThreshold);
    });
  passes.add("cpu-entry-points", createEntryPoints);
  passes.add("cpu-drop-device-assumptions", dropDeviceAssumptions);
  if (optimize) {
    passes.addForKernels("cpu-read-only-copies", dropReadOnlyCopies);
    passes.add("cpu-simplify", [&machine](Module &module) { return simplify(module, machine); });
  }
  passes.add("cpu-fix-irreducible", fixIrreducibleLoops);
  passes.add("cpu-spin-loops", findSpinLoops);
  passes.add("cpu-volatile-steps", stepAroundVolatileStores);
  if (optimize)
    passes.addForKernels("cpu-find-local-atomics", findLocalAtomics);
  passes.add("cpu-versions", addVersions);
  if (optimize && !isInstrumented) {
    passes.add("cpu-vectorize",
               [&machine](Module &module) { return vectorizeKernels(module, machine); });
    passes.add("cpu-drop-versions", dropVersions);
    passes.add("cpu-clean-up-gangs", [&machine](Module &module) {
      return runFunctionPasses(optimizedFunctions(module, true), &machine, CleanUpGangs);
    });
    passes.addForKernels("cpu-space-out-pauses", spaceOutPauses);
    passes.add("cpu-widen-masks", [&machine](Module &module) {
      for (Function *function : optimizedFunctions(module, true))
        if (!vectorUnitOf(*function, machine).hasMaskRegisters)
          widenMasks(*function);
    });
    passes.add("cpu-strip-mine", [&machine](Module &module) {
      for (Function *function : optimizedFunctions(module, true))
        stripMine(*function, vectorUnitOf(*function, machine));
    });
  }
  passes.add("cpu-lock-step", keepInLockStep);
  passes.add("cpu-yields", yieldInSpinLoops);
  passes.addForKernels("cpu-work-item-loops",
                       [=](Function &kernel) { return buildWorkItemLoops(kernel, optimize); });
  if (optimize) {
    passes.addForKernels("cpu-test-whole-rows", testWholeRows);
    passes.addForKernels("cpu-unlock-local-atomics", unlockLocalAtomics);
    passes.add("cpu-optimize-gangs", [&machine](Module &module) {
      return runFunctionPasses(optimizedFunctions(module, true), &machine, "early-cse");
    });
    passes.add("cpu-optimize-scalars", [&machine](Module &module) {
      return runFunctionPasses(optimizedFunctions(module, false), &machine, OptimizeScalars);
    });
    passes.add("cpu-reduce-strength",
               [&machine](Module &module) { reduceStrength(module, machine); });
  }
  if (optimize && !isInstrumented)
    passes.add("cpu-scalar-math", [&machine](Module &module) {
      for (Function &function : module)
        if (!function.isDeclaration() && versionOf(function) != Version::Portable)
          lowerScalarMath(function, vectorUnitOf(function, machine));
    });
  passes.addForKernels("cpu-descriptors", defineDescriptor);
  passes.addPipeline("cpu-sanitize",
                     (optimize ? "globaldce" : "strip-dead-prototypes") + sanitizers);
  return passes;
}

} // namespace dpcxx::cpu
