#pragma once

#include "runtime/src/commands/accessor.hpp"
#include "runtime/src/commands/dispatch.hpp"
#include "runtime/src/commands/recorder.hpp"
#include "runtime/src/errors.hpp"

#include <sycl/ext/oneapi/experimental/graph.hpp>
#include <sycl/handler.hpp>

#include <functional>
#include <memory>
#include <utility>
#include <vector>

namespace dpcxx::runtime {

using NodeType = sycl::ext::oneapi::experimental::node_type;

/// Memory that a command graph owns.
struct GraphAllocation {
  void *address = nullptr;
  size_t size = 0;
  bool isZeroed = false;
};

/// What a handler records. It lives on the stack, and allocates only for what it is given.
class CommandGroup {
public:
  /// What few groups have, kept apart so that the others do not pay for it.
  struct Extras {
    std::shared_ptr<BundleState> bundle;
    SpecializationValues specializationValues;
    ForeignKernelAction::Arguments arguments;
    /// With the index of the argument that each sets; none for one that is only required.
    std::vector<std::pair<std::optional<int>, std::shared_ptr<DynamicParameter>>> parameters;
    std::shared_ptr<Runnable> graph;
    /// One of the dependencies, if any is in a command graph.
    std::shared_ptr<RecordedCommand> recordedDependency;
    GraphAllocation allocation;
    /// For a memory pool's commands, which cannot be recorded.
    std::function<void(const EventPtr &)> onSubmitted;
  };

  /// A group that `isForGraph` is not submitted, and its queue gives only a device and a context.
  explicit CommandGroup(QueueState &queue, bool isForGraph = false)
      : queue(queue), handler(*this), isForGraph(isForGraph) {
    queue.device.throwIfLost();
  }

  template <typename Kind, typename... Parts> Kind &setAction(NodeType newType, Parts &&...parts) {
    if (std::exchange(hasAction, true))
      refuseSecondAction();
    type = newType;
    return command.action.emplace<Kind>(std::forward<Parts>(parts)...);
  }
  KernelAction &setKernel(const sycl::detail::kernel_closure &, const sycl::detail::launch_shape &);
  /// Returns the index of a buffer accessor, which it adds if it is new.
  size_t bind(const sycl::detail::accessor_handle &);
  /// Makes the command's only effect that the host's copy is current.
  void setUpdateHost(const sycl::detail::accessor_handle &);
  Extras &extras();

  /// Whether, as far as is known by now, the command goes into a command graph.
  bool isRecorded() const;
  /// Completes the command for a command graph. Throws if the device cannot run it.
  CommandPtr takeCommand();
  /// May return null unless the event is wanted.
  EventPtr submit(bool wantsEvent = true);

  QueueState &queue;
  sycl::handler handler;
  Ordering ordering;
  NodeType type = NodeType::empty;
  Command command;

private:
  [[noreturn]] static void refuseSecondAction();
  void prepare();
  void prepareKernel(KernelAction &);
  bool hasStreams() const;
  Bindings bindStreams(KernelAction &);
  EventPtr submitWithStreams();
  EventPtr submitWithExtras();

  const bool isForGraph;
  bool hasAction = false;
  std::vector<CapturedAccessor> captured;
  std::unique_ptr<Extras> rare;
};

} // namespace dpcxx::runtime
