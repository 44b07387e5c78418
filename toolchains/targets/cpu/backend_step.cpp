#include "toolchains/targets/cpu/backend_step.hpp"

#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/steps/module_files.hpp"
#include "toolchains/targets/cpu/coverage.hpp"
#include "toolchains/targets/cpu/passes/entry_point.hpp"
#include "toolchains/targets/cpu/passes/gpu_habits.hpp"
#include "toolchains/targets/cpu/passes/local_atomics.hpp"
#include "toolchains/targets/cpu/passes/lockstep.hpp"
#include "toolchains/targets/cpu/passes/primitives.hpp"
#include "toolchains/targets/cpu/passes/regions.hpp"
#include "toolchains/targets/cpu/passes/vector_math.hpp"
#include "toolchains/targets/cpu/processors.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace dpcxx::cpu {
namespace {

// Both pipelines are far shorter than -O2: after inlining there is one function for each kernel.
// The first keeps the control flow structured, so it threads no jumps.
constexpr StringLiteral BeforeLoops =
    "globaldce,function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
    "loop-mssa(loop-rotate,licm),loop(indvars,loop-deletion),"
    "loop-unroll<O3;no-partial;no-runtime;no-peeling>,sroa,gvn<no-pre;no-load-pre>,"
    "instcombine<no-verify-fixpoint>,"
    "dse,simplifycfg)";
constexpr StringLiteral AfterLoops =
    "function(mem2reg,simplifycfg,early-cse,instcombine<no-verify-fixpoint>,"
    "loop-mssa(licm,simple-loop-unswitch),simplifycfg,loop-vectorize,early-cse,simplifycfg,"
    "slp-vectorizer,vector-combine,instcombine<no-verify-fixpoint>,loop-mssa(licm),div-rem-pairs)";

/// Clang takes every device function to hold a barrier, and the program to be no shared library.
void dropDeviceAssumptions(Module &module) {
  for (Function &function : module) {
    if (function.isDeclaration() && function.hasDefaultVisibility())
      function.setDSOLocal(false);
    if (primitiveOf(function) < Primitive::WorkGroupBarrier)
      function.setNotConvergent();
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction))
        call->setNotConvergent();
  }
}

void allowFastMathInLibrary(Module &module) {
  for (Function &function : module)
    if (function.getName().starts_with("__dpcxx_"))
      for (Instruction &instruction : instructions(function))
        if (isa<FPMathOperator>(instruction))
          instruction.setFast(true);
}

/// A call keeps a loop from being vectorised, so only large functions with several callers remain.
void markForInlining(Module &module) {
  constexpr size_t Large = 2000;
  DenseMap<const Function *, size_t> inlinedSizes;
  CallGraph graph(module);
  for (CallGraphNode *node : post_order(&graph)) {
    Function *function = node->getFunction();
    if (!function || function->isDeclaration() || function->hasFnAttribute(Attribute::NoInline))
      continue;
    size_t size = function->getInstructionCount();
    for (const auto &[call, callee] : *node)
      size += inlinedSizes.lookup(callee->getFunction());
    if (size < Large || function->hasOneUse()) {
      function->addFnAttr(Attribute::AlwaysInline);
      inlinedSizes[function] = size;
    }
  }
}

Error inlineCalls(std::optional<unsigned> threshold, Module &module, TargetMachine &machine) {
  if (!threshold) {
    markForInlining(module);
    return runPasses(module, &machine, "always-inline");
  }
  applyInlineThreshold(threshold);
  return runPasses(module, &machine, "cgscc(inline,function(sroa,instsimplify,simplifycfg))");
}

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

/// Each copy of a meeting would cost another loop over the work-items, whatever a pragma says.
void keepMeetingsRolled(Function &kernel) {
  const std::vector<CallInst *> meetings = meetingsOf(kernel);
  if (meetings.empty())
    return;
  const LoopInfo loops((DominatorTree(kernel)));
  SmallPtrSet<Loop *, 8> seen;
  for (CallInst *meeting : meetings)
    for (Loop *loop = loops.getLoopFor(meeting->getParent()); loop && seen.insert(loop).second;
         loop = loop->getParentLoop())
      loop->setLoopAlreadyUnrolled();
}

bool hasMeetingsAndTangles(Function &kernel) {
  ReversePostOrderTraversal order(&kernel);
  return !meetingsOf(kernel).empty() &&
         containsIrreducibleCFG<BasicBlock *>(order, LoopInfo(DominatorTree(kernel)));
}

Error verify(const Module &module) {
  std::string problem;
  raw_string_ostream stream(problem);
  if (verifyModule(module, &stream))
    return createStringError("internal error: the work-item loops are malformed: " + problem);
  return Error::success();
}

Error vectorize(Module &module, TargetMachine &machine) {
  for (Function &function : module)
    if (!function.isDeclaration())
      offerVectorMath(function, machine);
  return runPasses(module, &machine, AfterLoops);
}

Error compileKernels(const step::CodeGeneration &options, Module &module, TargetMachine &machine) {
  const bool optimize = optimizationLevelOf(module) != OptimizationLevel::O0;
  const std::string sanitizers = sanitizerPasses(module);
  const bool isBaseline = applyProcessor(module, machine);
  const bool twoVersions = isBaseline && optimize && sanitizers.empty() &&
                           !hasCoverageCounters(module) && !options.relocatable;
  if (twoVersions)
    upgradeToAvx2(module);
  dropDeviceAssumptions(module);
  markMathPure(module);
  limitBuildTime();
  if (options.relaxations.fastMath)
    allowFastMathInLibrary(module);
  if (optimize)
    if (Error error = inlineCalls(options.relaxations.inlineThreshold, module, machine))
      return error;

  auto entries = createEntryPoints(module);
  if (!entries)
    return entries.takeError();
  for (EntryPoint &entry : *entries) {
    // Until its descriptor exists, nothing else keeps an entry point.
    entry.function->setLinkage(GlobalValue::ExternalLinkage);
    keepMeetingsRolled(*entry.function);
  }
  if (optimize)
    if (Error error = runPasses(module, &machine, BeforeLoops))
      return error;

  // The order of meetings comes from the loops, so a `goto` into one must not hide it.
  if (any_of(*entries, [](EntryPoint &entry) { return hasMeetingsAndTangles(*entry.function); }))
    if (Error error = runPasses(module, &machine, "function(lower-switch,fix-irreducible)"))
      return error;

  for (EntryPoint &entry : *entries) {
    entry.function->setLinkage(GlobalValue::InternalLinkage);
    prepareForRegions(*entry.function, optimize);
    if (optimize) {
      synchronizeVolatileStores(*entry.function);
      yieldInSpinLoops(*entry.function);
      runLoopsInLockstep(*entry.function);
      unlockLocalAtomics(*entry.function);
    }
    entry.memory = buildWorkItemLoops(*entry.function, entry.subGroupSize, optimize);
  }
  if (Error error = verify(module))
    return error;

  MapVector<Function *, Function *> portable;
  if (twoVersions)
    portable = makePortableCopies(module);
  Error error = optimize ? vectorize(module, machine) : Error::success();
  for (Function *copy : make_second_range(portable))
    module.getFunctionList().push_back(copy);
  if (error)
    return error;
  for (const EntryPoint &entry : *entries)
    defineDescriptor(entry, portable.lookup(entry.function));
  return runPasses(module, &machine, "strip-dead-prototypes" + sanitizers);
}

Expected<std::string> compileImage(const BackendStep<Path> &options, Module &module) {
  auto machine = createMachine(options.processor, module);
  if (!machine)
    return machine.takeError();
  if (Error error = linkLibrary(module, options.generation.library))
    return error;
  if (Error error = compileKernels(options.generation, module, **machine))
    return error;
  if (options.emit == Output::Ir)
    return formatv("{0}", module).str();
  return emitCode(module, **machine,
                  options.emit == Output::Object ? CodeGenFileType::ObjectFile
                                                 : CodeGenFileType::AssemblyFile);
}

Error runBackend(const BackendStep<Path> &options, Step &step) {
  return generateCode(step, options.image, options.generation, options.output,
                      [&](Module &module) { return compileImage(options, module); });
}

const StepRegistration registration(runBackend);

} // namespace
} // namespace dpcxx::cpu
