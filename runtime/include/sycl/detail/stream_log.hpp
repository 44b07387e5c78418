// What a kernel writes to a `stream` goes to a log, which the host formats afterwards.
//
// A manipulator prints nothing, so it must take no room in the log. It changes the work-item's
// state instead, and the format is logged only before a number. A work-item beyond those that have
// a state logs each change.
#pragma once

#include <cstdint>

namespace sycl::detail {

enum class stream_item : std::uint8_t {
  /// Up to eight characters.
  text,
  signed_32,
  signed_64,
  unsigned_64,
  float_32,
  float_64,
  address,
  /// The fields of the state that change, above their new values.
  format,
  /// After that many line ends.
  flush
};
inline constexpr int stream_item_bits = 8;

struct stream_record {
  /// The work-item's linear id, above a `stream_item`.
  std::uint64_t tag;
  std::uint64_t bits;
};

/// The fields of a work-item's state, which starts as zero.
namespace stream_state {
/// Decimal, hexadecimal or octal.
inline constexpr std::uint32_t base = 0x3;
/// Default, fixed, scientific or hexadecimal.
inline constexpr std::uint32_t notation = 0xc;
inline constexpr std::uint32_t shows_base = 0x10, shows_sign = 0x20;
inline constexpr std::uint32_t has_unlogged_format = 0x40, has_unflushed_text = 0x80;
/// One more than the precision.
inline constexpr std::uint32_t precision = 0xfff00;
inline constexpr std::uint32_t width = 0xfff00000;
} // namespace stream_state

/// `capacity` records follow it, and then the work-items' states.
struct stream_log {
  /// Beyond `capacity` if the log has overflowed.
  std::uint32_t count, capacity;
  std::uint64_t state_count;
  /// Of the launch, along the two fastest axes.
  std::uint64_t global_size[2];
};

} // namespace sycl::detail
