#include "runtime/src/commands/command_group.hpp"

#include <sycl/ext/oneapi/experimental/enqueue_functions.hpp>
#include <sycl/ext/oneapi/experimental/profiling_tag.hpp>

using namespace dpcxx::runtime;

namespace sycl {

void detail::command_target::record_erased(void (*call)(const void *, handler &),
                                           const void *function) const {
  if (m_group)
    return call(function, *m_group);
  CommandGroup group(stateOf(*m_queue));
  call(function, group.handler);
  group.submit(false);
}

namespace ext::oneapi::experimental {

using sycl::detail::command_target;

void memcpy(command_target target, void *destination, const void *source, std::size_t size) {
  target.record([&](handler &group) { group.memcpy(destination, source, size); });
}

void memset(command_target target, void *destination, int value, std::size_t size) {
  target.record([&](handler &group) { group.memset(destination, value, size); });
}

void prefetch(command_target target, const void *address, std::size_t size) {
  target.record([&](handler &group) { group.prefetch(address, size); });
}

void mem_advise(command_target target, const void *address, std::size_t size, int advice) {
  target.record([&](handler &group) { group.mem_advise(address, size, advice); });
}

void barrier(command_target target) {
  target.record([](handler &group) { group.ext_oneapi_barrier(); });
}

void partial_barrier(command_target target, sycl::detail::event_list events) {
  target.record([&](handler &group) { group.ext_oneapi_barrier(events); });
}

void execute_graph(command_target target, const sycl::detail::executable_graph &graph) {
  target.record([&](handler &group) { group.ext_oneapi_graph(graph); });
}

event submit_profiling_tag(const queue &target) {
  QueueState &state = stateOf(target);
  if (!state.isProfiled && !state.device.has(aspect::ext_oneapi_queue_profiling_tag))
    fail(errc::invalid,
         "on this device a profiling tag needs a queue with the property enable_profiling");
  CommandGroup group(state);
  group.handler.ext_oneapi_barrier();
  group.ordering.profile = startProfile(state);
  group.ordering.profile->isTag = true;
  return {sycl::detail::from_state, group.submit()};
}

} // namespace ext::oneapi::experimental
} // namespace sycl
