// Ordinary host memory that is page-locked for fast copies. The driver refuses a copy that is only
// partly in such memory, so copies are cut at its ends. Only whole pages are locked, which leaves
// no doubt about the bytes next to them.
#pragma once

#include <cstddef>

namespace dpcxx::runtime::cuda {

// These are hints, and need a context.
void pinHostMemory(const void *address, size_t size);
void unpinHostMemory(const void *address);

/// How many of the bytes are, like the first, all in one pinned range or all in none.
size_t uniformPrefix(const void *address, size_t size);
bool touchesPinnedMemory(const void *address, size_t size);

} // namespace dpcxx::runtime::cuda
