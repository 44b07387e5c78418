#include "runtime/src/backends/cpu/memory.hpp"

#include "runtime/src/arithmetic.hpp"
#include "runtime/src/backends/cpu/thread_pool.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include <sys/mman.h>

namespace dpcxx::runtime::cpu {

// The C library's allocator, with the exact size, lets AddressSanitizer see overruns.
void *allocateMemory(size_t size, size_t alignment) {
  constexpr size_t CacheLines = 128, HugePage = size_t(2) << 20;
  void *block = nullptr;
  if (posix_memalign(&block, std::max(alignment, CacheLines), size) != 0)
    return nullptr;
  if (size >= 2 * HugePage) {
    const size_t skipped = -reinterpret_cast<uintptr_t>(block) % HugePage;
    madvise(static_cast<char *>(block) + skipped, (size - skipped) / HugePage * HugePage,
            MADV_HUGEPAGE);
  }
  return block;
}

/// Calls `action(offset, size)` for pieces of a block, which are multiples of `unit`.
template <typename Action> static void inPieces(size_t size, size_t unit, Action action) {
  struct Pieces final : Loop {
    Pieces(size_t size, size_t piece, Action action) : size(size), piece(piece), action(action) {}
    void run(uint64_t begin, uint64_t end) override {
      action(begin * piece, std::min<size_t>(end * piece, size) - begin * piece);
    }
    size_t size, piece;
    Action action;
  };
  constexpr size_t Piece = 256 << 10;
  Pieces pieces(size, roundUp(Piece, unit), action);
  if (size != 0)
    ThreadPool::instance().share(pieces, (size - 1) / pieces.piece + 1, /*looksBrief=*/false);
}

void copyMemory(void *destination, const void *source, size_t size) {
  const auto to = reinterpret_cast<uintptr_t>(destination);
  const auto from = reinterpret_cast<uintptr_t>(source);
  if (to - from < size || from - to < size) {
    std::memmove(destination, source, size);
    return;
  }
  inPieces(size, 1, [=](size_t offset, size_t length) {
    std::memcpy(static_cast<char *>(destination) + offset,
                static_cast<const char *>(source) + offset, length);
  });
}

void fillMemory(void *destination, std::span<const std::byte> pattern, size_t count) {
  if (pattern.empty())
    return;
  const bool isOneByte = std::ranges::count(pattern, pattern.front()) == std::ssize(pattern);
  inPieces(pattern.size() * count, pattern.size(), [=](size_t offset, size_t length) {
    char *start = static_cast<char *>(destination) + offset;
    if (isOneByte) {
      std::memset(start, static_cast<int>(pattern.front()), length);
      return;
    }
    // The source of each copy doubles until it is about to leave the first-level cache.
    constexpr size_t Cached = 8 << 10;
    std::memcpy(start, pattern.data(), pattern.size());
    for (size_t done = pattern.size(), step = done; done < length;) {
      std::memcpy(start + done, start, std::min(step, length - done));
      done += step;
      if (step < Cached)
        step = done;
    }
  });
}

} // namespace dpcxx::runtime::cpu
