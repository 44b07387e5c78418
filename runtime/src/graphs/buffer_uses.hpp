#pragma once

#include "runtime/src/scheduler/memory_object.hpp"

#include <map>
#include <optional>
#include <vector>

namespace dpcxx::runtime {

/// Which nodes of a command graph have last used which bytes of each buffer. That gives the edges
/// that accessors imply.
class BufferUses {
public:
  /// Appends the nodes that a new one with this requirement has to follow.
  void findConflicts(const Requirement &, std::vector<size_t> &nodes) const;
  void add(const Requirement &, size_t node);

private:
  struct Uses {
    std::optional<size_t> writer;
    std::vector<size_t> readers;
  };

  /// By the first byte of each run that has the same uses.
  std::map<std::shared_ptr<MemoryObject>, std::map<size_t, Uses>> objects;
};

} // namespace dpcxx::runtime
