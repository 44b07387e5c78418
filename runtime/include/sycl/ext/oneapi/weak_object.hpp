// sycl_ext_oneapi_weak_object: references that do not keep a SYCL object alive.
#pragma once

#include <sycl/detail/accessor_handle.hpp>
#include <sycl/detail/handle.hpp>
#include <sycl/event.hpp>
#include <sycl/exception.hpp>

#include <optional>
#include <type_traits>

#define SYCL_EXT_ONEAPI_WEAK_OBJECT 1

namespace sycl::detail {

/// Otherwise the runtime would give the event's state to the next command, once no copy is left.
DPCXX_API void note_weak_reference(const event &) noexcept;

/// Refers to what the copies of a SYCL object share.
class weak_reference {
public:
  constexpr weak_reference() noexcept = default;
  template <typename Self, typename State>
  explicit weak_reference(const handle<Self, State> &object)
      : m_owner(object.m_state),
        m_immortal(object.m_state.use_count() == 0 ? object.m_state.get() : nullptr) {}
  explicit weak_reference(const accessor_handle &object) : m_owner(object.anchor()) {}

  bool expired() const noexcept { return !m_immortal && m_owner.expired(); }

  template <typename A, typename B>
  friend bool is_owner_before(const A &first, const B &second, weak_reference *) {
    const weak_reference a(first), b(second);
    return a.m_immortal != b.m_immortal ? std::less<>()(a.m_immortal, b.m_immortal)
                                        : a.m_owner.owner_before(b.m_owner);
  }

protected:
  // An object that is detached keeps its other members, such as its range.
  template <typename Self, typename State> static void detach(handle<Self, State> &object) {
    object.m_state = nullptr;
  }
  static void detach(accessor_handle &object) { object = accessor_handle(); }

  template <typename Self, typename State> bool attach(handle<Self, State> &object) const {
    object.m_state =
        m_immortal ? std::shared_ptr<void>(std::shared_ptr<void>(), m_immortal) : m_owner.lock();
    return object.m_state != nullptr;
  }
  bool attach(accessor_handle &object) const { return object.attach_to(m_owner.lock()); }

private:
  std::weak_ptr<void> m_owner;
  /// The state of a device or another object that has no owner, since it is never destroyed.
  void *m_immortal = nullptr;
};

} // namespace sycl::detail

namespace sycl::ext::oneapi {

template <typename SyclObject> class weak_object : public sycl::detail::weak_reference {
public:
  using object_type = SyclObject;

  constexpr weak_object() noexcept = default;
  weak_object(const SyclObject &object) noexcept : weak_reference(object), m_detached(object) {
    if constexpr (std::is_same_v<SyclObject, event>)
      sycl::detail::note_weak_reference(object);
    detach(*m_detached);
  }

  void reset() noexcept { *this = weak_object(); }
  void swap(weak_object &other) noexcept { std::swap(*this, other); }

  std::optional<SyclObject> try_lock() const noexcept {
    std::optional<SyclObject> object = m_detached;
    if (object && !attach(*object))
      object.reset();
    return object;
  }
  SyclObject lock() const {
    std::optional<SyclObject> object = try_lock();
    if (!object)
      sycl::detail::throw_exception(errc::invalid, "the weak_object refers to no object");
    return *std::move(object);
  }

  bool owner_before(const weak_object &other) const noexcept {
    return is_owner_before(*this, other, static_cast<weak_reference *>(nullptr));
  }

private:
  std::optional<SyclObject> m_detached;
};

template <typename SyclObject> struct owner_less {
  bool operator()(const weak_object<SyclObject> &a,
                  const weak_object<SyclObject> &b) const noexcept {
    return a.owner_before(b);
  }
};

} // namespace sycl::ext::oneapi
