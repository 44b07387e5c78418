#include "toolchains/targets/cpu/strip_mining/slots.hpp"

#include "toolchains/targets/cpu/passes/item_storage.hpp"
#include "toolchains/targets/cpu/passes/primitives.hpp"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/IntEqClasses.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/IR/InstIterator.h>

#include <map>

using namespace llvm;

namespace dpcxx::cpu {

Type *storedAs(Type *type) {
  if (!type->isIntOrIntVectorTy())
    return type;
  const unsigned bits = type->getScalarSizeInBits();
  return type->getWithNewBitWidth(bits == 1 ? 32 : std::max(8U, bit_ceil(bits)));
}

bool isPhiInSlot(const Value &value, const Strips &strips) {
  const auto *phi = dyn_cast<PHINode>(&value);
  return phi && strips.isWide(phi) && !strips.keptLoopOf(phi->getParent());
}

bool isPassedDirectly(const Instruction &source, const Instruction &place, const Strips &strips) {
  if (isPhiInSlot(source, strips) || strips.stripOf(&source) != strips.stripOf(&place))
    return false;
  const Loop *loop = strips.keptLoopOf(source.getParent());
  return source.getParent() == place.getParent() ||
         (loop && loop == strips.keptLoopOf(place.getParent()));
}

namespace {

/// From a first position to before a second. An instruction reads at an even position, and writes
/// at the next.
using Interval = std::pair<unsigned, unsigned>;
/// Sorted, and with gaps between them.
using LiveRange = SmallVector<Interval, 2>;

void normalize(LiveRange &range) {
  sort(range);
  LiveRange joined;
  for (const Interval &interval : range)
    if (!joined.empty() && interval.first <= joined.back().second)
      joined.back().second = std::max(joined.back().second, interval.second);
    else
      joined.push_back(interval);
  range = std::move(joined);
}

bool overlap(const LiveRange &a, const LiveRange &b) {
  if (a.size() > b.size())
    return overlap(b, a);
  return any_of(a, [&](Interval own) {
    const auto *other = partition_point(b, [&](Interval each) { return each.second <= own.first; });
    return other != b.end() && other->first < own.second;
  });
}

class Allocator {
public:
  Allocator(Function &function, const Strips &strips) : function(function), strips(strips) {
    unsigned position = 0;
    for (const Instruction &instruction : instructions(function)) {
      positions[&instruction] = position += 2;
      if (isSyncPoint(instruction))
        syncPoints.emplace_back(position, position + 1);
    }
    for (const BasicBlock &block : function) {
      numbers[&block] = blocks.size();
      blocks.push_back({positions.at(&block.front()), positions.at(&block.back()) + 2, {}});
    }
    for (const BasicBlock &block : function)
      for (const BasicBlock *before : predecessors(&block))
        blocks[numbers.at(&block)].predecessors.push_back(numbers.at(before));
  }

  Slots run() {
    for (Instruction &user : instructions(function))
      findReads(user);
    for (const auto &[value, places] : reads)
      ranges.push_back(rangeOf(*value, places));
    coalesce();
    return scan();
  }

private:
  void findReads(Instruction &user) {
    if (isPhiInSlot(user, strips))
      reads.try_emplace(&user);
    if (strips.isRepeated(&user))
      return;
    const auto *phi = dyn_cast<PHINode>(&user);
    const Strips::Strip *strip = strips.stripOf(&user);
    for (const Use &use : user.operands())
      strips.forEachSource(use, [&](Instruction &source) {
        const Instruction &place = phi ? phi->getIncomingBlock(use)->back() : user;
        if (isPassedDirectly(source, place, strips))
          return;
        const bool crosses = strip && strips.crossingOf(user) != 0;
        reads[&source].emplace_back(place.getParent(), crosses ? positions.at(strip->back()) + 2
                                                               : positions.at(&place) + 1);
      });
  }

  /// Blocks, with the position up to which the value must live there.
  using Places = SmallVector<std::pair<const BasicBlock *, unsigned>, 2>;

  LiveRange rangeOf(const Instruction &value, const Places &places) const {
    // The edges into a block write all its phis at once.
    const unsigned own = numbers.at(value.getParent());
    const unsigned start =
        isPhiInSlot(value, strips) ? blocks[own].start : positions.at(&value) + 1;
    LiveRange range = {{start, start + 1}};
    BitVector liveIn(blocks.size()), liveOut(blocks.size());
    SmallVector<unsigned> pending;
    for (const auto &[block, end] : places) {
      const unsigned number = pending.emplace_back(numbers.at(block));
      range.emplace_back(number == own ? start : blocks[number].start, end);
      assert(range.back().first < end);
    }
    while (!pending.empty()) {
      const unsigned number = pending.pop_back_val();
      if (number == own || liveIn[number])
        continue;
      liveIn.set(number);
      for (const unsigned before : blocks[number].predecessors) {
        liveOut.set(before);
        pending.push_back(before);
      }
    }
    for (const unsigned number : liveOut.set_bits())
      if (const unsigned from = number == own ? start : blocks[number].start;
          from == range.back().second)
        range.back().second = blocks[number].end;
      else
        range.emplace_back(from, blocks[number].end);
    normalize(range);
    return range;
  }

  void coalesce() {
    webs.grow(reads.size());
    for (const auto [number, value] : enumerate(make_first_range(reads))) {
      if (!isPhiInSlot(*value, strips))
        continue;
      for (const Value *incoming : value->operands()) {
        const auto *found = reads.find(dyn_cast<Instruction>(incoming));
        if (found == reads.end())
          continue;
        const unsigned a = webs.findLeader(number), b = webs.findLeader(found - reads.begin());
        if (overlap(ranges[a], ranges[b]))
          continue;
        const unsigned leader = webs.join(a, b);
        ranges[leader].append(std::exchange(ranges[leader == a ? b : a], {}));
        normalize(ranges[leader]);
      }
    }
  }

  Slots scan() {
    std::vector<unsigned> leaders;
    for (const unsigned number : seq<unsigned>(ranges.size()))
      if (!ranges[number].empty())
        leaders.push_back(number);
    sort(leaders, [&](unsigned a, unsigned b) {
      return std::tie(ranges[a][0], a) < std::tie(ranges[b][0], b);
    });

    struct Area {
      AllocaInst *variable = nullptr;
      uint64_t size = 0;
      /// For each size, the slots by the position at which they become free.
      std::map<uint64_t, std::multimap<unsigned, uint64_t>> slots;
    } areas[2];
    IRBuilder<> builder(&function.getEntryBlock().front());
    std::vector<Slot> chosen(ranges.size());
    for (const unsigned leader : leaders) {
      Area &area = areas[overlap(ranges[leader], syncPoints)];
      if (!area.variable)
        area.variable = builder.CreateAlloca(builder.getInt8Ty());
      const uint64_t size = function.getDataLayout().getTypeStoreSize(
          storedAs((reads.begin() + leader)->first->getType()));
      auto &slots = area.slots[size];
      const bool isReused = !slots.empty() && slots.begin()->first <= ranges[leader].front().first;
      const uint64_t offset =
          isReused ? slots.extract(slots.begin()).mapped()
                   : std::exchange(area.size, area.size + alignTo(size, SlotAlignment));
      slots.emplace(ranges[leader].back().second, offset);
      chosen[leader] = {area.variable, offset};
    }
    for (const Area &area : areas)
      if (area.variable) {
        area.variable->setAllocatedType(ArrayType::get(builder.getInt8Ty(), area.size));
        area.variable->setAlignment(SlotAlignment);
      }
    if (areas[0].variable)
      markAsScratch(*areas[0].variable);

    Slots slots;
    for (const auto [number, value] : enumerate(make_first_range(reads)))
      slots[value] = chosen[webs.findLeader(number)];
    return slots;
  }

  Function &function;
  const Strips &strips;
  DenseMap<const Instruction *, unsigned> positions;
  /// Each value may walk all blocks, so they are in a plain array.
  struct Block {
    unsigned start, end;
    SmallVector<unsigned, 2> predecessors;
  };
  std::vector<Block> blocks;
  DenseMap<const BasicBlock *, unsigned> numbers;
  LiveRange syncPoints;
  /// The values that need a slot. Their places here are their numbers.
  MapVector<const Instruction *, Places> reads;
  /// The leader of a web has the range of all its values.
  std::vector<LiveRange> ranges;
  IntEqClasses webs;
};

} // namespace

Slots assignSlots(Function &function, const Strips &strips) {
  return Allocator(function, strips).run();
}

} // namespace dpcxx::cpu
