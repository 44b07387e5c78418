#include "toolchains/targets/cpu/processors.hpp"

#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/steps/llvm_setup.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace dpcxx::cpu {

static constexpr StringLiteral Baseline = "x86-64", Upgraded = "dpcxx-upgraded",
                               Copy = "dpcxx-version";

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
  auto target = findLlvmTarget(triple);
  if (!target)
    return target.takeError();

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

static StringRef suffixOf(Version version) {
  return version == Version::Portable ? ".portable" : ".avx512";
}

void addVersion(Version version, ArrayRef<Function *> kernels) {
  MapVector<Function *, Function *> copies;
  for (SmallVector<Function *> pending(kernels); !pending.empty();) {
    Function *function = pending.pop_back_val();
    if (function && function->hasFnAttribute(Upgraded) && copies.try_emplace(function).second)
      for (Instruction &instruction : instructions(function))
        if (isa<CallBase>(instruction))
          for (Value *operand : instruction.operands())
            pending.push_back(dyn_cast<Function>(operand));
  }
  for (auto &[function, copy] : copies) {
    ValueToValueMapTy mapping;
    copy = CloneFunction(function, mapping);
    copy->setName(function->getName() + suffixOf(version));
    copy->setLinkage(GlobalValue::InternalLinkage);
    copy->removeFnAttr(Upgraded);
    copy->addFnAttr(Copy, std::to_string(to_underlying(version)));
    copy->addFnAttr("target-cpu", version == Version::Portable ? Baseline : "x86-64-v4");
    if (version != Version::Portable)
      continue;
    for (Attribute::AttrKind kind :
         {Attribute::AlwaysInline, Attribute::MinSize, Attribute::OptimizeForSize})
      copy->removeFnAttr(kind);
    copy->addFnAttr(Attribute::OptimizeNone);
    copy->addFnAttr(Attribute::NoInline);
  }
  // The versions pass vectors in different registers, so each calls only its own functions.
  for (auto &[function, copy] : copies)
    function->replaceUsesWithIf(copy, [&](Use &use) {
      auto *call = dyn_cast<CallBase>(use.getUser());
      return call && versionOf(*call->getFunction()) == version;
    });
}

Version versionOf(const Function &function) {
  return Version(function.getFnAttributeAsParsedInteger(Copy));
}

Function *findVersion(const Function &function, Version version) {
  StringRef name = function.getName();
  if (versionOf(function) != Version::Main)
    name.consume_back(suffixOf(versionOf(function)));
  return function.getParent()->getFunction((name + suffixOf(version)).str());
}

VectorUnit vectorUnitOf(const Function &function, const TargetMachine &machine) {
  const Triple &triple = machine.getTargetTriple();
  if (triple.getArch() != Triple::x86_64)
    return {};
  const TargetSubtargetInfo &processor = *machine.getSubtargetImpl(function);
  const bool hasAvx2 = processor.checkFeatures("+avx2");
  const bool hasAvx512 = processor.checkFeatures("+avx512bw,+avx512dq,+avx512vl");
  const bool isNarrow = function.getFnAttribute("prefer-vector-width").getValueAsString() == "256";
  return {.bits = hasAvx512 && !isNarrow ? 512U
                  : hasAvx2              ? 256U
                                         : 128U,
          .hasMaskedAccess = processor.checkFeatures("+avx"),
          .hasGather = hasAvx2,
          .hasMaskRegisters = hasAvx512,
          .hasFma = processor.checkFeatures("+fma"),
          .hasMathLibrary = triple.isOSGlibc()};
}

void useVectorUnit(Function &function, const VectorUnit &unit) {
  if (unit.bits == 512)
    function.addFnAttr("min-legal-vector-width", "512");
  // In its place the code generator would write a branch and a load for each lane.
  if (unit.hasGather) {
    const StringRef features = function.getFnAttribute("target-features").getValueAsString();
    function.addFnAttr("target-features",
                       (features + (features.empty() ? "" : ",") + "+fast-gather").str());
  }
}

} // namespace dpcxx::cpu
