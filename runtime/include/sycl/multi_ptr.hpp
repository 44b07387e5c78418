// A pointer that names its address space. All forms hold a generic pointer.
#pragma once

#include <sycl/access.hpp>
#include <sycl/detail/on_device.hpp>

#include <cstddef>
#include <iterator>
#include <type_traits>

namespace sycl {

template <typename DataT, int Dimensions, access_mode Mode, target Target,
          access::placeholder IsPlaceholder>
class accessor;
template <typename DataT, int Dimensions> class local_accessor;

namespace detail {

/// `pointer`, or null if it lies in another address space.
template <access::address_space Space, typename T> T *pointer_in_space(T *pointer) {
  const void *address = const_cast<const void *>(static_cast<const volatile void *>(pointer));
  bool inside = true;
  if constexpr (Space == addrspace_global)
    inside = DPCXX_DEVICE_OR_HOST(__dpcxx_is_global(address), true);
  else if constexpr (Space == addrspace_local)
    inside = DPCXX_DEVICE_OR_HOST(__dpcxx_is_local(address), true);
  else if constexpr (Space == addrspace_private)
    inside = DPCXX_DEVICE_OR_HOST(__dpcxx_is_private(address), true);
  static_cast<void>(address);
  return inside ? pointer : nullptr;
}

constexpr bool is_space_of(target kind, access::address_space space) {
  if (kind == target::constant_buffer)
    return space == addrspace::constant_space;
  if (kind != target::device && kind != target::local)
    return false;
  return space == addrspace_generic ||
         space == (kind == target::local ? addrspace_local : addrspace_global);
}

} // namespace detail

template <typename ElementType, access::address_space Space,
          access::decorated DecorateAddress = access::decorated::legacy>
class multi_ptr {
  static constexpr bool is_legacy = DecorateAddress == access::decorated::legacy;
  /// Whether a `T *` may become ours by adding `const` or forgetting the type.
  template <typename T>
  static constexpr bool accepts =
      std::is_convertible_v<T *, ElementType *> &&
      (std::is_void_v<ElementType> ||
       std::is_same_v<std::remove_cv_t<T>, std::remove_cv_t<ElementType>>);
  template <typename T, access::address_space From>
  static constexpr bool widens_from =
      accepts<T> &&
      (From == Space || (Space == addrspace_generic && From != addrspace::constant_space));
  template <typename T, access::address_space From>
  static constexpr bool narrows_from =
      From == Space ? std::is_void_v<T> && !std::is_void_v<ElementType> &&
                          (std::is_const_v<ElementType> || !std::is_const_v<T>)
                    : From == addrspace_generic && Space != addrspace::constant_space && accepts<T>;

public:
  static constexpr bool is_decorated = DecorateAddress == access::decorated::yes;
  static constexpr access::address_space address_space = Space;

  using value_type = ElementType;
  using pointer = ElementType *;
  using reference = std::add_lvalue_reference_t<ElementType>;
  using iterator_category = std::random_access_iterator_tag;
  using difference_type = std::ptrdiff_t;
  using element_type = ElementType;
  using pointer_t = pointer;
  using const_pointer_t = const ElementType *;
  using reference_t = reference;
  using const_reference_t = std::add_lvalue_reference_t<const ElementType>;

  multi_ptr() = default;
  multi_ptr(std::nullptr_t) {}
  template <bool Legacy = is_legacy, std::enable_if_t<Legacy, int> = 0>
  multi_ptr(pointer address) : m_pointer(address) {}
  template <bool Legacy = is_legacy, std::enable_if_t<!Legacy, int> = 0>
  explicit multi_ptr(pointer address) : m_pointer(address) {}

  template <typename T, access::address_space From, access::decorated Decorated,
            std::enable_if_t<widens_from<T, From>, int> = 0>
  multi_ptr(const multi_ptr<T, From, Decorated> &other) : m_pointer(other.get()) {}
  template <typename T, access::address_space From, access::decorated Decorated,
            std::enable_if_t<narrows_from<T, From>, int> = 0>
  explicit multi_ptr(const multi_ptr<T, From, Decorated> &other)
      : m_pointer(static_cast<pointer>(
            detail::pointer_in_space<From == Space ? addrspace_generic : Space>(other.get()))) {}

  /// The legacy form also drops the `const` of a read-only accessor.
  template <
      typename T, int Dimensions, access_mode Mode, target Target,
      access::placeholder IsPlaceholder,
      std::enable_if_t<
          detail::is_space_of(Target, Space) &&
              accepts<std::conditional_t<
                  Mode == access_mode::read && Target == target::device && !is_legacy, const T, T>>,
          int> = 0>
  multi_ptr(const accessor<T, Dimensions, Mode, Target, IsPlaceholder> &source)
      : m_pointer(const_cast<T *>(static_cast<const T *>(source.get_pointer()))) {}
  template <typename T, int Dimensions, std::enable_if_t<widens_from<T, addrspace_local>, int> = 0>
  multi_ptr(const local_accessor<T, Dimensions> &source)
      : m_pointer(static_cast<T *>(source.get_pointer())) {}

  reference operator*() const { return *m_pointer; }
  reference operator[](difference_type index) const { return m_pointer[index]; }
  pointer operator->() const { return m_pointer; }
  pointer get() const { return m_pointer; }
  pointer get_raw() const { return m_pointer; }
  pointer get_decorated() const { return m_pointer; }
  /// This also provides the comparisons between pointers, and their difference.
  operator pointer() const { return m_pointer; }

  /// A hint, which the back ends have no use for.
  void prefetch(size_t) const {}

  friend multi_ptr &operator+=(multi_ptr &p, difference_type n) { return p = p + n; }
  friend multi_ptr &operator-=(multi_ptr &p, difference_type n) { return p = p - n; }
  friend multi_ptr &operator++(multi_ptr &p) { return p += 1; }
  friend multi_ptr &operator--(multi_ptr &p) { return p -= 1; }
  friend multi_ptr operator++(multi_ptr &p, int) { return multi_ptr(p.m_pointer++); }
  friend multi_ptr operator--(multi_ptr &p, int) { return multi_ptr(p.m_pointer--); }
  friend multi_ptr operator+(const multi_ptr &p, difference_type n) {
    return multi_ptr(p.m_pointer + n);
  }
  friend multi_ptr operator+(difference_type n, const multi_ptr &p) { return p + n; }
  friend multi_ptr operator-(const multi_ptr &p, difference_type n) {
    return multi_ptr(p.m_pointer - n);
  }

  // Null is below every other pointer.
  friend bool operator<(const multi_ptr &, std::nullptr_t) { return false; }
  friend bool operator>(std::nullptr_t, const multi_ptr &) { return false; }
  friend bool operator>=(const multi_ptr &, std::nullptr_t) { return true; }
  friend bool operator<=(std::nullptr_t, const multi_ptr &) { return true; }
  friend bool operator>(const multi_ptr &p, std::nullptr_t) { return p.m_pointer != nullptr; }
  friend bool operator<(std::nullptr_t, const multi_ptr &p) { return p.m_pointer != nullptr; }
  friend bool operator<=(const multi_ptr &p, std::nullptr_t) { return p.m_pointer == nullptr; }
  friend bool operator>=(std::nullptr_t, const multi_ptr &p) { return p.m_pointer == nullptr; }

private:
  pointer m_pointer = nullptr;
};

template <typename T, int Dimensions, access_mode Mode, target Target,
          access::placeholder IsPlaceholder>
multi_ptr(accessor<T, Dimensions, Mode, Target, IsPlaceholder>)
    -> multi_ptr<std::conditional_t<Mode == access_mode::read, const T, T>,
                 Target == target::local             ? addrspace_local
                 : Target == target::constant_buffer ? addrspace::constant_space
                                                     : addrspace_global,
                 access::decorated::no>;
template <typename T, int Dimensions>
multi_ptr(local_accessor<T, Dimensions>) -> multi_ptr<T, addrspace_local, access::decorated::no>;

template <access::address_space Space, access::decorated DecorateAddress, typename ElementType>
multi_ptr<ElementType, Space, DecorateAddress> address_space_cast(ElementType *pointer) {
  return multi_ptr<ElementType, Space, DecorateAddress>(detail::pointer_in_space<Space>(pointer));
}

template <typename ElementType, access::address_space Space,
          access::decorated DecorateAddress = access::decorated::legacy>
multi_ptr<ElementType, Space, DecorateAddress> make_ptr(ElementType *pointer) {
  return multi_ptr<ElementType, Space, DecorateAddress>(pointer);
}

#define DPCXX_POINTER_ALIASES(space)                                                               \
  template <typename T, access::decorated IsDecorated = access::decorated::legacy>                 \
  using space##_ptr = multi_ptr<T, addrspace_##space, IsDecorated>;                                \
  template <typename T>                                                                            \
  using raw_##space##_ptr = multi_ptr<T, addrspace_##space, access::decorated::no>;                \
  template <typename T>                                                                            \
  using decorated_##space##_ptr = multi_ptr<T, addrspace_##space, access::decorated::yes>;
DPCXX_POINTER_ALIASES(global)
DPCXX_POINTER_ALIASES(local)
DPCXX_POINTER_ALIASES(private)
DPCXX_POINTER_ALIASES(generic)
#undef DPCXX_POINTER_ALIASES
template <typename T> using constant_ptr = multi_ptr<T, addrspace::constant_space>;

} // namespace sycl
