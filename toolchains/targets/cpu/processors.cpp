#include "toolchains/targets/cpu/processors.hpp"

#include "toolchains/device/passes/image_tools.hpp"
#include "wrapper/kernel_record.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace dpcxx::cpu {

static constexpr StringLiteral Baseline = "x86-64", Upgraded = "dpcxx-upgraded",
                               CopySuffix = ".portable";

Expected<std::unique_ptr<TargetMachine>> createMachine(std::string processor,
                                                       const Module &module) {
  const Triple &triple = module.getTargetTriple();
  if (triple.getArch() == Triple(sys::getProcessTriple()).getArch()) {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    InitializeNativeTargetAsmParser();
  } else {
    InitializeAllTargetInfos();
    InitializeAllTargets();
    InitializeAllTargetMCs();
    InitializeAllAsmPrinters();
    InitializeAllAsmParsers();
  }
  std::string problem;
  const Target *target = TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    return createStringError(problem);

  if (processor.empty())
    processor = triple.getArch() == Triple::x86_64 ? Baseline : "generic";
  else if (!std::unique_ptr<MCSubtargetInfo>(target->createMCSubtargetInfo(triple, "", ""))
                ->isCPUStringValid(processor))
    return createStringError(Twine("unknown processor '") + processor + "'");
  TargetOptions options;
  options.FunctionSections = options.DataSections = true;
  options.DebuggerTuning = DebuggerKind::GDB;
  const bool optimize = optimizationLevelOf(module) != OptimizationLevel::O0;
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(triple, processor, "", options, Reloc::PIC_, std::nullopt,
                                  optimize ? CodeGenOptLevel::Default : CodeGenOptLevel::None));
}

bool applyProcessor(Module &module, const TargetMachine &machine) {
  bool isBaseline = true;
  for (Function &function : module) {
    if (function.isDeclaration())
      continue;
    const StringRef own = function.getFnAttribute("target-cpu").getValueAsString();
    if (own.empty() || own == Baseline || own == "generic") {
      SmallVector<StringRef> features = {
          function.getFnAttribute("target-features").getValueAsString(),
          machine.getTargetFeatureString()};
      erase(features, "");
      function.addFnAttr("target-cpu", machine.getTargetCPU());
      function.addFnAttr("target-features", join(features, ","));
    }
    // Whoever turns a feature off wants no version that has it.
    const StringRef features = function.getFnAttribute("target-features").getValueAsString();
    isBaseline &= function.getFnAttribute("target-cpu").getValueAsString() == Baseline &&
                  !features.contains("avx") && !features.contains('-');
  }
  return isBaseline;
}

void upgradeToAvx2(Module &module) {
  for (Function &function : module)
    if (!function.isDeclaration()) {
      function.addFnAttr("target-cpu", "x86-64-v3");
      function.addFnAttr(Upgraded);
    }
}

std::vector<Function *> makePortableCopies(Module &module) {
  MapVector<Function *, Function *> copies;
  for (Function &function : module)
    if (function.hasFnAttribute(Upgraded))
      copies[&function] = nullptr;
  for (auto &[function, copy] : copies) {
    ValueToValueMapTy mapping;
    copy = CloneFunction(function, mapping);
    copy->setName(function->getName() + CopySuffix);
    clearKernelRecord(*copy);
    copy->setLinkage(GlobalValue::InternalLinkage);
    copy->addFnAttr("target-cpu", Baseline);
    for (Attribute::AttrKind kind :
         {Attribute::AlwaysInline, Attribute::MinSize, Attribute::OptimizeForSize})
      copy->removeFnAttr(kind);
    copy->addFnAttr(Attribute::OptimizeNone);
    copy->addFnAttr(Attribute::NoInline);
  }
  // The two versions pass vectors in different registers, so neither calls the other.
  SetVector<Function *> portable;
  portable.insert_range(make_second_range(copies));
  for (auto &[function, copy] : copies) {
    function->replaceUsesWithIf(copy, [&](Use &use) {
      auto *call = dyn_cast<CallBase>(use.getUser());
      return call && portable.contains(call->getFunction());
    });
    copy->removeFromParent();
  }
  return {portable.begin(), portable.end()};
}

Function *portableCopyOf(const Function &function) {
  return function.getParent()->getFunction((function.getName() + CopySuffix).str());
}

} // namespace dpcxx::cpu
