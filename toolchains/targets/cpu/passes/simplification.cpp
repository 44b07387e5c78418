#include "toolchains/targets/cpu/passes/simplification.hpp"

#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/device/passes/pass_runner.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace dpcxx::cpu {
namespace {

/// Unrolling pays where it turns private arrays into values and indices into constants. But in a
/// gang, a branch or an access to other memory may become several blocks, and gains little by it.
class UnrollCheapLoops : public PassInfoMixin<UnrollCheapLoops> {
public:
  explicit UnrollCheapLoops(int level) : unroll(level), isLast(level == 3) {}

  PreservedAnalyses run(Loop &loop, LoopAnalysisManager &analyses,
                        LoopStandardAnalysisResults &results, LPMUpdater &updater) {
    // A small kernel can afford straight code for its loops over tiles.
    const unsigned most = isLast && startedSmall(*loop.getHeader()->getParent()) ? 64 : 12;
    unsigned costly = 0;
    for (const BasicBlock *block : loop.blocks())
      for (const Instruction &instruction : *block) {
        // Its size is not known yet.
        if (const auto *call = dyn_cast<CallInst>(&instruction);
            call && call->getCalledFunction() && !call->getCalledFunction()->isDeclaration())
          return PreservedAnalyses::all();
        costly += isCostly(instruction, loop);
      }
    if (costly > most || uint64_t(costly) * results.SE.getSmallConstantMaxTripCount(&loop) > most)
      return PreservedAnalyses::all();
    return unroll.run(loop, analyses, results, updater);
  }

private:
  bool startedSmall(const Function &function) {
    constexpr unsigned Small = 300;
    const auto [size, isNew] = firstSizes.try_emplace(&function);
    if (isNew)
      size->second = function.getInstructionCount();
    return size->second < Small;
  }

  static bool isCostly(const Instruction &instruction, const Loop &loop) {
    if (instruction.isTerminator())
      return instruction.getNumSuccessors() > 1 && !loop.isLoopExiting(instruction.getParent());
    if (const Value *address = getLoadStorePointerOperand(&instruction))
      return !loop.isLoopInvariant(address) &&
             !isa<AllocaInst, Argument, GlobalVariable>(getUnderlyingObject(address));
    return instruction.isAtomic();
  }

  LoopFullUnrollPass unroll;
  /// The kernels are whole by now.
  bool isLast;
  DenseMap<const Function *, unsigned> firstSizes;
};

/// LLVM's passes around `UnrollCheapLoops`.
Expected<FunctionPassManager> passesFor(PassRunner &runner, StringRef before, int level,
                                        StringRef after) {
  FunctionPassManager passes;
  if (Error error = runner.builder.parsePassPipeline(passes, before))
    return error;
  passes.addPass(createFunctionToLoopPassAdaptor(UnrollCheapLoops(level)));
  if (Error error = runner.builder.parsePassPipeline(passes, after))
    return error;
  return passes;
}

bool hasLoops(const Function &function) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> backEdges;
  FindFunctionBackedges(function, backEdges);
  return !backEdges.empty();
}

/// Callees come first, and each is tidied before it is copied. That includes the loops over the
/// dimensions of an `id`, which take quadratic time to unroll in a large function.
///
/// Libraries wrap a kernel's body in many functions with one caller each. Such a body waits until
/// the wrappers are gone, and so is copied once rather than into each of them.
class Inliner {
public:
  explicit Inliner(Module &module) {
    CallGraph graph(module);
    for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component)
      for (const CallGraphNode *node : *component)
        if (Function *function = node->getFunction(); function && !function->isDeclaration())
          order.emplace_back(function, component.hasCycle());
  }

  void run(function_ref<void(Function &)> tidy) {
    // A call that stays spills all vectors and keeps its caller's objects in memory, so a few
    // copies of a large function are worth their time.
    constexpr size_t Large = 700, MostGrowth = 2500;
    for (const auto &[function, isRecursive] : order) {
      const bool mayBeInlined = !isRecursive && !function->hasFnAttribute(Attribute::NoInline);
      const size_t postponed = inlineInto(*function, mayBeInlined && isPassedOn(*function));
      tidy(*function);
      const size_t size = function->getInstructionCount() + postponed;
      if (mayBeInlined && isInlineViable(*function).isSuccess() &&
          (size < Large || !function->hasNUsesOrMore(MostGrowth / size + 2) ||
           function->hasFnAttribute(Attribute::AlwaysInline)))
        sizes[function] = size;
      else if (postponed != 0)
        inlineInto(*function, /*mayPostpone=*/false);
    }
  }

private:
  /// Its one caller will take it in.
  static bool isPassedOn(const Function &function) {
    if (!function.hasLocalLinkage() || !function.hasOneUse())
      return false;
    const auto *call = dyn_cast<CallBase>(function.user_back());
    return call && call->getCalledFunction() == &function && !call->isNoInline();
  }

  /// Returns the size of the callees that it has postponed.
  size_t inlineInto(Function &caller, bool mayPostpone) {
    constexpr size_t WorthWaiting = 100;
    struct Site {
      WeakVH call;
      /// The functions that it was copied out of. A pointer may lead back to one of them.
      SmallVector<const Function *, 4> origins;
    };
    std::vector<Site> sites;
    for (Instruction &instruction : instructions(caller))
      if (isa<CallBase>(instruction))
        sites.push_back({&instruction, {}});
    size_t postponed = 0;
    // From the last on, since a split moves all that follows the call.
    while (!sites.empty()) {
      Site site = std::move(sites.back());
      sites.pop_back();
      auto *call = cast_or_null<CallBase>(site.call);
      Function *callee = call ? call->getCalledFunction() : nullptr;
      const auto size = sizes.find(callee);
      if (size == sizes.end() || call->isNoInline() || is_contained(site.origins, callee))
        continue;
      if (mayPostpone && size->second >= WorthWaiting && isPassedOn(*callee)) {
        postponed += size->second;
        continue;
      }
      InlineFunctionInfo info;
      if (!InlineFunction(*call, info, /*MergeAttributes=*/true).isSuccess())
        continue;
      site.origins.push_back(callee);
      for (CallBase *inner : info.InlinedCallSites)
        sites.push_back({inner, site.origins});
      if (callee->use_empty() && callee->hasLocalLinkage() && !callee->hasComdat()) {
        sizes.erase(size);
        callee->eraseFromParent();
      }
    }
    return postponed;
  }

  /// With whether each is recursive.
  std::vector<std::pair<Function *, bool>> order;
  /// Of the functions that are to be inlined, with all that they have postponed.
  DenseMap<const Function *, size_t> sizes;
};

} // namespace

Error inlineCalls(Module &module, TargetMachine &machine, std::optional<unsigned> threshold) {
  if (threshold) {
    applyInlineThreshold(threshold);
    return runPasses(module, &machine, "cgscc(inline,function(sroa,instsimplify,simplifycfg))");
  }
  constexpr StringLiteral Tidy = "sroa,instsimplify,simplifycfg";
  PassRunner runner(module, &machine);
  FunctionPassManager withoutLoops;
  if (Error error = runner.builder.parsePassPipeline(withoutLoops, Tidy))
    return error;
  auto withLoops = passesFor(runner, Tidy, 2, "sroa");
  if (!withLoops)
    return withLoops.takeError();
  Inliner(module).run([&](Function &function) {
    runner.run(hasLoops(function) ? *withLoops : withoutLoops, function);
  });
  return Error::success();
}

Error simplify(Module &module, TargetMachine &machine) {
  PassRunner runner(module, &machine);
  auto passes =
      passesFor(runner,
                "sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,"
                "loop-mssa(loop-rotate,licm),loop(loop-deletion)",
                3, "sroa,gvn<no-pre;no-load-pre>,instcombine<no-verify-fixpoint>,dse,simplifycfg");
  if (!passes)
    return passes.takeError();
  ModulePassManager all;
  if (Error error = runner.builder.parsePassPipeline(all, "globaldce"))
    return error;
  all.addPass(createModuleToFunctionPassAdaptor(std::move(*passes)));
  all.run(module, runner.moduleAnalyses);
  return Error::success();
}

} // namespace dpcxx::cpu
