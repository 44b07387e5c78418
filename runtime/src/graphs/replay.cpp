#include "runtime/src/graphs/replay.hpp"

#include "runtime/src/errors.hpp"

#include <map>
#include <tuple>

namespace dpcxx::runtime {

class Replay::NodeTarget final : public IssueTarget {
public:
  NodeTarget(Replay &owner, GraphBuilder &builder) : owner(owner) {
    device = &owner.device;
    sink = &builder;
  }

  void *scratch(size_t size) override {
    return owner.scratchBlocks
        .emplace_back(allocateScratch(size),
                      [device = device](void *block) { device->freeUnused(block); })
        .get();
  }
  uint32_t *counters(size_t count) override {
    constexpr std::byte Zero[1] = {};
    return static_cast<uint32_t *>(filled(Zero, count * sizeof(uint32_t)));
  }
  const void *constants(std::span<const std::byte> bytes) override { return filled(bytes, 1); }

private:
  void *filled(std::span<const std::byte> pattern, size_t count) {
    void *const block = scratch(pattern.size() * count);
    sink->fill(block, pattern, count);
    return block;
  }

  Replay &owner;
};

Replay::Replay(std::vector<Step> members, DeviceState &device, Replay *spent)
    : steps(std::move(members)), device(device) {
  std::map<std::tuple<MemoryObject *, size_t, size_t>, size_t> known;
  for (const Step &step : steps) {
    if (step.command->library)
      libraries.insert(step.command->library);
    const auto &[accessors, requirements] = step.command->bindings;
    std::vector<size_t> &own = places.emplace_back();
    for (size_t i = 0; i < accessors.size(); ++i) {
      const Requirement &need = requirements[i];
      const auto [entry, isNew] =
          known.try_emplace({need.object.get(), need.begin, need.end}, merged.accessors.size());
      if (isNew)
        merged.add(accessors[i], need);
      merged.requirements[entry->second].needsContents |= need.needsContents;
      merged.requirements[entry->second].writes |= need.writes;
      own.push_back(entry->second);
    }
  }
  try {
    buildNative(spent);
  } catch (const sycl::exception &) {
    // A stream gives the same results, and reports any error that is the commands' own.
    scratchBlocks.clear();
  }
}

Replay::~Replay() {
  if (device.isLost())
    std::ignore = native.release();
}

Bindings Replay::bindingsOf(size_t step, const Bindings &placed) const {
  Bindings own = steps[step].command->bindings;
  for (size_t i = 0; i < places[step].size(); ++i)
    own.requirements[i].address = placed.address(places[step][i]);
  return own;
}

void Replay::buildNative(Replay *spent) {
  // A native graph holds addresses, and a buffer's copy on the host may move.
  const MemorySpace space = memorySpaceOf(device);
  const auto builder =
      space || merged.accessors.empty() ? device.native.createGraphBuilder() : nullptr;
  if (!builder)
    return;
  Bindings placed = merged;
  {
    const std::lock_guard lock(graphMutex());
    for (Requirement &each : placed.requirements)
      each.address = each.object->addressIn(space) + each.begin;
  }
  NodeTarget target(*this, *builder);
  for (size_t index = 0; index < steps.size(); ++index) {
    builder->beginNode(steps[index].predecessors);
    const Bindings own = bindingsOf(index, placed);
    std::visit(
        [&](const auto &action) {
          if constexpr (requires { action.issue(target, own); })
            action.issue(target, own);
          else
            fail(sycl::errc::feature_not_supported, "the command needs a stream");
        },
        steps[index].command->action);
  }
  native = builder->finish(spent ? std::move(spent->native) : nullptr);
}

void Replay::issue(Timeline &timeline, const Bindings &placed) const {
  if (native) {
    for (const void *library : libraries)
      timeline.noteLaunchFrom(library);
    return native->launch(*timeline.stream);
  }
  for (size_t index = 0; index < steps.size(); ++index)
    if (const Command &command = *steps[index].command; places[index].empty())
      command.issue(timeline, command.bindings);
    else
      command.issue(timeline, bindingsOf(index, placed));
}

} // namespace dpcxx::runtime
