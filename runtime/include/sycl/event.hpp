#pragma once

#include <sycl/backend.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/info.hpp>

#include <cstdint>
#include <initializer_list>
#include <type_traits>
#include <utility>
#include <vector>

namespace dpcxx::runtime {
class Event;
} // namespace dpcxx::runtime

namespace sycl {

class event : public detail::handle<event, dpcxx::runtime::Event> {
public:
  using handle::handle;
  DPCXX_API event();
  event(const event &) = default;
  event(event &&) = default;
  event &operator=(const event &) = default;
  event &operator=(event &&) = default;
  /// Not inline, since every submission has one.
  DPCXX_API ~event();

  DPCXX_API backend get_backend() const noexcept;
  template <typename Event = event> std::vector<Event> get_wait_list() const {
    return detail::from_exported<std::vector<Event>>(wait_list());
  }
  DPCXX_API void wait() const;
  DPCXX_API void wait_and_throw() const;
  DPCXX_API static void wait(const detail::list<event> &);
  DPCXX_API static void wait_and_throw(const detail::list<event> &);

  template <typename Param> typename Param::return_type get_info() const { return query(Param()); }
  template <typename Param> typename Param::return_type get_backend_info() const {
    return Param::query(*this);
  }
  template <typename Param> typename Param::return_type get_profiling_info() const {
    return time_of(Param());
  }

private:
  DPCXX_API detail::list<event> wait_list() const;
  DPCXX_API info::event_command_status query(info::event::command_execution_status) const;
  DPCXX_API std::uint64_t time_of(info::event_profiling::command_submit) const;
  DPCXX_API std::uint64_t time_of(info::event_profiling::command_start) const;
  DPCXX_API std::uint64_t time_of(info::event_profiling::command_end) const;
};

namespace detail {

/// A parameter that takes no event, one, a vector or a braced list. It does not own them.
class event_list {
public:
  event_list() = default;
  event_list(const event &only) : m_begin(&only), m_end(&only + 1) {}
  /// `storage` lives until the call that takes the list has returned.
  template <typename Future,
            typename = std::enable_if_t<!std::is_base_of_v<event, std::decay_t<Future>> &&
                                        std::is_convertible_v<Future, event>>>
  event_list(Future &&future, event &&storage = {}) : event_list(storage) {
    storage = [](event converted) { return converted; }(std::forward<Future>(future));
  }
  template <typename Allocator>
  event_list(const std::vector<event, Allocator> &events)
      : m_begin(events.data()), m_end(events.data() + events.size()) {}
  DPCXX_API event_list(std::initializer_list<event>);

  const event *begin() const { return m_begin; }
  const event *end() const { return m_end; }

private:
  const event *m_begin = nullptr, *m_end = nullptr;
};

} // namespace detail
} // namespace sycl

template <> struct std::hash<sycl::event> : sycl::detail::handle_hash<sycl::event> {};
