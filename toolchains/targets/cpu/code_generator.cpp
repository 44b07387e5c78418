#include "toolchains/targets/cpu/code_generator.hpp"

#include "toolchains/device/passes/pass_runner.hpp"
#include "toolchains/targets/cpu/strip_mining/strip_mining.hpp"

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/RegAllocFast.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/PassInfo.h>
#include <llvm/Transforms/Scalar/LoopStrengthReduce.h>

using namespace llvm;

namespace dpcxx::cpu {
namespace {

constexpr StringLiteral Unwanted[] = {
    "canon-freeze", "loop-reduce",
    // For idioms of ordinary programs.
    "mergeicmps", "consthoist", "partially-inline-libcalls", "x86-partial-reduction", "x86-cf-opt",
    "x86-optimize-leas", "lrshrink",
    // A kernel has no early exit that is worth a prologue of its own.
    "shrink-wrap", "postra-machine-sink"};
/// They gain little where most values are in memory, and some take quadratic time.
constexpr StringLiteral UnwantedInLarge[] = {
    "machine-scheduler",   "machine-sink",     "machine-cse",
    "early-machinelicm",   "machine-combiner", "machinelicm",
    "machine-latecleanup", "x86-avoid-sfb",    "x86-cmov-conversion"};

bool isLarge(const Function &function) {
  constexpr unsigned Large = 3000;
  return isStripMined(function) || function.getInstructionCount() >= Large;
}

/// Instruction selection and scheduling take quadratic time in the length of a block. This must
/// come after CodeGenPrepare, which would join the pieces again.
class SplitLongBlocks : public FunctionPass {
public:
  SplitLongBlocks() : FunctionPass(id) {}
  StringRef getPassName() const override { return "Split long blocks"; }

  bool runOnFunction(Function &function) override {
    std::vector<Instruction *> cuts;
    for (BasicBlock &block : function)
      findCuts(block, cuts);
    // From the last on, since a split moves all that follows it.
    for (Instruction *cut : reverse(cuts))
      cut->getParent()->splitBasicBlock(cut);
    return !cuts.empty();
  }

private:
  /// Few values live on after a store.
  static void findCuts(BasicBlock &block, std::vector<Instruction *> &cuts) {
    constexpr unsigned Long = 200;
    unsigned length = 0;
    for (Instruction &instruction : make_range(block.getFirstInsertionPt(), block.end())) {
      // Variables must stay in the entry block.
      if (isa<AllocaInst>(instruction) && block.isEntryBlock()) {
        cuts.clear();
        length = 0;
      }
      if (++length > Long && !instruction.isTerminator() && !block.getTerminatingMustTailCall() &&
          (isa<StoreInst>(instruction) || length > 2 * Long)) {
        cuts.push_back(instruction.getNextNode());
        length = 0;
      }
    }
  }

  static inline char id = 0;
};

/// The search takes long in a large loop, and the few additions that it saves do not show there. In
/// a short loop they are spent again before it.
struct ReduceSmallLoops : PassInfoMixin<ReduceSmallLoops> {
  static PreservedAnalyses run(Loop &loop, LoopAnalysisManager &analyses,
                               LoopStandardAnalysisResults &results, LPMUpdater &updater) {
    constexpr size_t Small = 80;
    size_t size = 0;
    for (const BasicBlock *block : loop.blocks())
      size += loop.isInnermost() ? block->size() : 0;
    constexpr unsigned FewTrips = 32;
    const unsigned trips = size == 0 ? 0 : results.SE.getSmallConstantMaxTripCount(&loop);
    if (size == 0 || size > Small || (trips != 0 && trips <= FewTrips))
      return PreservedAnalyses::all();
    return LoopStrengthReducePass().run(loop, analyses, results, updater);
  }
};

/// The pipeline has one register allocator for all functions, and that takes most of the time of a
/// large portable version. This runs the allocator of -O0 at the point where -O0 does, and leaves
/// the other nothing to do.
class AllocateUnoptimized : public MachineFunctionPass {
public:
  AllocateUnoptimized() : MachineFunctionPass(id) {}
  StringRef getPassName() const override { return "Allocate registers of unoptimised code"; }

  void getAnalysisUsage(AnalysisUsage &usage) const override {
    usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(MachineFunction &function) override {
    constexpr unsigned Large = 1000;
    if (versionOf(function.getFunction()) != Version::Portable ||
        function.getInstructionCount() < Large)
      return false;
    MachineFunctionAnalysisManager unused;
    RegAllocFastPass().run(function, unused);
    return true;
  }

private:
  static inline char id = 0;
};

class Pipeline : public legacy::PassManager, OptPassGate {
public:
  explicit Pipeline(Module &module)
      : context(module.getContext()), usualGate(context.getOptPassGate()) {
    for (const Function &function : module)
      if (isLarge(function))
        large.insert(("function (" + function.getName() + ")").str());
    context.setOptPassGate(*this);
  }
  ~Pipeline() override { context.setOptPassGate(usualGate); }

  void add(Pass *given) override {
    std::unique_ptr<Pass> pass(given);
    const PassInfo *info = Pass::lookupPassInfo(pass->getPassID());
    const StringRef name = info ? info->getPassArgument() : "";
    if (is_contained(Unwanted, name))
      return;
    PassManager::add(pass.release());
    if (name == "codegenprepare")
      PassManager::add(new SplitLongBlocks);
    else if (name == "twoaddressinstruction")
      PassManager::add(new AllocateUnoptimized);
  }

private:
  bool isEnabled() const override { return !large.empty() || usualGate.isEnabled(); }
  bool shouldRunPass(StringRef pass, StringRef unit) const override {
    if (is_contained(UnwantedInLarge, pass) && large.contains(unit))
      return false;
    return !usualGate.isEnabled() || usualGate.shouldRunPass(pass, unit);
  }

  LLVMContext &context;
  OptPassGate &usualGate;
  /// In the words that the gate is asked in.
  StringSet<> large;
};

} // namespace

void reduceStrength(Module &module, TargetMachine &machine) {
  PassRunner runner(module, &machine);
  FunctionPassManager passes;
  passes.addPass(createFunctionToLoopPassAdaptor(ReduceSmallLoops()));
  for (Function &function : module)
    if (!function.isDeclaration() && !function.hasOptNone() && !isStripMined(function))
      runner.run(passes, function);
}

Expected<std::string> runCodeGenerator(Module &module, TargetMachine &machine,
                                       CodeGenFileType type) {
  return emitCode(module, machine, type, std::make_unique<Pipeline>(module));
}

} // namespace dpcxx::cpu
