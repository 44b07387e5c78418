// Copies, fills and prefetches, of USM and of accessors.
#pragma once

#include "runtime/src/commands/bindings.hpp"
#include "runtime/src/scheduler/issue_target.hpp"

#include <cstddef>
#include <optional>
#include <string>

namespace dpcxx::runtime {

/// An address, or an accessor by its index in the bindings.
struct Operand {
  const void *address = nullptr;
  std::optional<size_t> binding;
};

struct CopyAction {
  Operand destination, source;
  size_t size;

  void issue(IssueTarget &, const Bindings &) const;
};

struct FillAction {
  Operand destination;
  /// A string, since a short one needs no allocation.
  std::string pattern;
  size_t size;

  void issue(IssueTarget &, const Bindings &) const;
};

struct CopyRowsAction {
  void *destination;
  const void *source;
  size_t destinationPitch, sourcePitch;
  Rows rows;

  void issue(IssueTarget &, const Bindings &) const;
};

struct FillRowsAction {
  void *destination;
  std::string pattern;
  size_t pitch;
  Rows rows;

  void issue(IssueTarget &, const Bindings &) const;
};

struct PrefetchAction {
  const void *address;
  size_t size;

  void issue(IssueTarget &, const Bindings &) const;
};

/// Runs on the host. A buffer that is not to write back works in a copy of the user's memory.
struct UpdateHostAction {
  size_t binding;

  void issue(Timeline &, const Bindings &) const;
};

/// A command that only orders others, or whose requirements are all its work.
struct NoAction {
  void issue(IssueTarget &, const Bindings &) const {}
};

} // namespace dpcxx::runtime
