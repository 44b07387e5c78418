// The common reference semantics: copies share one state, and compare and hash by it.
#pragma once

#include <sycl/detail/counted_pointer.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <utility>

namespace sycl::detail {

class weak_reference;

/// Selects the constructor that makes an object from its state.
inline constexpr struct from_state_t {
  explicit from_state_t() = default;
} from_state{};

/// The base of `Self`, whose `State` only the runtime defines. The pointer is untyped so that all
/// handles share one instantiation of `shared_ptr`.
template <typename Self, typename State> class handle {
public:
  handle(from_state_t, std::shared_ptr<void> state) noexcept : m_state(std::move(state)) {}

  friend bool operator==(const Self &a, const Self &b) noexcept {
    return a.handle::m_state.get() == b.handle::m_state.get();
  }
  friend bool operator!=(const Self &a, const Self &b) noexcept { return !(a == b); }

  /// `Other` is `Self` or its `weak_object`.
  template <typename Other> bool ext_oneapi_owner_before(const Other &other) const noexcept {
    return is_owner_before(*this, other, static_cast<weak_reference *>(nullptr));
  }

protected:
  handle() = default;
  counted_pointer m_state;

private:
  friend class weak_reference;
  template <typename S, typename T> friend T *state_pointer(const handle<S, T> &) noexcept;
  template <typename S, typename T> friend std::shared_ptr<T> shared_state(const handle<S, T> &);
};

template <typename Self, typename State>
State *state_pointer(const handle<Self, State> &object) noexcept {
  return static_cast<State *>(object.m_state.get());
}

template <typename Self, typename State> State &state_of(const handle<Self, State> &object) {
  return *detail::state_pointer(object);
}

template <typename Self, typename State>
std::shared_ptr<State> shared_state(const handle<Self, State> &object) {
  return std::static_pointer_cast<State>(object.m_state);
}

/// The base of each handle's `std::hash`.
template <typename Self> struct handle_hash {
  std::size_t operator()(const Self &object) const noexcept {
    return reinterpret_cast<std::size_t>(detail::state_pointer(object));
  }
};

} // namespace sycl::detail
