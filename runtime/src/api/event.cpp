#include "runtime/src/errors.hpp"
#include "runtime/src/scheduler/queue_state.hpp"
#include "runtime/src/scheduler/scheduler.hpp"
#include "runtime/src/scheduler/timeline.hpp"

#include <sycl/device.hpp>
#include <sycl/event.hpp>
#include <sycl/ext/oneapi/weak_object.hpp>

#include <algorithm>

namespace sycl {

using namespace dpcxx::runtime;

namespace {

Event &running(const event &command) {
  if (state_of(command).recorded)
    fail(errc::invalid, "the event is of a command that was recorded to a graph, and does not run");
  return state_of(command);
}

const Profile &profileOf(const event &command) {
  const Profile *profile = running(command).profile.get();
  if (!profile)
    fail(errc::invalid,
         "profiling needs the property enable_profiling, of the queue and of any command graph");
  state_of(command).device->throwIfLost();
  return *profile;
}

} // namespace

event::event()
    : handle(detail::from_state, std::make_shared<Event>(Event::State::Complete, nullptr)) {}

event::~event() = default;

backend event::get_backend() const noexcept try {
  const DeviceState *owner = state_of(*this).device;
  return owner ? owner->platform.backend.id : device().get_backend();
} catch (const exception &) {
  return backend::host;
}

detail::list<event> event::wait_list() const {
  std::vector<event> list;
  for (EventPtr &dependency : state_of(*this).visibleDependencies())
    list.emplace_back(detail::from_state, std::move(dependency));
  return list;
}

void event::wait() const {
  if (m_state)
    running(*this).wait();
}

void event::wait_and_throw() const {
  if (!m_state)
    return;
  wait();
  for (const auto &failed : state_of(*this).failedQueues)
    if (const auto owner = failed.lock())
      owner->deliverErrors();
  if (const auto owner = state_of(*this).queue.lock())
    owner->deliverErrors();
}

void event::wait(const detail::list<event> &events) {
  for (const event &each : events)
    each.wait();
}

void event::wait_and_throw(const detail::list<event> &events) {
  wait(events);
  for (const event &each : events)
    each.wait_and_throw();
}

info::event_command_status event::query(info::event::command_execution_status) const {
  Event &self = running(*this);
  if (self.state == Event::State::Blocked)
    return info::event_command_status::submitted;
  return self.isComplete() ? info::event_command_status::complete
                           : info::event_command_status::running;
}

std::uint64_t event::time_of(info::event_profiling::command_submit) const {
  const Profile &profile = profileOf(*this);
  return profile.isTag ? time_of(info::event_profiling::command_start()) : profile.submitted;
}

// A device's clock is only estimated on the host, so the specified order has to be enforced.
std::uint64_t event::time_of(info::event_profiling::command_start) const {
  const Profile &profile = profileOf(*this);
  wait();
  if (profile.isTag && profile.end)
    return profile.end->nanoseconds();
  return std::max(profile.submitted,
                  profile.start ? profile.start->nanoseconds() : profile.started);
}

std::uint64_t event::time_of(info::event_profiling::command_end) const {
  const std::uint64_t start = time_of(info::event_profiling::command_start());
  const Profile &profile = profileOf(*this);
  if (profile.isTag)
    return start;
  const std::uint64_t measuredStart =
      profile.start ? profile.start->nanoseconds() : profile.started;
  const std::uint64_t measuredEnd = profile.end ? profile.end->nanoseconds() : profile.ended;
  return start + (std::max(measuredEnd, measuredStart) - measuredStart);
}

void detail::note_weak_reference(const event &command) noexcept {
  if (Event *const state = state_pointer(command); state && state->timeline)
    state->timeline->noteWeakReference(*state);
}

detail::event_list::event_list(std::initializer_list<event> events)
    : m_begin(events.begin()), m_end(events.end()) {}

} // namespace sycl
