// One run of a command: choosing its timeline, placing its data, finding its hazards and starting
// it.
#pragma once

#include "runtime/src/commands/command.hpp"
#include "runtime/src/scheduler/queue_state.hpp"

#include <vector>

namespace dpcxx::runtime {

/// What a run follows, and how it is timed.
struct Ordering {
  std::vector<EventPtr> dependencies;
  QueueState::Barrier barrier = QueueState::Barrier::None;
  /// Without one, a run in a profiled queue gets its own, if it `isTimed`.
  std::shared_ptr<Profile> profile;
  bool isTimed = true;
};

std::shared_ptr<Profile> startProfile(QueueState &);

/// May return null unless the event is wanted.
EventPtr dispatch(QueueState &, Command &&, Ordering &&, bool wantsEvent = true);
EventPtr dispatch(QueueState &, const CommandPtr &, Ordering &&);

} // namespace dpcxx::runtime
