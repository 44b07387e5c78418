#include "runtime/src/graphs/dynamic_parameter.hpp"

#include <algorithm>

namespace dpcxx::runtime {
namespace {

using Arguments = ForeignKernelAction::Arguments;

void setArgument(Arguments &arguments, int index, const DynamicParameter::Value &value,
                 Bindings &bindings) {
  const AccessorState *const accessor = stateOf(value.accessor);
  const std::optional<size_t> old = arguments[index].binding;
  arguments[index] = {value.argument};
  if (arguments[index].value.kind != KernelArgument::Kind::Memory)
    return;
  std::optional<size_t> binding = bindings.find(value.accessor);
  if (!binding && old && std::ranges::none_of(arguments, [&](const auto &each) {
        return each.second.binding == old;
      })) {
    binding = old;
    bindings.accessors[*old] = value.accessor;
    bindings.requirements[*old] = accessor->requirement;
  } else if (!binding) {
    binding = bindings.accessors.size();
    bindings.add(value.accessor, accessor->requirement);
  }
  arguments[index].binding = binding;
}

} // namespace

void DynamicParameter::applyAll(CommandGroup &group) {
  CommandGroup::Extras &extras = group.extras();
  if (!extras.parameters.empty() && group.type != NodeType::kernel)
    fail(sycl::errc::invalid, "only a kernel can have a dynamic parameter");
  for (const auto &[argument, parameter] : extras.parameters) {
    if (!group.command.isOneOf<ForeignKernelAction>())
      fail(sycl::errc::feature_not_supported,
           "the captures of a kernel function have no numbers, so a dynamic parameter cannot set "
           "one: use a dynamic_command_group, or update the whole graph");
    const std::lock_guard lock(parameter->mutex);
    const Value &value = parameter->value;
    if (const AccessorState *accessor = stateOf(value.accessor);
        accessor && accessor->requirement.object)
      group.bind(value.accessor);
    if (argument)
      setArgument(extras.arguments, *argument, value, group.command.bindings);
  }
}

void DynamicParameter::addUse(Use use) {
  const std::lock_guard lock(mutex);
  uses.push_back(std::move(use));
}

void DynamicParameter::update(Value next) {
  const std::lock_guard lock(mutex);
  value = std::move(next);
  std::erase_if(uses, [](const Use &use) { return use.body.expired(); });
  for (const Use &use : uses) {
    const auto graph = use.graph.lock();
    const auto body = use.body.lock();
    if (!graph || !body)
      continue;
    if (const AccessorState *accessor = stateOf(value.accessor);
        accessor && accessor->requirement.object)
      graph->checkBuffer(*accessor);
    const std::lock_guard graphLock(graph->mutex);
    const auto changed = std::make_shared<Command>(*body->commands[use.command]);
    setArgument(std::get<ForeignKernelAction>(changed->action).arguments, use.argument, value,
                changed->bindings);
    body->commands[use.command] = changed;
  }
}

} // namespace dpcxx::runtime
