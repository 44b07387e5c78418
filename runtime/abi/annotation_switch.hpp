#pragma once

#include <stdint.h>

namespace dpcxx::abi {

/// The id of the one-byte specialization constant that switches annotations on. Profilers know it.
inline constexpr uint32_t AnnotationsId = 0xFF747469;

} // namespace dpcxx::abi
