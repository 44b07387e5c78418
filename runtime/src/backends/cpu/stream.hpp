#pragma once

#include "runtime/src/backends/backend.hpp"

namespace dpcxx::runtime::cpu {

std::unique_ptr<Stream> createStream();

/// Null if there is not enough memory.
void *allocateBlock(size_t size, size_t alignment);
/// Freeing memory that a command is still to use is undefined, but programs do it. So the block
/// outlasts the commands since its allocation that hold an address in it, and all such kernels of
/// `user`, or of every stream if that is null. Other commands, however long, do not delay it.
void freeBlock(void *, const Stream *user);

} // namespace dpcxx::runtime::cpu
