// One work-item's share of a matrix that its sub-group holds.
//
// Each element is in exactly one slot of one work-item, and `for_each` says which. That has two
// forms:
//
// - Dealt: element i, counted along the rows, is in slot i / n of work-item i % n, where n is the
//   sub-group's size. It serves any shape and any device.
// - Tiled: what matrix cores take. A *line* is a row, or a column under `ByColumns`. A tile is 8
//   lines of 4 runs, and lane l has run l % 4 of line l / 4. Tiles fill the slots across the lines
//   first.
//
// The form follows from the fragment's type and the kernel alone, so all operations on a matrix
// agree on it. Everything can be done through `for_each`; the hardware's instructions are
// shortcuts. A tiled fragment's slots are only ever indexed by constants, so that they become
// registers.
#pragma once

#include <sycl/detail/shuffle.hpp>
#include <sycl/half.hpp>

/// Written out in each condition, so that post-link removes the built-ins that a target lacks.
#define DPCXX_MATRIX_CORES(operands)                                                               \
  DPCXX_DEVICE_OR_HOST(__dpcxx_target_has_matrix_cores() && __dpcxx_matrix_has(operands), false)
#define DPCXX_IS_TILED(Fragment)                                                                   \
  (Fragment::can_tile && DPCXX_MATRIX_CORES(::dpcxx::builtin::MatrixOperands::Half))

#ifdef __SYCL_DEVICE_ONLY__
#define DPCXX_UNROLL _Pragma("unroll")
#define DPCXX_NO_UNROLL _Pragma("nounroll")
#else
#define DPCXX_UNROLL
#define DPCXX_NO_UNROLL
#endif

namespace sycl::detail {

using matrix_operands = dpcxx::builtin::MatrixOperands;

/// Where a matrix lies in memory.
template <typename T> struct matrix_memory {
  T &at(size_t row, size_t column) const {
    if (is_column_major)
      return first[column * stride + row];
    return first[row / packing * stride + column * packing + row % packing];
  }
  /// Whether every row, or every column if they are contiguous, starts at a multiple of `bytes`.
  /// Matrix cores fault unless `first` is aligned: a test of it would count as a divergent branch.
  /// For them the specification also makes a stride of `half` a multiple of 8.
  bool is_aligned(size_t bytes) const {
    return (__is_same(const T, const half) && !is_local) || stride * sizeof(T) % bytes == 0;
  }

  T *first;
  size_t stride;
  bool is_column_major;
  bool is_local;
  /// How many rows are interleaved.
  size_t packing;
};

template <typename T, unsigned Rows, unsigned Columns, bool ByColumns, unsigned Run>
class matrix_fragment {
  static constexpr unsigned count = Rows * Columns, lanes = 32;
  static constexpr unsigned lines = ByColumns ? Columns : Rows, length = count / lines;
  static constexpr unsigned run_bytes = Run * sizeof(T);

public:
  using element = T;
  template <typename Other> using rebind = matrix_fragment<Other, Rows, Columns, ByColumns, Run>;

  static constexpr bool can_tile = lines % 8 == 0 && length % (4 * Run) == 0;
  static constexpr unsigned tiles_across = (lines + 7) / 8, tiles_along = length / (4 * Run);

  /// Calls `f` with the slot, row and column of each of the caller's elements.
  template <typename Function> DPCXX_INLINE static void for_each(Function f) {
    if (DPCXX_IS_TILED(matrix_fragment)) {
      DPCXX_UNROLL
      for (unsigned slot = 0; slot < count / lanes; ++slot) {
        const unsigned i = tiled_index(own_lane(), slot);
        f(slot, i / Columns, i % Columns);
      }
    } else {
      for (unsigned slot = 0, i = own_lane(); i < count; ++slot, i += group_size())
        f(slot, i / Columns, i % Columns);
    }
  }

  /// Gives every work-item all elements, row by row.
  template <typename Wide> DPCXX_INLINE void gather(Wide *all) const {
    if (DPCXX_IS_TILED(matrix_fragment)) {
      DPCXX_UNROLL
      for (unsigned slot = 0; slot < count / lanes; ++slot)
        share(slots[slot], lanes, [=](unsigned lane, T x) { all[tiled_index(lane, slot)] = x; });
    } else {
      for (unsigned slot = 0, first = 0; first < count; ++slot, first += group_size()) {
        const unsigned owners = count - first < group_size() ? count - first : group_size();
        share(own_lane() < owners ? slots[slot] : T(), owners,
              [=](unsigned lane, T x) { all[first + lane] = x; });
      }
    }
  }

  template <typename Other> DPCXX_INLINE void assign(const Other &other) {
    if constexpr (__is_same(typename Other::template rebind<T>, matrix_fragment)) {
      for_each([&](unsigned slot, unsigned, unsigned) { slots[slot] = T(other.slots[slot]); });
    } else {
      typename Other::element all[count];
      other.gather(all);
      for_each([&](unsigned slot, unsigned row, unsigned column) {
        slots[slot] = T(all[row * Columns + column]);
      });
    }
  }

  DPCXX_INLINE void load(const matrix_memory<const T> &memory) {
    if constexpr (can_tile)
      if (DPCXX_IS_TILED(matrix_fragment) && memory.packing == 1 && load_tiles(memory))
        return;
    for_each([&](unsigned slot, unsigned row, unsigned column) {
      slots[slot] = memory.at(row, column);
    });
  }

  DPCXX_INLINE void store(const matrix_memory<T> &memory) const {
    if (DPCXX_IS_TILED(matrix_fragment) && memory.packing == 1 &&
        memory.is_column_major == ByColumns && memory.is_aligned(run_bytes)) {
      DPCXX_UNROLL
      for (unsigned tile = 0; tile < tiles_across * tiles_along; ++tile)
        copy_run(run_of(memory, tile, own_lane() / 4, own_lane() % 4), slots + tile * Run);
    } else {
      for_each([&](unsigned slot, unsigned row, unsigned column) {
        memory.at(row, column) = slots[slot];
      });
    }
  }

  T *tile_at(unsigned across, unsigned along) {
    return slots + (along * tiles_across + across) * Run;
  }
  const T *tile_at(unsigned across, unsigned along) const {
    return slots + (along * tiles_across + across) * Run;
  }

  /// Enough for a sub-group of one work-item.
  alignas(run_bytes) T slots[count];

private:
  static unsigned own_lane() { return DPCXX_DEVICE_OR_HOST(__dpcxx_sub_group_local_id(), 0); }
  static unsigned group_size() { return DPCXX_DEVICE_OR_HOST(__dpcxx_sub_group_size(), 1); }

  static unsigned tile_line(unsigned tile) { return tile % tiles_across * 8; }
  static unsigned tile_start(unsigned tile) { return tile / tiles_across * 4 * Run; }
  static unsigned tiled_index(unsigned lane, unsigned slot) {
    const unsigned line = tile_line(slot / Run) + lane / 4;
    const unsigned at = tile_start(slot / Run) + lane % 4 * Run + slot % Run;
    return ByColumns ? at * Columns + line : line * Columns + at;
  }

  /// The run of a tile as it lies in memory: transposed if memory runs across the lines.
  template <typename Element>
  static Element *run_of(const matrix_memory<Element> &memory, unsigned tile, unsigned line,
                         unsigned run) {
    const bool is_along = memory.is_column_major == ByColumns;
    const unsigned major = is_along ? tile_line(tile) : tile_start(tile);
    const unsigned minor = is_along ? tile_start(tile) : tile_line(tile);
    return memory.first + (major + line) * memory.stride + (minor + run * Run);
  }
  DPCXX_INLINE static void copy_run(void *to, const void *from) {
    struct alignas(run_bytes) [[gnu::may_alias]] bytes {
      char value[run_bytes];
    };
    *static_cast<bytes *>(to) = *static_cast<const bytes *>(from);
  }

  template <typename Function> static void share(T x, unsigned owners, Function f) {
    DPCXX_NO_UNROLL
    for (unsigned lane = 0; lane < owners; ++lane)
      f(lane, detail::shuffle<shuffle_kind::Index>(x, lane));
  }

  /// Returns false, in all work-items alike, if the memory allows nothing wider than an element.
  DPCXX_INLINE bool load_tiles(const matrix_memory<const T> &memory) {
    constexpr unsigned tiles = tiles_across * tiles_along;
    constexpr unsigned batch = tiles % 4 == 0 ? 4 : tiles % 2 == 0 ? 2 : 1;
    const bool transpose = memory.is_column_major != ByColumns;
    // The hardware transposes only elements of 16 bits.
    if (transpose && (sizeof(T) != 2 || Run != 2))
      return false;
    if (run_bytes == 4 && memory.is_local && memory.is_aligned(16)) {
      // A product wants the tiles of one line of its right factor in neighbouring registers.
      constexpr bool swap_middle = ByColumns && batch == 4 && tiles_across == 2;
      const unsigned own = own_lane() / 8 % batch;
      DPCXX_UNROLL
      for (unsigned tile = 0; tile < tiles; tile += batch) {
        T *const first = slots + tile * Run;
        DPCXX_ON_DEVICE(__dpcxx_matrix_load(
            first, batch, transpose,
            run_of(memory, tile + (swap_middle ? own % 2 * 2 + own / 2 : own), own_lane() % 8, 0)));
        if constexpr (swap_middle) {
          alignas(run_bytes) T second[Run];
          copy_run(second, first + Run);
          copy_run(first + Run, first + 2 * Run);
          copy_run(first + 2 * Run, second);
        }
      }
      return true;
    }
    if (!memory.is_aligned(run_bytes))
      return false;
    DPCXX_UNROLL
    for (unsigned tile = 0; tile < tiles; ++tile) {
      copy_run(slots + tile * Run, run_of(memory, tile, own_lane() / 4, own_lane() % 4));
      if (transpose)
        DPCXX_ON_DEVICE(__dpcxx_matrix_transpose(slots + tile * Run));
    }
    return true;
  }
};

/// `sum += left * right` on matrix cores, with the lines of `left` as those of `sum`.
template <matrix_operands Operands, typename Sum, typename Left, typename Right>
DPCXX_INLINE void multiply_tiles(Sum &sum, const Left &left, const Right &right) {
  constexpr unsigned height = Operands == matrix_operands::Double ? 1 : 2;
  constexpr unsigned depth =
      Operands != matrix_operands::Double && Left::tiles_along % 2 == 0 ? 2 : 1;
  DPCXX_UNROLL
  for (unsigned k = 0; k < Left::tiles_along; k += depth) {
    DPCXX_UNROLL
    for (unsigned j = 0; j < Right::tiles_across; ++j) {
      DPCXX_UNROLL
      for (unsigned i = 0; i < Left::tiles_across; i += height)
        DPCXX_ON_DEVICE(__dpcxx_matrix_multiply(
            Operands, depth == 2, sum.tile_at(i, j), left.tile_at(i, k),
            left.tile_at(i, k + depth - 1), right.tile_at(j, k), right.tile_at(j, k + depth - 1)));
    }
  }
}

} // namespace sycl::detail
