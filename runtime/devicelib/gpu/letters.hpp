// For the readers of `printf` formats, which have no C library.
#pragma once

namespace dpcxx::gpu {

/// Never true of the zero that ends a string.
inline bool isOneOf(char character, const char *set) {
  while (*set && *set != character)
    ++set;
  return *set != 0;
}

} // namespace dpcxx::gpu
