#pragma once

#include "runtime/src/commands/accessor.hpp"
#include "runtime/src/commands/foreign_kernel_action.hpp"
#include "runtime/src/commands/host_task.hpp"
#include "runtime/src/commands/kernel_action.hpp"
#include "runtime/src/commands/memory_actions.hpp"
#include "runtime/src/errors.hpp"
#include "runtime/src/scheduler/queue_state.hpp"

#include <sycl/handler.hpp>

#include <functional>
#include <memory>
#include <utility>
#include <variant>
#include <vector>

namespace dpcxx::runtime {

using Action = std::variant<NoAction, KernelAction, ForeignKernelAction, CopyAction, FillAction,
                            PrefetchAction, HostTask>;

/// What a handler records. It lives on the stack, and allocates only for what it is given.
class CommandGroup {
public:
  explicit CommandGroup(QueueState &queue) : queue(queue), handler(*this) {}
  static CommandGroup &of(sycl::handler &handler) { return handler.m_group; }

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
  /// Submission groups that follow this one, and without which it does not count as complete.
  std::vector<std::function<void(sycl::handler &)>> epilogues;

private:
  void prepareKernel(KernelAction &);
  bool canSkipGraph() const;
  EventPtr submitToGraph();

  Action action;
  bool hasAction = false, updatesHost = false;
  Bindings bindings;
  std::vector<CapturedAccessor> captured;
  /// An epilogue reports the times of the command that it follows.
  std::shared_ptr<Profile> timedBy;
};

} // namespace dpcxx::runtime
