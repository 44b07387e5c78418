#include "toolchains/targets/cpu/vectorizer/remarks.hpp"

#include "support/sycl_headers.hpp"
#include "toolchains/targets/cpu/vectorizer/widen.hpp"
#include "wrapper/kernel_record.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace dpcxx::cpu {

static constexpr char PassName[] = "cpu-vectorize";

static bool wantsRemarks(const Function &function) {
  return versionOf(function) == Version::Main &&
         function.getContext().getDiagHandlerPtr()->isMissedOptRemarkEnabled(PassName);
}

/// The user's own line rather than that of a SYCL header. Null if there is none.
static const DILocation *placeOf(const Instruction &instruction) {
  const DILocation *place = instruction.getDebugLoc().get();
  while (place && (place->getLine() == 0 || isSyclHeader(place->getFilename())))
    place = place->getInlinedAt();
  return place;
}

static void remark(const Function &function, const DILocation *place, const Twine &text) {
  OptimizationRemarkMissed message(PassName, "LaneByLane", DebugLoc(place), &function.front());
  message << (Twine(isKernel(function) ? "in the kernel '" : "in the function '") +
              demangle(function.getName().split(".gang").first) + "', " + text)
                 .str();
  function.getContext().diagnose(message);
}

void remarkOnKernel(const Function &kernel, StringRef reason) {
  if (!wantsRemarks(kernel))
    return;
  const DILocation *first = nullptr;
  for (const Instruction &instruction : instructions(kernel))
    first = first ? first : placeOf(instruction);
  remark(kernel, first, "work-items run one by one: " + reason);
}

void remarkOnInstructions(const Divergence &divergence, const VectorUnit &unit,
                          function_ref<StringRef(const CallInst &)> reasonFor) {
  const Function &function = *divergence.order[0].block->getParent();
  if (!wantsRemarks(function))
    return;
  for (const Instruction &instruction : instructions(function)) {
    if (instruction.isTerminator() || isa<PHINode>(instruction) ||
        wideningOf(instruction, divergence, unit) != Widening::LaneByLane)
      continue;
    std::string what = std::string("a '") + instruction.getOpcodeName() + "' instruction";
    const auto *call = dyn_cast<CallInst>(&instruction);
    if (call && call->getCalledFunction())
      what = "the call of '" + demangle(call->getCalledFunction()->getName()) + "'";
    else if (instruction.isAtomic())
      what = "an atomic operation";
    else if (isa<LoadInst, StoreInst>(instruction))
      what = std::string("a ") + instruction.getOpcodeName() + " at scattered addresses";
    remark(function, placeOf(instruction),
           what +
               " runs lane by lane: " + (call ? reasonFor(*call) : "it has no vector form here"));
  }
}

} // namespace dpcxx::cpu
