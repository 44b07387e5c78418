// The global memory and the arguments of a generated kernel. The program on the device and the
// host's reference start from the same contents, and must end with the same.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace dpcxx::generated {

using u32 = uint32_t;

inline constexpr u32 MaxItems = 1024, MaxSubGroupSize = 64;

struct Record {
  u32 v[3];
};

struct SubGroupPosition {
  u32 subGroup, lane;
};

struct Memory {
  u32 in[4 * MaxItems], a[4 * MaxItems], b[4 * MaxItems], grid[4 * MaxItems];
  Record p[MaxItems], q[MaxItems];
  u32 shared[MaxItems], out[MaxItems], counters[16];
  /// A lock, the number that it guards, and an atomic number.
  u32 tickets[3];
  /// The device chooses how work-items form sub-groups, so a kernel that uses them reports it.
  SubGroupPosition positions[MaxItems];
};

/// What a kernel captures. Its compiler cannot tell which of the pointers alias.
struct Arguments {
  const u32 *in;
  u32 *a, *b, *next, *grid;
  Record *p, *q;
  u32 *shared, *out, *counters, *tickets;
  SubGroupPosition *positions;
  u32 zero, one, n;
};

inline Arguments argumentsFor(Memory *memory, uint64_t seed, u32 n) {
  const bool alias = seed % 4 != 0;
  return {memory->in,
          memory->a,
          alias ? memory->a : memory->b,
          memory->a + 1,
          memory->grid,
          memory->p,
          alias ? memory->p : memory->q,
          memory->shared,
          memory->out,
          memory->counters,
          memory->tickets,
          memory->positions,
          0,
          1,
          n};
}

inline void fill(Memory &memory, uint64_t seed) {
  for (size_t at = 0; at < sizeof memory; at += sizeof(u32)) {
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    const u32 word = seed >> 32;
    std::memcpy(reinterpret_cast<char *>(&memory) + at, &word, sizeof word);
  }
  memory.tickets[0] = 0;
}

/// The exit statuses of a program of kernels.
enum Status { NoDevice = 77, Refused = 78 };

} // namespace dpcxx::generated
