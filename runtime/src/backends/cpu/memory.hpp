#pragma once

#include <cstddef>
#include <span>

namespace dpcxx::runtime::cpu {

/// Null if there is not enough memory. `std::free` releases it.
void *allocateMemory(size_t size, size_t alignment);

// These run on a thread of the pool, and share large blocks with the others.
void copyMemory(void *destination, const void *source, size_t size);
void fillMemory(void *destination, std::span<const std::byte> pattern, size_t count);

} // namespace dpcxx::runtime::cpu
