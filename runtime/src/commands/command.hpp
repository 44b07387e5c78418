// A command is a value: what to do, and which buffers that needs. It holds nothing of any one run,
// so a command graph can keep it and run it many times. dispatch.hpp gives it a place and a time.
#pragma once

#include "runtime/src/commands/foreign_kernel_action.hpp"
#include "runtime/src/commands/host_task.hpp"
#include "runtime/src/commands/kernel_action.hpp"
#include "runtime/src/commands/memory_actions.hpp"
#include "runtime/src/commands/print_action.hpp"
#include "runtime/src/scheduler/timeline.hpp"

#include <memory>
#include <variant>

namespace dpcxx::runtime {

/// Several commands of a device, issued as one.
class Batch {
public:
  virtual ~Batch() = default;
  virtual void issue(Timeline &, const Bindings &) const = 0;
};

struct BatchAction {
  std::shared_ptr<const Batch> batch;

  void issue(Timeline &timeline, const Bindings &bindings) const {
    batch->issue(timeline, bindings);
  }
};

/// An action that a native graph can hold is issued to an `IssueTarget`, any other to a `Timeline`.
using Action = std::variant<NoAction, KernelAction, ForeignKernelAction, CopyAction, FillAction,
                            CopyRowsAction, FillRowsAction, PrefetchAction, BatchAction,
                            NativeCommand, UpdateHostAction, PrintAction, HostTask>;

struct Command {
  /// libstdc++'s `holds_alternative` searches the types at run time.
  template <typename... Kinds> bool isOneOf() const { return (std::get_if<Kinds>(&action) || ...); }
  bool isForHost() const { return isOneOf<HostTask, UpdateHostAction, PrintAction>(); }
  /// `placed` is a copy of the bindings that has their addresses.
  void issue(Timeline &timeline, const Bindings &placed) const {
    std::visit([&](const auto &each) { each.issue(timeline, placed); }, action);
  }

  Action action;
  Bindings bindings;
  /// Memory that must last until the command is complete.
  std::shared_ptr<const void> keptAlive = {};
  /// The `__dso_handle` of the library whose code the command runs, or null.
  const void *library = nullptr;
};

using CommandPtr = std::shared_ptr<const Command>;

} // namespace dpcxx::runtime
