#include "runtime/src/backends/fill_by_copying.hpp"

#include <algorithm>

namespace dpcxx::runtime {

void repeatByCopying(CommandSink &sink, std::span<std::byte> memory, size_t done) {
  for (; done < memory.size(); done *= 2)
    sink.copy(memory.data() + done, memory.data(), std::min(done, memory.size() - done));
}

void PatternCopier::fill(Stream &stream, std::span<std::byte> memory,
                         std::span<const std::byte> pattern) {
  const std::lock_guard lock(mutex);
  while (!patterns.empty() && patterns.front().copied && patterns.front().copied->isReached())
    patterns.pop_front();
  Pattern kept{.bytes = {pattern.begin(), pattern.end()}};
  stream.copy(memory.data(), kept.bytes.data(), pattern.size());
  patterns.push_back(std::move(kept));
  patterns.back().copied = stream.mark(false);
  repeatByCopying(stream, memory, pattern.size());
}

} // namespace dpcxx::runtime
