#include "runtime/devicelib/gpu/narrow_floats.hpp"

#include "runtime/devicelib/nvptx/settings.hpp"

static bool hasHalfFma() { return dpcxx::nvptx::setting("__CUDA_ARCH") >= 530; }
static bool hasBfloat16Fma() { return dpcxx::nvptx::setting("__CUDA_ARCH") >= 800; }
