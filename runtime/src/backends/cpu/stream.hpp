#pragma once

#include "runtime/src/backends/backend.hpp"

#include <optional>

namespace dpcxx::runtime::cpu {

/// Each of its commands runs on at most that many threads.
std::unique_ptr<Stream> createStream(unsigned threads);

/// Null if there is not enough memory.
void *allocateBlock(size_t size, size_t alignment);
/// Freeing memory that a command is still to use is undefined, but programs do it. So the block
/// outlasts the commands since its allocation that hold an address in it, and all such kernels of
/// `users`, or of every stream without those. Other commands, however long, do not delay it.
void freeBlock(void *, std::optional<std::span<Stream *const>> users);

} // namespace dpcxx::runtime::cpu
