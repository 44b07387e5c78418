#pragma once

#include "runtime/src/scheduler/buffer_state.hpp"

#include <cstddef>
#include <optional>
#include <vector>

namespace dpcxx::runtime {

/// The buffer accessors of a command group, and side by side what each requires.
struct Bindings {
  std::vector<sycl::detail::accessor_handle> accessors;
  std::vector<Requirement> requirements;

  void add(const sycl::detail::accessor_handle &accessor, const Requirement &requirement) {
    accessors.push_back(accessor);
    requirements.push_back(requirement);
  }
  std::optional<size_t> find(const sycl::detail::accessor_handle &accessor) const {
    for (size_t i = 0; i < accessors.size(); ++i)
      if (accessors[i] == accessor)
        return i;
    return std::nullopt;
  }
  const Region &region(size_t index) const { return stateOf(accessors[index])->region; }
  /// Of the buffer; known once the command is scheduled.
  std::byte *address(size_t index) const { return requirements[index].address; }
};

} // namespace dpcxx::runtime
