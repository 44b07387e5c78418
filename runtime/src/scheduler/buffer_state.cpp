#include "runtime/src/scheduler/buffer_state.hpp"

#include "runtime/src/scheduler/queue_state.hpp"

#include <cstring>
#include <vector>

namespace dpcxx::runtime {

std::mutex *mutexOf(const sycl::property_list &properties) {
  using sycl::property::buffer::use_mutex;
  return properties.has_property<use_mutex>() ? properties.get_property<use_mutex>().get_mutex_ptr()
                                              : nullptr;
}

void BufferState::spareUserMemory() {
  if (parent || properties.has_property<sycl::property::buffer::use_host_ptr>() ||
      mutexOf(properties))
    return;
  const std::lock_guard lock(graphMutex());
  object->protectUserMemory();
}

void BufferState::writeBack() {
  std::unique_lock lock(graphMutex());
  const bool isDue = writesBack && (finalAddress || finalDestination) &&
                     (isWriteBackForced || object->wasWritten());
  lock.unlock();
  if (!isDue || size == 0)
    return;
  const HostAccess contents(requirement(true, false));
  if (finalDestination)
    finalDestination->write(contents.address(), size);
  else if (finalAddress != contents.address())
    std::memmove(finalAddress, contents.address(), size);
}

BufferState::~BufferState() {
  try {
    writeBack();
    if (borrowsMemory) {
      std::unique_lock lock(graphMutex());
      const std::vector<EventPtr> users = object->users();
      lock.unlock();
      for (const EventPtr &user : users)
        user->wait();
    }
  } catch (...) {
    // A forked child that only exits has no use for its parent's results.
    if (isExiting() && !ownsCommands())
      return;
    std::unique_lock lock(graphMutex());
    const auto queue = object->lastQueue.lock();
    lock.unlock();
    if (queue && !isExiting() && ownsCommands())
      queue->report(std::current_exception());
    else
      printError("a buffer's destructor", std::current_exception());
  }
}

} // namespace dpcxx::runtime
