#include "runtime/src/errors.hpp"
#include "runtime/src/scheduler/buffer_state.hpp"

#include <utility>

namespace sycl::detail {

using namespace dpcxx::runtime;

host_allocator::~host_allocator() = default;
final_destination::~final_destination() = default;

buffer_base::buffer_base(const buffer_base &) noexcept = default;
buffer_base::buffer_base(buffer_base &&) noexcept = default;
buffer_base &buffer_base::operator=(const buffer_base &) noexcept = default;
buffer_base &buffer_base::operator=(buffer_base &&) noexcept = default;
buffer_base::~buffer_base() = default;

buffer_base::buffer_base(std::size_t size, std::size_t alignment, const void *data, bool isWritable,
                         host_allocator *allocator, const property_list &properties) {
  const auto state = std::make_shared<BufferState>(
      std::make_shared<MemoryObject>(size, alignment, data, isWritable,
                                     std::unique_ptr<host_allocator>(allocator)),
      0, size, properties);
  state->borrowsMemory = data != nullptr;
  state->finalAddress = isWritable ? const_cast<void *>(data) : nullptr;
  m_state = state;
}

buffer_base::buffer_base(const buffer_base &parent, std::size_t elementSize, int dimensions,
                         const std::size_t *extent, const std::size_t *range,
                         const std::size_t *offset) {
  if (parent.is_sub_buffer())
    fail(errc::invalid, "a sub-buffer cannot be made from another sub-buffer");
  size_t first = 0, count = 1;
  for (int d = 0; d < dimensions; ++d) {
    if (range[d] > extent[d] || offset[d] > extent[d] - range[d])
      fail(errc::invalid, "the sub-buffer reaches outside its parent");
    if (count > 1 && range[d] != extent[d])
      fail(errc::invalid, "a sub-buffer must be a contiguous region of its parent");
    first = first * extent[d] + offset[d];
    count *= range[d];
  }
  const BufferState &whole = state_of(parent);
  const auto state = std::make_shared<BufferState>(
      whole.object, count == 0 ? 0 : first * elementSize, count * elementSize, whole.properties);
  state->parent = shared_state(parent);
  m_state = state;
}

bool buffer_base::is_sub_buffer() const { return state_of(*this).parent != nullptr; }

const property_list &buffer_base::properties() const noexcept { return state_of(*this).properties; }

void buffer_base::share_host_data(std::shared_ptr<const void> owner) {
  state_of(*this).object->owner = std::move(owner);
}

void *buffer_base::initial_contents() { return state_of(*this).object->initialContents(); }

void buffer_base::set_write_back(bool flag) {
  BufferState &state = state_of(*this);
  state.writesBack = state.isWriteBackForced = flag;
  if (!flag)
    state.spareUserMemory();
}

void buffer_base::set_final_destination(final_destination *destination) {
  set_final_address(nullptr);
  state_of(*this).finalDestination.reset(destination);
}

void buffer_base::set_final_address(void *address) {
  BufferState &state = state_of(*this);
  state.finalDestination.reset();
  if (std::exchange(state.finalAddress, address) != address)
    state.spareUserMemory();
}

} // namespace sycl::detail
