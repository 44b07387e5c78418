// Moves a value of any size between the work-items of a sub-group.
#pragma once

#include <sycl/detail/on_device.hpp>

namespace sycl::detail {

using shuffle_kind = dpcxx::builtin::Shuffle;

/// Replaces each word of the value by `move` of it.
template <typename T, typename Move> DPCXX_INLINE T move_words(T value, Move move) {
  constexpr size_t word_count = (sizeof(T) + 3) / 4;
  uint32_t words[word_count] = {};
  __builtin_memcpy(words, static_cast<const void *>(__builtin_addressof(value)), sizeof(T));
  if constexpr (word_count == 1)
    words[0] = move(words[0]);
  else
    for (uint32_t &word : words)
      word = move(word);
  __builtin_memcpy(static_cast<void *>(__builtin_addressof(value)), words, sizeof(T));
  return value;
}

template <shuffle_kind Kind, bool InWarp> struct word_shuffle {
  DPCXX_INLINE uint32_t operator()(uint32_t word) const {
    if constexpr (InWarp)
      return DPCXX_DEVICE_OR_HOST(__dpcxx_warp_shuffle(~0ULL, Kind, word, operand), word);
    else
      return DPCXX_DEVICE_OR_HOST(__dpcxx_shuffle(Kind, word, operand), word);
  }
  uint32_t operand;
};

/// Within the sub-group, or the whole warp that it is a part of. Orders no memory.
template <shuffle_kind Kind, bool InWarp = false, typename T> T shuffle(T value, uint32_t operand) {
  return detail::move_words(value, word_shuffle<Kind, InWarp>{operand});
}

// These two are also barriers of the sub-group, as every group function is.

template <shuffle_kind Kind, typename T> DPCXX_INLINE T ordered_shuffle(T value, uint32_t operand) {
  DPCXX_ON_DEVICE(__dpcxx_order_sub_group_memory());
  return detail::shuffle<Kind>(value, operand);
}

DPCXX_INLINE uint64_t ballot(bool predicate) {
  DPCXX_ON_DEVICE(__dpcxx_order_sub_group_memory());
  return DPCXX_DEVICE_OR_HOST(__dpcxx_ballot(predicate), uint64_t(predicate));
}

} // namespace sycl::detail
