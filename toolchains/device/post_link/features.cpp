#include "runtime/abi/image_table.hpp"
#include "toolchains/device/device_abi.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/device/post_link/passes.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace dpcxx {

namespace {

struct Features {
  uint64_t aspects = 0;
  uint32_t flags = 0;

  void operator|=(Features other) {
    aspects |= other.aspects;
    flags |= other.flags;
  }
};

} // namespace

static Features needs(abi::Aspect aspect) {
  return {.aspects = uint64_t{1} << llvm::to_underlying(aspect)};
}

static Features featuresOfBuiltin(const llvm::Function &builtin) {
  // A native constant is set when the image is built, not for each launch.
  const bool isSwitchEmulated = !DeviceAbi::of(*builtin.getParent()).hasSpecializationConstants();
  return llvm::StringSwitch<Features>(builtin.getName())
      .Cases({"__dpcxx_atomic_u64", "__dpcxx_atomic_f64", "__dpcxx_compare_exchange_u64"},
             needs(abi::Aspect::Atomic64))
      .Case("__dpcxx_clock_sub_group", needs(abi::Aspect::ClockSubGroup))
      .Case("__dpcxx_clock_work_group", needs(abi::Aspect::ClockWorkGroup))
      .Case("__dpcxx_clock_device", needs(abi::Aspect::ClockDevice))
      .Case("__dpcxx_clock_realtime", needs(abi::Aspect::ClockRealtime))
      .Case("__dpcxx_fits_in_int", {.flags = abi::IdsFitInInt})
      .Case("__dpcxx_local_memory", {.flags = abi::UsesLocalMemory})
      .Case(ReadSpecializationConstant, {.flags = abi::UsesSpecializationConstants})
      .Case(AnnotationsEnabled, {.flags = isSwitchEmulated ? abi::UsesSpecializationConstants : 0u})
      .Case(DeviceGlobalAddress, {.flags = abi::UsesDeviceGlobals})
      .Cases({"printf", "vprintf", "__assert_fail"}, {.flags = abi::Prints})
      .Default({});
}

static bool containsDouble(const llvm::Type *type) {
  return type->isDoubleTy() || llvm::any_of(type->subtypes(), containsDouble);
}

static bool involves(const llvm::Instruction &instruction, bool (*isWanted)(const llvm::Type *)) {
  return isWanted(instruction.getType()) ||
         llvm::any_of(instruction.operands(),
                      [&](const llvm::Value *operand) { return isWanted(operand->getType()); });
}

/// A device without fp64 refuses a module that so much as declares the type.
static bool usesDouble(const llvm::Instruction &instruction) {
  if (const auto *variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
    return containsDouble(variable->getAllocatedType());
  if (const auto *address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
    return containsDouble(address->getSourceElementType());
  return involves(instruction, containsDouble);
}

/// Any device can move halves around as bits.
static bool computesWithHalf(const llvm::Instruction &instruction) {
  const bool computes = llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::FCmpInst,
                                  llvm::IntrinsicInst, llvm::CastInst>(instruction) &&
                        !llvm::isa<llvm::BitCastInst>(instruction);
  return computes && involves(instruction, [](const llvm::Type *type) {
           return type->getScalarType()->isHalfTy();
         });
}

static bool isAtomic64(const llvm::Instruction &instruction) {
  return instruction.isAtomic() && involves(instruction, [](const llvm::Type *type) {
           return type->isIntegerTy(64) || type->isDoubleTy();
         });
}

static uint64_t aspectsRequiredBy(const llvm::Instruction &instruction) {
  if (!isCallTo(instruction, "__dpcxx_require_aspect"))
    return 0;
  const auto *aspect = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(0));
  return aspect ? uint64_t{1} << aspect->getLimitedValue(63) : 0;
}

static Features featuresOf(const llvm::Function &function,
                           llvm::DenseMap<const llvm::Function *, Features> &known) {
  if (const auto [found, isNew] = known.try_emplace(&function); !isNew)
    return found->second;
  Features features = function.isDeclaration() ? featuresOfBuiltin(function) : Features();
  for (const llvm::Instruction &instruction : llvm::instructions(function)) {
    if (usesDouble(instruction))
      features |= needs(abi::Aspect::Fp64);
    if (computesWithHalf(instruction))
      features |= needs(abi::Aspect::Fp16);
    if (isAtomic64(instruction))
      features |= needs(abi::Aspect::Atomic64);
    features.aspects |= aspectsRequiredBy(instruction);
    for (const llvm::Value *operand : instruction.operands())
      if (const auto *callee = llvm::dyn_cast<llvm::Function>(operand))
        features |= featuresOf(*callee, known);
  }
  return known[&function] = features;
}

void propagateFeatures(llvm::Module &module) {
  llvm::DenseMap<const llvm::Function *, Features> known;
  for (llvm::Function *kernel : kernelsOf(module)) {
    const Features features = featuresOf(*kernel, known);
    KernelRecord record = getKernelRecord(*kernel).value_or(KernelRecord());
    record.requiredAspects |= features.aspects;
    record.flags |= features.flags;
    setKernelRecord(*kernel, record);
  }
}

} // namespace dpcxx
