// What command groups know of command graphs.
#pragma once

#include "runtime/src/scheduler/event.hpp"

#include <memory>

namespace dpcxx::runtime {

class CommandGroup;

/// A graph that takes the commands of queues.
class Recorder {
public:
  virtual ~Recorder() = default;
  /// The group's queue starts to record if it does not, which a dependency may ask of it.
  virtual EventPtr record(CommandGroup &) = 0;
};

struct RecordedCommand {
  std::weak_ptr<Recorder> graph;
  size_t node;
};

/// An executable graph.
class Runnable {
public:
  virtual ~Runnable() = default;
  /// In place of the group's own command, which is empty.
  virtual EventPtr run(CommandGroup &) = 0;
};

} // namespace dpcxx::runtime
