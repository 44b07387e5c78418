#pragma once

#include "runtime/src/graphs/plan.hpp"

#include <memory>
#include <set>
#include <vector>

namespace dpcxx::runtime {

/// The device commands of a graph between its host tasks. They run as a native graph where the
/// driver can make one of them, and otherwise one after another in a stream.
class Replay final : public Batch {
public:
  /// May take the native graph of `spent`, if that is not null.
  Replay(std::vector<Step>, DeviceState &, Replay *spent);
  ~Replay() override;

  /// All that its commands need.
  const Bindings &bindings() const { return merged; }
  const void *library() const { return libraries.empty() ? nullptr : *libraries.begin(); }
  void issue(Timeline &, const Bindings &) const override;

private:
  class NodeTarget;

  Bindings bindingsOf(size_t step, const Bindings &placed) const;
  void buildNative(Replay *spent);

  const std::vector<Step> steps;
  DeviceState &device;
  std::set<const void *> libraries;
  Bindings merged;
  /// For each step, where its bindings are in `merged`.
  std::vector<std::vector<size_t>> places;
  /// The nodes of a native graph may overlap, so each has its own.
  std::vector<std::shared_ptr<void>> scratchBlocks;
  std::unique_ptr<NativeGraph> native;
};

} // namespace dpcxx::runtime
