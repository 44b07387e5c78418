// Fills memory with a pattern that a driver's own fill does not take.
#pragma once

#include "runtime/src/backends/backend.hpp"

#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace dpcxx::runtime {

/// Repeats the first `done` bytes of `memory` over the rest.
void repeatByCopying(CommandSink &, std::span<std::byte> memory, size_t done);

/// A driver may read a copy's source at any time until the copy ends, so this keeps each pattern.
class PatternCopier {
public:
  void fill(Stream &, std::span<std::byte> memory, std::span<const std::byte> pattern);

private:
  struct Pattern {
    std::vector<std::byte> bytes;
    std::shared_ptr<Marker> copied;
  };

  std::mutex mutex;
  std::deque<Pattern> patterns;
};

} // namespace dpcxx::runtime
