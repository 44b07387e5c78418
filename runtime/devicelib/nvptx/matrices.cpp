// Tensor cores, through `mma.sync`. Unlike `wmma`, it documents which lane holds which element, so
// a matrix may have any stride, and a function can be applied to each element exactly once.
#include "runtime/abi/cuda_kernel.hpp"
#include "runtime/devicelib/nvptx/settings.hpp"

#include <sycl/detail/builtins.hpp>

using namespace dpcxx::builtin;
using dpcxx::nvptx::setting;

extern "C" [[noreturn]] void __assert_fail(const char *, const char *, unsigned, const char *);

/// See toolchains/targets/nvptx/passes/matrix_barriers.hpp.
extern "C" void __dpcxx_nvptx_matrix_barrier() DPCXX_COLLECTIVE;

#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
namespace {

constexpr uint32_t WarpSize = dpcxx::abi::CudaWarpSize;

template <typename T> T read(const void *from, unsigned index = 0) {
  T value;
  __builtin_memcpy(&value, static_cast<const char *>(from) + index * sizeof(T), sizeof(T));
  return value;
}
template <typename T> void write(void *to, unsigned index, T value) {
  __builtin_memcpy(static_cast<char *>(to) + index * sizeof(T), &value, sizeof(T));
}

/// Two tiles of a left factor, one above the other, and the tile that they are multiplied by.
struct Factors {
  uint32_t upper, lower, right;
};

Factors factorsAt(const void *left, const void *right) {
  return {read<uint32_t>(left), read<uint32_t>(left, 1), read<uint32_t>(right)};
}

#define MMA "mma.sync.aligned."
#define FOUR_SUMS(kind) "+" kind(s[0]), "+" kind(s[1]), "+" kind(s[2]), "+" kind(s[3])
#define SHALLOW(shape, types, kind, x)                                                             \
  asm(MMA shape ".row.col." types " {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"                  \
      : FOUR_SUMS(kind)                                                                            \
      : "r"((x).upper), "r"((x).lower), "r"((x).right))
#define DEEP(shape, types, kind)                                                                   \
  asm(MMA shape ".row.col." types " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"         \
      : FOUR_SUMS(kind)                                                                            \
      : "r"(x.upper), "r"(x.lower), "r"(y.upper), "r"(y.lower), "r"(x.right), "r"(y.right))
#define EITHER(shallow, deep, types, kind)                                                         \
  if (isDeep)                                                                                      \
    DEEP(deep, types, kind);                                                                       \
  else                                                                                             \
    SHALLOW(shallow, types, kind, x)
/// sm_75 multiplies bytes a tile at a time.
#define ONE_TILE(types, first, left)                                                               \
  asm(MMA "m8n8k16.row.col.s32." types ".s32 {%0,%1}, {%2}, {%3}, {%0,%1};"                        \
      : "+r"(s[first]), "+r"(s[(first) + 1])                                                       \
      : "r"(left), "r"(x.right))
#define BYTES(types)                                                                               \
  if (setting("__CUDA_ARCH") >= 800) {                                                             \
    EITHER("m16n8k16", "m16n8k32", "s32." types ".s32", "r");                                      \
  } else {                                                                                         \
    ONE_TILE(types, 0, x.upper);                                                                   \
    ONE_TILE(types, 2, x.lower);                                                                   \
  }

// Each instruction stands behind a test of its architecture, which removes it from unoptimised code
// too.

void multiplyFloats(MatrixOperands operands, bool isDeep, float (&s)[4], Factors x, Factors y) {
  if (setting("__CUDA_ARCH") < 800) {
    SHALLOW("m16n8k8", "f32.f16.f16.f32", "f", x);
  } else if (operands == MatrixOperands::Half) {
    EITHER("m16n8k8", "m16n8k16", "f32.f16.f16.f32", "f");
  } else if (operands == MatrixOperands::Bfloat16) {
    EITHER("m16n8k8", "m16n8k16", "f32.bf16.bf16.f32", "f");
  } else {
    EITHER("m16n8k4", "m16n8k8", "f32.tf32.tf32.f32", "f");
  }
}

void multiplyHalves(bool isDeep, uint32_t (&s)[2], Factors x, Factors y) {
  if (setting("__CUDA_ARCH") >= 800 && isDeep)
    asm(MMA "m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%0,%1};"
        : "+r"(s[0]), "+r"(s[1])
        : "r"(x.upper), "r"(x.lower), "r"(y.upper), "r"(y.lower), "r"(x.right), "r"(y.right));
  else
    asm(MMA "m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3}, {%4}, {%0,%1};"
        : "+r"(s[0]), "+r"(s[1])
        : "r"(x.upper), "r"(x.lower), "r"(x.right));
}

void multiplyBytes(MatrixOperands operands, bool isDeep, uint32_t (&s)[4], Factors x, Factors y) {
  if (operands == MatrixOperands::S8S8) {
    BYTES("s8.s8")
  } else if (operands == MatrixOperands::S8U8) {
    BYTES("s8.u8")
  } else if (operands == MatrixOperands::U8S8) {
    BYTES("u8.s8")
  } else {
    BYTES("u8.u8")
  }
}

template <typename T, unsigned Count> struct Sums {
  T values[Count];
};

/// Only sm_80 and later take `isDeep`.
void multiplyWords(MatrixOperands operands, bool isDeep, void *sum, Factors x, Factors y) {
  if (operands == MatrixOperands::HalfToHalf) {
    auto sums = read<Sums<uint32_t, 2>>(sum);
    multiplyHalves(isDeep, sums.values, x, y);
    write(sum, 0, sums);
  } else if (operands >= MatrixOperands::S8S8) {
    auto sums = read<Sums<uint32_t, 4>>(sum);
    multiplyBytes(operands, isDeep, sums.values, x, y);
    write(sum, 0, sums);
  } else {
    auto sums = read<Sums<float, 4>>(sum);
    multiplyFloats(operands, isDeep, sums.values, x, y);
    write(sum, 0, sums);
  }
}

} // namespace

extern "C" {

bool __dpcxx_target_has_matrix_cores() noexcept { return true; }

// sm_70's instructions have other tiles.
bool __dpcxx_matrix_has(MatrixOperands operands) noexcept {
  const bool isNewer = operands >= MatrixOperands::Bfloat16 && operands <= MatrixOperands::Double;
  return setting("__CUDA_ARCH") >= (isNewer ? 800 : 750) &&
         __dpcxx_sub_group_max_size() == WarpSize;
}

// A test of the caller's own warp would count as divergent, and ptxas would make slower code after
// it.
void __dpcxx_matrix_require_whole_warps() noexcept {
  const auto size = uint32_t(__dpcxx_local_size(0) * __dpcxx_local_size(1) * __dpcxx_local_size(2));
  if (size % WarpSize != 0)
    __assert_fail("the work-group's size is a multiple of 32", "joint_matrix", 0, "tensor cores");
}

void __dpcxx_matrix_barrier() noexcept { __dpcxx_nvptx_matrix_barrier(); }

void __dpcxx_matrix_load(void *tiles, unsigned count, bool transpose, const void *line) noexcept {
  if (setting("__CUDA_ARCH") < 750)
    __builtin_trap();
  const auto address = uint32_t(uintptr_t((const __attribute__((address_space(3))) char *)line));
  uint32_t w[4] = {};
#define LOAD(form)                                                                                 \
  if (count == 4)                                                                                  \
    asm("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0,%1,%2,%3}, [%4];"                    \
        : "=r"(w[0]), "=r"(w[1]), "=r"(w[2]), "=r"(w[3])                                           \
        : "r"(address)                                                                             \
        : "memory");                                                                               \
  else if (count == 2)                                                                             \
    asm("ldmatrix.sync.aligned.m8n8.x2" form ".shared.b16 {%0,%1}, [%2];"                          \
        : "=r"(w[0]), "=r"(w[1])                                                                   \
        : "r"(address)                                                                             \
        : "memory");                                                                               \
  else                                                                                             \
    asm("ldmatrix.sync.aligned.m8n8.x1" form ".shared.b16 {%0}, [%1];"                             \
        : "=r"(w[0])                                                                               \
        : "r"(address)                                                                             \
        : "memory")
  if (transpose) {
    LOAD(".trans");
  } else {
    LOAD("");
  }
  write(tiles, 0, w[0]);
  if (count > 1)
    write(tiles, 1, w[1]);
  if (count > 2) {
    write(tiles, 2, w[2]);
    write(tiles, 3, w[3]);
  }
}

void __dpcxx_matrix_transpose(void *tile) noexcept {
  if (setting("__CUDA_ARCH") < 750)
    __builtin_trap();
  uint32_t word = read<uint32_t>(tile);
  asm("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(word));
  write(tile, 0, word);
}

void __dpcxx_matrix_multiply(MatrixOperands operands, bool isDeep, void *sum, const void *left0,
                             const void *left1, const void *right0, const void *right1) noexcept {
  if (setting("__CUDA_ARCH") < 750)
    __builtin_trap();
  if (operands == MatrixOperands::Double) {
    if (setting("__CUDA_ARCH") < 800)
      __builtin_trap();
    auto sums = read<Sums<double, 2>>(sum);
    asm(MMA "m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(sums.values[0]), "+d"(sums.values[1])
        : "d"(read<double>(left0)), "d"(read<double>(right0)));
    return write(sum, 0, sums);
  }
  const Factors x = factorsAt(left0, right0), y = factorsAt(left1, right1);
  multiplyWords(operands, isDeep, sum, x, y);
  if (setting("__CUDA_ARCH") < 800 && isDeep)
    multiplyWords(operands, false, sum, y, y);
}
}
#pragma clang attribute pop
