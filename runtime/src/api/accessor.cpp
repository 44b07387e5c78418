#include "runtime/src/commands/accessor.hpp"

#include "runtime/src/errors.hpp"
#include "runtime/src/platform/fork.hpp"
#include "runtime/src/scheduler/buffer_state.hpp"

#include <sycl/handler.hpp>

#include <algorithm>
#include <utility>

/// Tells a `weak_object` its accessor's state, until that has no references left.
struct dpcxx::runtime::AccessorAnchor {
  AccessorState *state;
};

namespace sycl::detail {

using namespace dpcxx::runtime;

namespace {

/// Guards all anchors. Only accessors with a `weak_object` take it.
std::mutex &anchorMutex = *new ForkSafeMutex;

Region regionOf(const sycl::detail::access_request &request) {
  // Padded to three dimensions.
  size_t extent[3] = {1, 1, 1}, range[3] = {1, 1, 1}, first = 0;
  for (int d = 0; d < request.dimensions; ++d) {
    if (request.range[d] > request.extent[d] ||
        request.offset[d] > request.extent[d] - request.range[d])
      fail(sycl::errc::invalid, "the accessor's range and offset reach outside its buffer");
    extent[3 - request.dimensions + d] = request.extent[d];
    range[3 - request.dimensions + d] = request.range[d];
    first = first * request.extent[d] + request.offset[d];
  }
  const size_t rowPitch = extent[2] * request.element_size;
  Region region = {first * request.element_size,
                   range[2] * request.element_size,
                   {range[0], range[1]},
                   {extent[1] * rowPitch, rowPitch}};
  for (int outer = 1; outer >= 0 && region.rowSize == region.pitches[outer]; --outer)
    region.rowSize *= std::exchange(region.counts[outer], 1);
  return region;
}

void addReference(AccessorState *state, const accessor_handle *from) {
  if (!state)
    return;
  state->references.fetch_add(1, std::memory_order_relaxed);
  if (state->hostAccess)
    state->hostAccess->countCopy(from, +1);
  noteAccessorCopy(from);
}

void dropReference(AccessorState *state, const accessor_handle *from) {
  if (!state)
    return;
  if (state->hostAccess)
    state->hostAccess->countCopy(from, -1);
  if (--state->references != 0)
    return;
  if (state->anchor) {
    const std::lock_guard lock(anchorMutex);
    state->anchor->state = nullptr;
  }
  delete state;
}

} // namespace

void closure_was_copied(const void *copy) noexcept { noteClosureCopy(copy); }

accessor_handle::accessor_handle(const accessor_handle &other) noexcept : m_word(other.m_word) {
  addReference(stateOf(other), this);
}

accessor_handle &accessor_handle::operator=(const accessor_handle &other) noexcept {
  if (this == &other)
    return *this;
  AccessorState *const old = stateOf(*this);
  addReference(stateOf(other), this);
  m_word = other.m_word;
  dropReference(old, this);
  return *this;
}

accessor_handle::~accessor_handle() { dropReference(stateOf(*this), this); }

std::shared_ptr<void> accessor_handle::anchor() const {
  AccessorState *const state = stateOf(*this);
  if (!state)
    return nullptr;
  const std::lock_guard lock(anchorMutex);
  if (!state->anchor)
    state->anchor = std::make_shared<AccessorAnchor>(AccessorAnchor{state});
  return state->anchor;
}

bool accessor_handle::attach_to(const std::shared_ptr<void> &anchor) noexcept {
  std::unique_lock lock(anchorMutex);
  AccessorState *const state =
      anchor ? static_cast<AccessorAnchor *>(anchor.get())->state : nullptr;
  size_t count = state ? state->references.load() : 0;
  while (count != 0 && !state->references.compare_exchange_weak(count, count + 1)) {
  }
  lock.unlock();
  if (count == 0)
    return false;
  if (state->hostAccess)
    state->hostAccess->countCopy(this, +1);
  m_word = static_cast<accessor_status *>(state);
  return true;
}

void accessor_handle::open_buffer(const buffer_base &buffer, handler *group,
                                  const access_request &request) {
  if (request.no_init && request.mode == access_mode::read)
    fail(errc::invalid, "a read-only accessor cannot have the property no_init");
  auto *const state = new AccessorState;
  m_word = static_cast<accessor_status *>(state);
  state->no_init = request.no_init;
  state->target = request.kind;
  state->elementSize = request.element_size;
  state->region = regionOf(request);

  const BufferState &source = state_of(buffer);
  const bool discards = request.no_init || request.mode == access_mode::discard_write ||
                        request.mode == access_mode::discard_read_write;
  state->requirement = source.requirement(!discards || state->region.size() != source.size,
                                          request.mode != access_mode::read);
  state->bufferProperties = source.properties;
  state->source = shared_state(buffer);

  if (request.kind == target::host_buffer) {
    if (source.object->recordings != 0)
      fail(errc::invalid,
           "a buffer cannot have a host accessor while a command graph that uses it is recording");
    state->buffer = shared_state(buffer);
    state->hostAccess = std::make_unique<HostAccess>(state->requirement);
    state->hostAccess->countCopy(this, +1);
    state->host_data = state->hostAccess->address() + state->region.offset;
  } else if (group) {
    group->require(*this);
  } else {
    state->is_placeholder = true;
  }
}

void accessor_handle::open_local_memory(std::size_t size, std::size_t alignment, bool no_init) {
  auto *const state = new AccessorState;
  m_word = static_cast<accessor_status *>(state);
  state->no_init = no_init;
  state->alignment = std::min(alignment, local_memory_alignment);
  state->region.rowSize = size + (alignment - state->alignment);
}

} // namespace sycl::detail
