#include "runtime/src/commands/command_group.hpp"
#include "runtime/src/errors.hpp"
#include "runtime/src/programs/early_loading.hpp"
#include "runtime/src/scheduler/memory_pool.hpp"

#include <sycl/queue.hpp>

namespace sycl {

using namespace dpcxx::runtime;

namespace {

void checkHints(const property_list &properties) {
  namespace hints = ext::oneapi::property::queue;
  const int count = properties.has_property<hints::priority_low>() +
                    properties.has_property<hints::priority_normal>() +
                    properties.has_property<hints::priority_high>();
  if (count > 1)
    fail(errc::invalid, "a queue can have only one priority");
  if (properties.has_property<ext::intel::property::queue::immediate_command_list>() &&
      properties.has_property<ext::intel::property::queue::no_immediate_command_list>())
    fail(errc::invalid, "a queue cannot both ask for immediate command lists and refuse them");
}

template <typename Record>
event submitAfter(const queue &target, detail::event_list dependencies, const Record &record) {
  CommandGroup group(stateOf(target));
  group.handler.depends_on(dependencies);
  record(group.handler);
  return {detail::from_state, group.submit()};
}

} // namespace

queue::queue(const property_list &properties) : queue(device(), properties) {}

queue::queue(const device &target, const property_list &properties)
    : queue(target.get_platform().khr_get_default_context(), target, properties) {}

queue::queue(const context &owner, const device &target, const property_list &properties)
    : queue(detail::handler_ref(), owner, target, properties) {}

queue::queue(const detail::handler_ref &onError, const context &owner, const device &target,
             const property_list &properties) {
  DeviceState *inContext = state_of(owner).find(state_of(target));
  if (!inContext)
    fail(errc::invalid, "the queue's device is not in its context");
  checkHints(properties);
  m_state = std::make_shared<QueueOwner>(std::make_shared<QueueState>(
      shared_state(owner), *inContext, ownCopyOf(onError), properties));
  loadEarly(*inContext);
}

backend queue::get_backend() const noexcept { return stateOf(*this).device.platform.backend.id; }
context queue::get_context() const { return toSycl(stateOf(*this).context); }
device queue::get_device() const { return toSycl(stateOf(*this).device); }
bool queue::is_in_order() const { return stateOf(*this).isInOrder; }
bool queue::khr_empty() const { return stateOf(*this).isEmpty(); }
const property_list &queue::properties() const noexcept { return stateOf(*this).properties; }

void queue::wait() {
  QueueState &state = stateOf(*this);
  if (state.recorder())
    fail(errc::invalid, "a queue cannot be waited for while it records to a command graph");
  state.wait();
  MemoryPool::trimAll(MemoryPool::Trim::ToThreshold);
}

void queue::throw_asynchronous() { stateOf(*this).deliverErrors(); }

void queue::wait_and_throw() {
  wait();
  throw_asynchronous();
}

event queue::submit_erased(void (*call)(void *, handler &), void *function) {
  return submitAfter(*this, {}, [&](handler &group) { call(function, group); });
}

event queue::launch(const detail::kernel_closure &kernel, const detail::launch_shape &shape,
                    events dependencies) {
  return submitAfter(*this, dependencies, [&](handler &group) { group.launch(kernel, shape); });
}

event queue::memcpy(void *destination, const void *source, std::size_t size, events dependencies) {
  return submitAfter(*this, dependencies,
                     [&](handler &group) { group.memcpy(destination, source, size); });
}

event queue::memset(void *destination, int value, std::size_t size, events dependencies) {
  return submitAfter(*this, dependencies,
                     [&](handler &group) { group.memset(destination, value, size); });
}

event queue::fill_memory(void *destination, const void *pattern, std::size_t size,
                         std::size_t count, events dependencies) {
  return submitAfter(*this, dependencies,
                     [&](handler &group) { group.fill_memory(destination, pattern, size, count); });
}

event queue::prefetch(const void *address, std::size_t size, events dependencies) {
  return submitAfter(*this, dependencies, [&](handler &group) { group.prefetch(address, size); });
}

event queue::mem_advise(const void *address, std::size_t size, int advice, events dependencies) {
  return submitAfter(*this, dependencies,
                     [&](handler &group) { group.mem_advise(address, size, advice); });
}

event queue::ext_oneapi_memcpy2d(void *destination, std::size_t destinationPitch,
                                 const void *source, std::size_t sourcePitch, std::size_t width,
                                 std::size_t height, events dependencies) {
  return submitAfter(*this, dependencies, [&](handler &group) {
    group.ext_oneapi_memcpy2d(destination, destinationPitch, source, sourcePitch, width, height);
  });
}

event queue::ext_oneapi_memset2d(void *destination, std::size_t pitch, int value, std::size_t width,
                                 std::size_t height, events dependencies) {
  return submitAfter(*this, dependencies, [&](handler &group) {
    group.ext_oneapi_memset2d(destination, pitch, value, width, height);
  });
}

event queue::ext_oneapi_graph(const detail::executable_graph &graph, events dependencies) {
  return submitAfter(*this, dependencies, [&](handler &group) { group.ext_oneapi_graph(graph); });
}

event queue::update_host(const detail::accessor_handle &placeholder) {
  return submitAfter(*this, {}, [&](handler &group) { group.update_host(placeholder); });
}

event queue::ext_oneapi_submit_barrier() {
  return submitAfter(*this, {}, [](handler &group) { group.ext_oneapi_barrier(); });
}

event queue::ext_oneapi_submit_barrier(events dependencies) {
  return submitAfter(*this, {}, [&](handler &group) { group.ext_oneapi_barrier(dependencies); });
}

} // namespace sycl
