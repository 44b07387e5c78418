// Moves a value of any size between the work-items of a sub-group.
#pragma once

#include <sycl/detail/on_device.hpp>

namespace sycl::detail {

using shuffle_kind = dpcxx::builtin::Shuffle;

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

DPCXX_INLINE uint64_t ballot(bool predicate) {
  return DPCXX_DEVICE_OR_HOST(__dpcxx_ballot(predicate), uint64_t(predicate));
}

} // namespace sycl::detail
