// The state behind buffers and accessors.
#pragma once

#include "runtime/src/scheduler/host_access.hpp"

#include <sycl/detail/accessor_handle.hpp>
#include <sycl/detail/buffer_base.hpp>

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>

namespace dpcxx::runtime {

/// What the copies and reinterpretations of a buffer share. Its destructor writes back.
class BufferState {
public:
  BufferState(std::shared_ptr<MemoryObject> object, size_t begin, size_t size,
              const sycl::property_list &properties)
      : object(std::move(object)), begin(begin), size(size), properties(properties) {}
  ~BufferState();

  Requirement requirement(bool needsContents, bool writes) const {
    return {object, begin, begin + size, needsContents, writes};
  }
  /// For a buffer whose contents are not to end up in the memory that it was made from.
  void spareUserMemory();
  /// Whether its destructor, or its parent's, would copy out what was written.
  bool hasFinalData() const {
    return (writesBack && (finalAddress || finalDestination)) || (parent && parent->hasFinalData());
  }

  const std::shared_ptr<MemoryObject> object;
  const size_t begin, size;
  const sycl::property_list properties;
  /// Null unless this is a sub-buffer.
  std::shared_ptr<BufferState> parent;
  /// The user may free that memory once the buffer is gone.
  bool borrowsMemory = false;
  bool writesBack = true, isWriteBackForced = false;
  void *finalAddress = nullptr;
  std::unique_ptr<sycl::detail::final_destination> finalDestination;

private:
  void writeBack();
};

/// The mutex of the property `use_mutex`, or null.
std::mutex *mutexOf(const sycl::property_list &);

/// The bytes that an accessor covers: `counts[0]` planes of `counts[1]` rows, without gaps in each.
struct Region {
  size_t offset = 0, rowSize = 0;
  size_t counts[2] = {1, 1}, pitches[2] = {0, 0};

  size_t rowCount() const { return counts[0] * counts[1]; }
  size_t size() const { return rowCount() * rowSize; }
  size_t rowOffset(size_t row) const {
    return offset + row / counts[1] * pitches[0] + row % counts[1] * pitches[1];
  }
};

struct AccessorState : sycl::detail::accessor_status {
  std::atomic<size_t> references = 1;
  /// For `weak_object`, and made for the first one.
  std::shared_ptr<struct AccessorAnchor> anchor;
  sycl::target target = sycl::target::local;
  /// Relative to the buffer. For local memory, `region` has only the size.
  Region region;
  size_t elementSize = 1, alignment = 1;

  Requirement requirement;
  sycl::property_list bufferProperties;
  std::weak_ptr<const BufferState> source;
  /// Not 0 for a `sycl::stream`, which has no buffer: each launch makes a log of this many records.
  size_t logCapacity = 0;

  // For a host accessor. The buffer's destructor would wait for the access, so it comes after.
  std::shared_ptr<BufferState> buffer;
  std::unique_ptr<HostAccess> hostAccess;
};

/// Null for a default-constructed accessor.
inline AccessorState *stateOf(const sycl::detail::accessor_handle &accessor) {
  return static_cast<AccessorState *>(status_of(accessor));
}

} // namespace dpcxx::runtime
