#pragma once

#include "runtime/src/commands/accessor.hpp"
#include "runtime/src/commands/foreign_kernel_action.hpp"
#include "runtime/src/commands/host_task.hpp"
#include "runtime/src/commands/kernel_action.hpp"
#include "runtime/src/commands/memory_actions.hpp"
#include "runtime/src/commands/print_action.hpp"
#include "runtime/src/errors.hpp"
#include "runtime/src/scheduler/queue_state.hpp"

#include <sycl/handler.hpp>

#include <memory>
#include <utility>
#include <variant>
#include <vector>

namespace dpcxx::runtime {

using Action = std::variant<NoAction, KernelAction, ForeignKernelAction, CopyAction, FillAction,
                            PrefetchAction, UpdateHostAction, PrintAction, HostTask>;

/// What a handler records. It lives on the stack, and allocates only for what it is given.
class CommandGroup {
public:
  explicit CommandGroup(QueueState &queue) : queue(queue), handler(*this) {
    queue.device.throwIfLost();
  }

  template <typename Kind, typename... Parts> Kind &setAction(Parts &&...parts) {
    if (std::exchange(hasAction, true))
      fail(sycl::errc::invalid, "a command group can hold only one kernel, copy or host task");
    return action.emplace<Kind>(std::forward<Parts>(parts)...);
  }
  KernelAction &setKernel(const sycl::detail::kernel_closure &, const sycl::detail::launch_shape &);
  /// Returns the index of a buffer accessor, which it adds if it is new.
  size_t bind(const sycl::detail::accessor_handle &);
  /// Makes the command's only effect that the host's copy is current.
  void setUpdateHost(const sycl::detail::accessor_handle &);
  EventPtr submit();

  QueueState &queue;
  sycl::handler handler;
  std::vector<EventPtr> dependencies;
  QueueState::Barrier barrier = QueueState::Barrier::None;
  std::shared_ptr<const void> keptAlive;
  std::shared_ptr<BundleState> bundle;
  SpecializationValues specializationValues;
  ForeignKernelAction::Arguments arguments;
  /// The `__dso_handle` of the library whose code the command runs, or null.
  const void *library = nullptr;

private:
  void prepareKernel(KernelAction &);
  bool canSkipGraph() const;
  EventPtr submitToGraph();
  Bindings bindStreams(KernelAction &);
  EventPtr submitWithStreams(KernelAction &);

  Action action;
  bool hasAction = false;
  Bindings bindings;
  std::vector<CapturedAccessor> captured;
  /// Printing reports the times of its kernel.
  std::shared_ptr<Profile> timedBy;
};

} // namespace dpcxx::runtime
