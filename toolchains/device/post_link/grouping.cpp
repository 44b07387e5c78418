// Kernels are compiled and cached in parts. A large kernel is a part by itself. Small ones take
// less time to compile than their tools take to start, so they share parts, which are cut as backup
// programs cut files: each kernel ends a part or not by a hash of its own code, with a chance that
// is proportional to its size. So editing, adding or removing one leaves the other parts as they
// were.
//
// Each part has a copy of its constants. Where that would show, or take much room, all kernels that
// use the constant share a part.
//
// Instances of a template often have the same code. Only the first of them in a group is compiled.
//
// Sizes and hashes here only choose the cuts. A poor one costs time, and never changes a result.
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/device/post_link/passes.hpp"
#include "toolchains/device/post_link/references.hpp"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/StableHashing.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <map>
#include <tuple>

namespace dpcxx {

/// Images load on first use, when a driver may compile all their kernels, so `auto` keeps them
/// small.
constexpr size_t MaxKernelsInAutomaticImage = 64;
/// Each part repeats its file's types and declarations in its debug information.
constexpr uint64_t PartGrowthForDebugging = 8;
constexpr uint64_t MaxBytesOfCopiedConstant = 64 << 10;

namespace {

/// Of a function or variable, with all that it reaches.
struct Summary {
  /// Instructions, if every call were inlined.
  uint64_t size = 0;
  /// Blind to the names of definitions, which shift with edits elsewhere.
  llvm::stable_hash shape = 0;
  /// It has something of which an image must hold one copy.
  bool isIndivisible = false;
  /// One of its constants that parts must not copy.
  const llvm::GlobalVariable *tie = nullptr;
};

llvm::stable_hash shapeOf(const llvm::Type &type) {
  return type.getTypeID() << 16 | type.getPrimitiveSizeInBits().getKnownMinValue();
}

llvm::stable_hash shapeOf(const llvm::Constant &constant) {
  if (const auto *integer = llvm::dyn_cast<llvm::ConstantInt>(&constant))
    return integer->getLimitedValue();
  if (const auto *real = llvm::dyn_cast<llvm::ConstantFP>(&constant))
    return real->getValue().bitcastToAPInt().getLimitedValue();
  const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(constant.stripPointerCasts());
  const auto *data = variable && variable->hasInitializer()
                         ? llvm::dyn_cast<llvm::ConstantDataSequential>(variable->getInitializer())
                         : nullptr;
  return data ? llvm::xxh3_64bits(data->getRawDataValues()) : 0;
}

/// What tells instances of a template apart beside opcodes, types and operands.
llvm::stable_hash detailOf(const llvm::Instruction &instruction) {
  if (const auto *comparison = llvm::dyn_cast<llvm::CmpInst>(&instruction))
    return comparison->getPredicate();
  const llvm::DataLayout &layout = instruction.getDataLayout();
  if (const auto *variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
    return layout.getTypeAllocSize(variable->getAllocatedType()).getKnownMinValue();
  if (const auto *address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction))
    return layout.getTypeAllocSize(address->getSourceElementType()).getKnownMinValue();
  return instruction.getRawSubclassOptionalData();
}

bool mayBeCopied(const llvm::GlobalVariable &variable) {
  return !variable.hasAttribute(EscapingAttribute) &&
         (!variable.hasInitializer() || variable.hasAttribute(VariableAttribute) ||
          variable.getDataLayout().getTypeAllocSize(variable.getValueType()) <=
              MaxBytesOfCopiedConstant);
}

class Summaries {
public:
  Summary of(llvm::GlobalValue &value) {
    if (const auto [found, isNew] = known.try_emplace(&value); !isNew)
      return found->second;
    Summary summary;
    if (auto *function = llvm::dyn_cast<llvm::Function>(&value))
      summary = ofCode(*function);
    else if (auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&value))
      summary = {.isIndivisible =
                     !variable->isConstant() && !variable->hasAttribute(VariableAttribute),
                 .tie = mayBeCopied(*variable) ? nullptr : variable};
    for (const Reference &reference : referencesOf(value)) {
      const Summary reached = of(*reference.target);
      summary.isIndivisible |= reached.isIndivisible;
      if (reached.tie)
        summary.tie = *ties.unionSets(summary.tie ? summary.tie : reached.tie, reached.tie);
    }
    return known[&value] = summary;
  }

  /// Is the same for all constants that are used together, once every kernel has its summary.
  const llvm::GlobalVariable *leaderOf(const llvm::GlobalVariable *tie) const {
    return tie ? ties.getLeaderValue(tie) : nullptr;
  }

private:
  Summary ofCode(llvm::Function &function) {
    Summary summary{.isIndivisible = function.getName().starts_with(AnnotationPrefix)};
    if (function.isDeclaration()) {
      summary.shape = llvm::xxh3_64bits(function.getName());
      return summary;
    }
    std::vector<llvm::stable_hash> words;
    llvm::DenseMap<const llvm::Value *, unsigned> locals;
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      summary.size = llvm::SaturatingAdd<uint64_t>(summary.size, 1);
      locals.try_emplace(&instruction, locals.size());
      llvm::append_values(words, instruction.getOpcode(), shapeOf(*instruction.getType()),
                          detailOf(instruction));
      for (llvm::Value *operand : instruction.operands())
        if (auto *callee = llvm::dyn_cast<llvm::Function>(operand)) {
          const Summary called = of(*callee);
          summary.size = llvm::SaturatingAdd(summary.size, called.size);
          words.push_back(called.shape);
        } else if (const auto *constant = llvm::dyn_cast<llvm::Constant>(operand)) {
          words.push_back(shapeOf(*constant));
        } else {
          words.push_back(locals.try_emplace(operand, locals.size()).first->second);
        }
    }
    summary.shape = llvm::stable_hash_combine(words);
    return summary;
  }

  llvm::DenseMap<const llvm::GlobalValue *, Summary> known;
  llvm::EquivalenceClasses<const llvm::GlobalVariable *> ties;
};

struct Kernel {
  llvm::Function *function;
  /// Its file's place in the link.
  size_t unit;
  KernelRecord record;
  Summary summary;

  /// The module has them by symbol, which changes with the line.
  auto place() const {
    return std::tuple(unit, llvm::StringRef(record.file), record.line, record.column, summary.shape,
                      llvm::StringRef(record.displayName), function->getName());
  }
};

using Group = std::vector<Kernel>;

} // namespace

/// Kernels of different keys stay apart: a device that cannot build one must still run the other.
using GroupKey = std::tuple<size_t, uint64_t, std::array<uint32_t, 3>, uint32_t>;

static GroupKey keyOf(const Kernel &kernel) {
  const KernelRecord &record = kernel.record;
  return {kernel.unit, record.requiredAspects, record.requiredWorkGroupSize,
          record.requiredSubGroupSize};
}

static std::vector<Group> findGroups(llvm::Module &module, const LinkedUnits &units,
                                     SplitMode mode) {
  Summaries summaries;
  Group all;
  for (llvm::Function *function : kernelsOf(module)) {
    const auto *unit = units.find(unitOf(*function));
    all.push_back({function, static_cast<size_t>(unit - units.begin()),
                   getKernelRecord(*function).value_or(KernelRecord()), summaries.of(*function)});
    all.back().summary.isIndivisible |= unit != units.end() && !unit->second.retained.empty();
  }
  llvm::sort(all, [](const Kernel &a, const Kernel &b) { return a.place() < b.place(); });

  std::vector<Group> groups;
  std::map<GroupKey, size_t> indices;
  for (Kernel &kernel : all) {
    kernel.summary.tie = summaries.leaderOf(kernel.summary.tie);
    const auto [index, isNew] =
        indices.try_emplace(mode == SplitMode::Off ? GroupKey() : keyOf(kernel));
    if (isNew || mode == SplitMode::PerKernel) {
      index->second = groups.size();
      groups.emplace_back();
    }
    groups[index->second].push_back(std::move(kernel));
  }
  return groups;
}

/// The hashes only say which kernels are worth comparing. Their code has numbers for the names of
/// private variables, so a kernel stays apart if it could tell its own from another's.
static void takeOutEquals(Group &group, llvm::function_ref<std::string(llvm::Function &)> codeOf,
                          EqualKernels &equals) {
  std::map<llvm::stable_hash, size_t> alike;
  for (const Kernel &kernel : group)
    ++alike[kernel.summary.shape];
  std::map<std::string, const llvm::Function *> firsts;
  Group distinct;
  for (Kernel &kernel : group) {
    const Summary &summary = kernel.summary;
    const llvm::Function *first = kernel.function;
    if (alike[summary.shape] > 1 && !summary.isIndivisible && !summary.tie &&
        !first->getSubprogram())
      first = firsts.try_emplace(codeOf(*kernel.function), first).first->second;
    if (first == kernel.function)
      distinct.push_back(std::move(kernel));
    else
      equals[first].push_back(kernel.function);
  }
  group = std::move(distinct);
}

/// With a `partSize` of 0, only the capacity ends a part.
static std::vector<PartKernels> cutIntoParts(const Group &group, uint64_t partSize,
                                             size_t capacity) {
  // Chance alone would let a few parts grow to many times the usual size.
  constexpr uint64_t LongestRun = 3;
  std::vector<PartKernels> parts;
  // A large kernel does not end the part of the small ones around it.
  std::optional<size_t> open;
  uint64_t openSize = 0;
  size_t unit = 0;
  struct Tie {
    size_t kernels = 0;
    std::optional<size_t> part;
  };
  llvm::DenseMap<const llvm::GlobalVariable *, Tie> ties;
  for (const Kernel &kernel : group)
    ties[kernel.summary.tie].kernels += partSize != 0 && kernel.summary.tie;
  for (const Kernel &kernel : group) {
    if (Tie &tie = ties[kernel.summary.tie]; tie.kernels > 1) {
      if (!tie.part || parts[*tie.part].size() == capacity) {
        tie.part = parts.size();
        parts.emplace_back();
      }
      parts[*tie.part].push_back(kernel.function);
      continue;
    }
    const uint64_t usual =
        partSize * (kernel.function->getSubprogram() ? PartGrowthForDebugging : 1);
    if (usual != 0 && kernel.summary.size >= usual) {
      parts.push_back({kernel.function});
      continue;
    }
    if (!open || (usual != 0 && kernel.unit != unit)) {
      open = parts.size();
      parts.emplace_back();
      openSize = 0;
      unit = kernel.unit;
    }
    parts[*open].push_back(kernel.function);
    openSize = llvm::SaturatingAdd(openSize, kernel.summary.size);
    if (parts[*open].size() == capacity ||
        (usual != 0 &&
         (kernel.summary.shape % usual < kernel.summary.size || openSize >= LongestRun * usual)))
      open.reset();
  }
  return parts;
}

Grouping groupKernels(llvm::Module &module, const LinkedUnits &units, SplitMode mode,
                      step::Parts parts, llvm::function_ref<std::string(llvm::Function &)> codeOf) {
  const size_t capacity = mode == SplitMode::Auto ? MaxKernelsInAutomaticImage : SIZE_MAX;
  std::vector<ImageParts> images;
  EqualKernels equals;
  for (Group &group : findGroups(module, units, mode)) {
    takeOutEquals(group, codeOf, equals);
    const bool isWhole =
        (parts.areImages && mode != SplitMode::Auto) ||
        llvm::any_of(group, [](const Kernel &each) { return each.summary.isIndivisible; });
    size_t room = 0;
    for (PartKernels &part : cutIntoParts(group, isWhole ? 0 : parts.size, capacity)) {
      if (part.size() > room || parts.areImages) {
        images.emplace_back();
        room = capacity;
      }
      room -= part.size();
      images.back().push_back(std::move(part));
    }
  }
  return {std::move(images), std::move(equals)};
}

} // namespace dpcxx
