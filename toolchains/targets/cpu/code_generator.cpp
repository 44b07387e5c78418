#include "toolchains/targets/cpu/code_generator.hpp"

#include "toolchains/device/passes/function_passes.hpp"
#include "toolchains/device/passes/pass_runner.hpp"

#include <llvm/PassInfo.h>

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

class Pipeline : public legacy::PassManager {
public:
  void add(Pass *given) override {
    std::unique_ptr<Pass> pass(given);
    const PassInfo *info = Pass::lookupPassInfo(pass->getPassID());
    const StringRef name = info ? info->getPassArgument() : "";
    if (is_contained(Unwanted, name))
      return;
    PassManager::add(pass.release());
    if (name == "codegenprepare")
      PassManager::add(new SplitLongBlocks);
  }
};

} // namespace

Error reduceStrength(Module &module, TargetMachine &machine) {
  std::vector<Function *> functions;
  for (Function &function : module)
    if (!function.isDeclaration() && !function.hasOptNone())
      functions.push_back(&function);
  return runFunctionPasses(functions, &machine, "loop(canon-freeze,loop-reduce)");
}

Expected<std::string> runCodeGenerator(Module &module, TargetMachine &machine,
                                       CodeGenFileType type) {
  return emitCode(module, machine, type, std::make_unique<Pipeline>());
}

} // namespace dpcxx::cpu
