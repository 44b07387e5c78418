#pragma once

#include <cstdint>

namespace dpcxx::runtime {

constexpr uint64_t divideUp(uint64_t value, uint64_t divisor) {
  return value / divisor + (value % divisor != 0);
}

constexpr uint64_t roundUp(uint64_t value, uint64_t unit) { return divideUp(value, unit) * unit; }

} // namespace dpcxx::runtime
