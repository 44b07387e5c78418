#pragma once

#include "runtime/src/graphs/graph.hpp"

#include <memory>
#include <vector>

namespace dpcxx::runtime {

/// A kernel argument that can be changed in all the nodes that have it.
struct DynamicParameter {
  struct Value {
    KernelArgument argument = {};
    /// Gives the argument its memory, if it needs any.
    sycl::detail::accessor_handle accessor = {};
  };
  struct Use {
    std::weak_ptr<Graph> graph;
    std::weak_ptr<NodeBody> body;
    size_t command;
    int argument;
  };

  /// Gives a group the values that its parameters have now.
  static void applyAll(CommandGroup &);
  void addUse(Use);
  void update(Value);

private:
  /// Taken before a graph's.
  ObjectMutex mutex;
  Value value;
  std::vector<Use> uses;
};

} // namespace dpcxx::runtime
