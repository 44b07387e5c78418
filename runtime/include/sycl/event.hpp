#pragma once

#include <sycl/backend.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/info.hpp>

#include <cstdint>
#include <initializer_list>
#include <vector>

namespace dpcxx::runtime {
class Event;
} // namespace dpcxx::runtime

namespace sycl {

class event : public detail::handle<event, dpcxx::runtime::Event> {
public:
  using handle::handle;
  event();
  event(const event &) = default;
  event(event &&) = default;
  event &operator=(const event &) = default;
  event &operator=(event &&) = default;
  /// Not inline, since every submission has one.
  ~event();

  backend get_backend() const noexcept;
  std::vector<event> get_wait_list() const;
  void wait() const;
  void wait_and_throw() const;
  static void wait(const std::vector<event> &);
  static void wait_and_throw(const std::vector<event> &);

  template <typename Param> typename Param::return_type get_info() const { return query(Param()); }
  template <typename Param> typename Param::return_type get_backend_info() const {
    return Param::query(*this);
  }
  template <typename Param> typename Param::return_type get_profiling_info() const {
    return time_of(Param());
  }

private:
  info::event_command_status query(info::event::command_execution_status) const;
  std::uint64_t time_of(info::event_profiling::command_submit) const;
  std::uint64_t time_of(info::event_profiling::command_start) const;
  std::uint64_t time_of(info::event_profiling::command_end) const;
};

namespace detail {

/// A parameter that takes no event, one, a vector or a braced list. It does not own them.
class event_list {
public:
  event_list() = default;
  event_list(const event &only) : m_begin(&only), m_end(&only + 1) {}
  event_list(const std::vector<event> &);
  event_list(std::initializer_list<event>);

  const event *begin() const { return m_begin; }
  const event *end() const { return m_end; }

private:
  const event *m_begin = nullptr, *m_end = nullptr;
};

} // namespace detail
} // namespace sycl

template <> struct std::hash<sycl::event> : sycl::detail::handle_hash<sycl::event> {};
