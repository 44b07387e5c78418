// Moves a value of any size between the work-items of a sub-group.
#pragma once

#include <sycl/detail/on_device.hpp>

namespace sycl::detail {

using shuffle_kind = dpcxx::builtin::Shuffle;

/// Orders no memory.
template <shuffle_kind Kind, typename T> T shuffle(T value, uint32_t operand) {
  constexpr size_t word_count = (sizeof(T) + 3) / 4;
  uint32_t words[word_count] = {};
  __builtin_memcpy(words, static_cast<const void *>(__builtin_addressof(value)), sizeof(T));
  if constexpr (word_count == 1)
    words[0] = DPCXX_DEVICE_OR_HOST(__dpcxx_shuffle(Kind, words[0], operand), words[0]);
  else
    for (uint32_t &word : words)
      word = DPCXX_DEVICE_OR_HOST(__dpcxx_shuffle(Kind, word, operand), word);
  __builtin_memcpy(static_cast<void *>(__builtin_addressof(value)), words, sizeof(T));
  return value;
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
