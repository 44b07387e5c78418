// Runs the work-items of a group one after another, as coroutines.
//
// At each collective a work-item notes where to resume, and gives way to the next. Around the
// kernel's own blocks goes this scheduler:
//
//   do                                   a round for each work-group barrier
//     for each sub-group
//       do                               a round for each collective of the sub-group
//         for each of its work-items
//           switch (resumePoints[item])  into the kernel's blocks, which come back here
//       while a work-item waits for the sub-group
//   while a work-item waits for the work-group
//
// Nothing depends on the shape of the control flow, or on a value being the same in all work-items.
// A kernel without collectives is just the body of three loops.
//
// Each work-item has its own element of an array for each variable, and for each value that is live
// where it resumes. Those values are stored where they are defined and loaded where they are used.
// No other value is used on a path from a resume point that avoids its definition, so definitions
// still dominate their uses.
//
// A collective of a sub-group publishes one value for each lane, waits, and reads one lane's. Lanes
// run in order, so a reduction or scan publishes running totals. Rounds use the two halves of the
// exchange buffer in turn: the first lane publishes again before the last has read.
#include "runtime/src/backends/opencl/spirv/work_item_loops.hpp"

#include "runtime/src/arithmetic.hpp"
#include "runtime/src/backends/opencl/spirv/builder.hpp"
#include "runtime/src/backends/opencl/spirv/liveness.hpp"

#include <algorithm>
#include <cassert>
#include <map>
#include <utility>

namespace dpcxx::runtime::spirv {

bool isCollective(const Instruction &instruction) {
  const Op op = instruction.op;
  return op == Op::ControlBarrier || (op >= Op::GroupIAdd && op <= Op::GroupSMax) ||
         op == Op::GroupNonUniformBallot || op == Op::GroupNonUniformShuffle;
}

namespace {

enum Scope : uint32_t { WorkGroupScope = 2, SubGroupScope = 3 };
enum GroupOperation : uint32_t { Reduce, InclusiveScan, ExclusiveScan };
/// The other resume points are the labels of their blocks.
constexpr uint32_t Finished = 0;

using Axes = std::array<Id, 3>;

class LoopBuilder : Builder {
public:
  LoopBuilder(Module &module, std::vector<Block> kernel, const LoopOptions &options)
      : Builder(module), options(options), group(options.group), kernel(std::move(kernel)) {
    for (const Block &block : this->kernel)
      for (const Instruction &instruction : block.code)
        if (isCollective(instruction)) {
          const bool isOfSubGroup = scopeOf(instruction) == SubGroupScope;
          subGroupsWait |= isOfSubGroup && options.subGroupSize > 1;
          suspends |= !isOfSubGroup || subGroupsWait;
        }
  }

  /// Returns the capacity in work-items.
  size_t build(Function &function) {
    itemCount = multiply(multiply(group.size[0], group.size[1]), group.size[2]);
    fullSubGroup = number(options.subGroupSize);
    writtenHalf = readHalf = number(0);
    if (suspends)
      schedule();
    else
      forEachItem([&](const Axes &localId) { runItem(localId); });
    perform(Op::Return);
    const size_t capacity = declareItemArrays();
    function.blocks = takeBlocks();
    return capacity;
  }

private:
  /// An array with `rowLength` elements for each work-item.
  struct ItemArray {
    Id id, elementType;
    uint64_t rowLength;
  };

  Scope scopeOf(const Instruction &collective) const {
    const uint32_t scope = module.valueOf(collective.operands.at(0));
    if (scope != SubGroupScope && (scope != WorkGroupScope || collective.op != Op::ControlBarrier))
      refuse("a group instruction of the scope " + std::to_string(scope));
    return static_cast<Scope>(scope);
  }

  Id newItemArray(Id elementType, uint64_t rowLength = 1) {
    return itemArrays.emplace_back(ItemArray{module.newId(), elementType, rowLength}).id;
  }

  size_t declareItemArrays() {
    uint64_t itemSize = 0;
    for (const ItemArray &array : itemArrays)
      itemSize += module.sizeOf(array.elementType) * array.rowLength;
    const size_t fitting = options.stackSize / std::max<uint64_t>(itemSize, 1);
    // Without collectives, each work-item ends before the next begins.
    const size_t rows = suspends ? std::clamp<size_t>(fitting, 1, options.maxWorkGroupSize) : 1;
    for (const ItemArray &array : itemArrays)
      declareVariable(module.pointerTo(arrayOf(array.elementType, rows * array.rowLength)),
                      array.id);
    return fitting == 0 ? 0 : suspends ? rows : options.maxWorkGroupSize;
  }

  void forEachItem(const std::function<void(const Axes &localId)> &body) {
    const Id zero = number(0), one = number(1);
    forEach(zero, group.size[2], one, [&](Id z) {
      forEach(zero, group.size[1], one, [&](Id y) {
        forEach(zero, group.size[0], one, [&](Id x) {
          item = add(multiply(add(multiply(z, group.size[1]), y), group.size[0]), x);
          body({x, y, z});
        });
      });
    });
  }

  /// Runs `round` until no work-item sets the flag in it.
  void repeatRounds(Id &flag, const std::function<void()> &round) {
    flag = variable(boolean);
    doWhile([&] {
      store(flag, truth(false));
      round();
      return load(boolean, flag);
    });
  }

  void schedule() {
    resumePoints = newItemArray(u32);
    const Axes localIds = {newItemArray(u64), newItemArray(u64), newItemArray(u64)};
    forEachItem([&](const Axes &localId) {
      store(element(u32, resumePoints, item), constant(kernel.front().label, u32));
      for (size_t axis = 0; axis < 3; ++axis)
        store(element(u64, localIds[axis], item), localId[axis]);
    });
    const auto runItems = [&](Id begin, Id end) {
      forEach(begin, end, number(1), [&](Id index) {
        item = index;
        Axes localId;
        for (size_t axis = 0; axis < 3; ++axis)
          localId[axis] = load(u64, element(u64, localIds[axis], item));
        runItem(localId);
      });
    };
    const auto runSubGroup = [&](Id first) {
      const Id half = variable(u64), end = minimum(add(first, fullSubGroup), itemCount);
      store(half, number(0));
      repeatRounds(waitsForSubGroup, [&] {
        readHalf = load(u64, half);
        writtenHalf = subtract(fullSubGroup, readHalf);
        store(half, writtenHalf);
        runItems(first, end);
      });
    };
    repeatRounds(waitsForWorkGroup, [&] {
      if (subGroupsWait)
        forEach(number(0), itemCount, fullSubGroup, runSubGroup);
      else
        runItems(number(0), itemCount);
    });
  }

  void defineBuiltIn(Id pointer, BuiltInKind kind, const Axes &localId) {
    const auto setVector = [&](const Axes &axes) {
      store(pointer, compute(Op::CompositeConstruct, u64x3, {axes.begin(), axes.end()}));
    };
    const auto setScalar = [&](Id value) { store(pointer, compute(Op::UConvert, u32, {value})); };
    switch (kind) {
      using enum BuiltInKind;
    case NumWorkgroups:
      return setVector(group.count);
    case WorkgroupSize:
      return setVector(group.size);
    case WorkgroupId:
      return setVector(group.id);
    case LocalInvocationId:
      return setVector(localId);
    case GlobalInvocationId: {
      Axes globalId;
      for (size_t axis = 0; axis < 3; ++axis)
        globalId[axis] = add(multiply(group.id[axis], group.size[axis]), localId[axis]);
      return setVector(globalId);
    }
    case SubgroupSize:
      return setScalar(laneCount);
    case SubgroupMaxSize:
      return setScalar(fullSubGroup);
    case NumSubgroups:
      return setScalar(
          compute(Op::UDiv, u64, {add(itemCount, number(options.subGroupSize - 1)), fullSubGroup}));
    case SubgroupId:
      return setScalar(compute(Op::UDiv, u64, {item, fullSubGroup}));
    case SubgroupLocalInvocationId:
      return setScalar(lane);
    }
    refuse("the built-in variable " + std::to_string(static_cast<uint32_t>(kind)));
  }

  /// Makes the variable's id stand for the work-item's row of an array.
  void defineVariable(const Instruction &original) {
    if (original.operands.size() > 1)
      refuse("a private variable with an initialiser");
    const uint32_t *decoration = module.decorationOf(original.result, Alignment);
    const uint32_t alignment = std::max(decoration ? *decoration : 0, 8u);
    const uint64_t size = module.sizeOf(module.pointeeOf(original.type));
    const uint64_t rowLength = roundUp(size, alignment) / 8;
    const Id array = newItemArray(u64, rowLength);
    module.annotations.push_back({Op::Decorate, 0, 0, {array, Alignment, alignment}});
    const Id row = element(u64, array, suspends ? multiply(item, number(rowLength)) : number(0));
    append({Op::Bitcast, original.type, original.result, {row}});
  }

  void runItem(const Axes &localId) {
    lane = compute(Op::UMod, u64, {item, fullSubGroup});
    laneCount = minimum(subtract(itemCount, subtract(item, lane)), fullSubGroup);
    for (const auto &[pointer, kind] : options.builtIns)
      defineBuiltIn(declareVariable(pointer.type, pointer.result), kind, localId);
    for (const Instruction &instruction : kernel.front().code)
      if (instruction.op == Op::Variable)
        defineVariable(instruction);
    const Id resumePoint = suspends ? load(u32, element(u32, resumePoints, item)) : 0;
    const size_t first = blocks.size();
    nextItem = module.newId();
    copyKernel();

    Instruction dispatch = {Op::Branch, 0, 0, {kernel.front().label}};
    if (suspends) {
      std::set<Id> points;
      for (const auto &[index, flag] : suspensions)
        points.insert(blocks[index + 1].label);
      keepAcrossSuspensions(first, findLiveValues(std::span(blocks).subspan(first), points));
      points.insert(kernel.front().label);
      dispatch = {Op::Switch, 0, 0, {resumePoint, nextItem}};
      for (const Id point : points)
        dispatch.operands.insert(dispatch.operands.end(), {point, point});
    }
    blocks[first - 1].code.push_back(std::move(dispatch));
    blocks.push_back({nextItem});
  }

  void copyKernel() {
    const size_t first = blocks.size();
    std::map<Id, Id> lastPartOf;
    for (const Block &block : kernel) {
      blocks.push_back({block.label});
      for (const Instruction &instruction : block.code) {
        if (isCollective(instruction))
          lowerCollective(instruction);
        else if (instruction.op == Op::Return || instruction.op == Op::Unreachable)
          leave(Finished);
        else if (instruction.op != Op::Variable)
          append(instruction);
      }
      lastPartOf[block.label] = blocks.back().label;
    }
    for (Block &block : std::span(blocks).subspan(first))
      for (Instruction &phi : block.code)
        for (size_t i = 1; phi.op == Op::Phi && i < phi.operands.size(); i += 2)
          phi.operands[i] = lastPartOf.at(phi.operands[i]);
  }

  void leave(uint32_t resumePoint) {
    if (suspends)
      store(element(u32, resumePoints, item), constant(resumePoint, u32));
    perform(Op::Branch, {nextItem});
  }

  /// The branch that this leaves is for `findLiveValues`, and goes afterwards.
  void suspend(Scope scope) {
    if (scope == SubGroupScope && !subGroupsWait)
      return;
    assert(suspends);
    suspensions[blocks.size() - 1] = scope == SubGroupScope ? waitsForSubGroup : waitsForWorkGroup;
    const Id resumePoint = module.newId();
    perform(Op::Branch, {resumePoint});
    blocks.push_back({resumePoint});
  }

  /// Emits the blocks from `first` on anew, with the live values in memory.
  void keepAcrossSuspensions(size_t first, const std::map<Id, Id> &liveTypes) {
    std::map<Id, Id> arrays;
    for (const auto &[value, type] : liveTypes)
      arrays[value] = newItemArray(type);
    std::vector<Block> old(std::move_iterator(blocks.begin() + first),
                           std::move_iterator(blocks.end()));
    blocks.resize(first);

    // A phi's operand is loaded at the end of the block that it comes from.
    std::map<Id, std::map<Id, Id>> loadsAtEnd;
    for (Block &block : old)
      for (Instruction &phi : block.code)
        for (size_t i = 0; phi.op == Op::Phi && i < phi.operands.size(); i += 2)
          if (Id &value = phi.operands[i]; arrays.contains(value))
            value = loadsAtEnd[phi.operands[i + 1]].emplace(value, module.newId()).first->second;

    const auto slotOf = [&](Id value) { return element(liveTypes.at(value), arrays[value], item); };
    for (Block &block : old) {
      blocks.push_back({block.label});
      std::vector<Id> unsaved;
      for (Instruction &instruction : block.code) {
        if (instruction.op != Op::Phi) {
          for (const Id value : std::exchange(unsaved, {}))
            store(slotOf(value), value);
          instruction.forEachId([&](Id &id) {
            if (arrays.contains(id))
              id = load(liveTypes.at(id), slotOf(id));
          });
        }
        if (&instruction == &block.code.back())
          for (const auto &[value, copy] : loadsAtEnd[block.label])
            append({Op::Load, liveTypes.at(value), copy, {slotOf(value)}});
        if (arrays.contains(instruction.result))
          unsaved.push_back(instruction.result);
        append(instruction);
      }
      assert(unsaved.empty() && "a block ends in a branch");
      if (const auto suspension = suspensions.find(blocks.size() - 1);
          suspension != suspensions.end()) {
        blocks.back().code.pop_back();
        store(suspension->second, truth(true));
        leave(block.code.back().operands.at(0));
      }
    }
  }

  Id laneSlot(Id type, Id half, Id whose) {
    Id &buffer = exchangeBuffers[type];
    if (!buffer)
      buffer = variable(arrayOf(type, uint64_t{2} * options.subGroupSize));
    return element(type, buffer, add(half, whose));
  }

  void publish(Id type, Id value) {
    store(laneSlot(type, writtenHalf, lane), value);
    suspend(SubGroupScope);
  }

  Id readLane(Id type, Id whose) { return load(type, laneSlot(type, readHalf, whose)); }

  Id combine(Op op, Id type, Id left, Id right) {
    if (op == Op::GroupIAdd || op == Op::GroupFAdd)
      return compute(op == Op::GroupIAdd ? Op::IAdd : Op::FAdd, type, {left, right});
    const Op keepsLeft = op == Op::GroupUMin   ? Op::ULessThan
                         : op == Op::GroupSMin ? Op::SLessThan
                         : op == Op::GroupUMax ? Op::UGreaterThan
                                               : Op::SGreaterThan;
    return compute(Op::Select, type, {compute(keepsLeft, boolean, {left, right}), left, right});
  }

  Id identityOf(Op op, Id type) {
    const uint64_t sign = uint64_t{1} << (8 * module.sizeOf(type) - 1);
    return constant(op == Op::GroupUMin   ? sign | (sign - 1)
                    : op == Op::GroupSMin ? sign - 1
                    : op == Op::GroupSMax ? sign
                                          : 0,
                    type);
  }

  Id fold(Op op, Id type, uint32_t operation, Id value) {
    const Id isFirst = compute(Op::IEqual, boolean, {lane, number(0)});
    const Id previousLane = subtract(lane, minimum(lane, number(1)));
    const Id before = load(type, laneSlot(type, writtenHalf, previousLane));
    const Id total = compute(Op::Select, type, {isFirst, value, combine(op, type, before, value)});
    publish(type, total);
    if (operation == Reduce)
      return readLane(type, subtract(laneCount, number(1)));
    return operation == InclusiveScan
               ? total
               : compute(Op::Select, type, {isFirst, identityOf(op, type), before});
  }

  void lowerCollective(const Instruction &collective) {
    const auto &[op, type, result, operands, position] = collective;
    if (op == Op::ControlBarrier) {
      // The work-group is one thread, so only a wider scope needs a fence.
      if (module.valueOf(operands.at(1)) < WorkGroupScope)
        perform(Op::MemoryBarrier, {operands.at(1), operands.at(2)});
      suspend(scopeOf(collective));
    } else if (op == Op::GroupNonUniformShuffle) {
      publish(type, operands.at(1));
      const Id source = compute(Op::UConvert, u64, {operands.at(2)});
      append({Op::CopyObject,
              type,
              result,
              {readLane(type, compute(Op::UMod, u64, {source, fullSubGroup}))}});
    } else if (op == Op::GroupNonUniformBallot) {
      const Id bit = compute(Op::ShiftLeftLogical, u64, {number(1), lane});
      const Id vote = compute(Op::Select, u64, {operands.at(1), bit, number(0)});
      const Id votes = fold(Op::GroupIAdd, u64, Reduce, vote);
      const Id upper = compute(Op::ShiftRightLogical, u64, {votes, number(32)});
      append({Op::CompositeConstruct,
              type,
              result,
              {compute(Op::UConvert, u32, {votes}), compute(Op::UConvert, u32, {upper}),
               constant(0, u32), constant(0, u32)}});
    } else {
      append({Op::CopyObject, type, result, {fold(op, type, operands.at(1), operands.at(2))}});
    }
  }

  const LoopOptions &options;
  const WorkGroup &group;
  const std::vector<Block> kernel;
  bool suspends = false, subGroupsWait = false;

  // The scheduler's values. They dominate the kernel's blocks, and are fresh on resuming.
  Id itemCount = 0, fullSubGroup = 0, item = 0, lane = 0, laneCount = 0;
  Id writtenHalf = 0, readHalf = 0;
  // Its variables, and the label at which it goes on.
  Id resumePoints = 0, waitsForWorkGroup = 0, waitsForSubGroup = 0, nextItem = 0;
  /// By the type of their elements.
  std::map<Id, Id> exchangeBuffers;
  std::vector<ItemArray> itemArrays;
  /// The flag that a block sets as it gives way, by the block's index. The next block resumes.
  std::map<size_t, Id> suspensions;
};

} // namespace

size_t addWorkItemLoops(Module &module, Function &function, const LoopOptions &options) {
  return LoopBuilder(module, std::move(function.blocks), options).build(function);
}

} // namespace dpcxx::runtime::spirv
