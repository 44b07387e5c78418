// Copies, fills and prefetches, of USM and of accessors.
#pragma once

#include "runtime/src/commands/bindings.hpp"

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

  void issue(Timeline &, const Bindings &) const;
};

struct FillAction {
  Operand destination;
  /// A string, since a short one needs no allocation.
  std::string pattern;
  size_t size;

  void issue(Timeline &, const Bindings &) const;
};

struct PrefetchAction {
  const void *address;
  size_t size;

  void issue(Timeline &, const Bindings &) const;
};

/// Runs on the host. A buffer that is not to write back works in a copy of the user's memory.
struct UpdateHostAction {
  size_t binding;

  void issue(Timeline &, const Bindings &) const;
};

/// A command that only orders others, or whose requirements are all its work.
struct NoAction {
  void issue(Timeline &, const Bindings &) const {}
};

} // namespace dpcxx::runtime
