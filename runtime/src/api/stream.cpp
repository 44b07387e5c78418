#include "runtime/src/scheduler/buffer_state.hpp"

#include <sycl/stream.hpp>

#include <algorithm>

namespace sycl {

stream::stream(std::size_t totalSize, std::size_t workItemSize, handler &, const property_list &)
    : m_size(totalSize), m_work_item_size(workItemSize) {
  // At worst each character is a record, after a change of format and before a flush.
  constexpr size_t RecordsPerCharacter = 3, Slack = 256, MostCharacters = size_t(1) << 29;
  auto *const state = new dpcxx::runtime::AccessorState;
  m_word = static_cast<detail::accessor_status *>(state);
  state->target = target::device;
  state->logCapacity = std::min(totalSize, MostCharacters) * RecordsPerCharacter + Slack;
}

} // namespace sycl
