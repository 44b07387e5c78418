#include "runtime/devicelib/gpu/narrow_floats.hpp"

static bool hasHalfFma() { return true; }
static bool hasBfloat16Fma() { return false; }
