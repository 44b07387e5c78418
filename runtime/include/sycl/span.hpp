// C++20's `std::span`, for every language version.
#pragma once

#include <array>
#include <cstddef>
#include <iterator>
#include <type_traits>

namespace sycl {

using byte = unsigned char;

inline constexpr size_t dynamic_extent = static_cast<size_t>(-1);

template <typename ElementType, size_t Extent = dynamic_extent> class span {
  template <typename T, size_t Size>
  using if_viewable =
      std::enable_if_t<std::is_convertible_v<T (*)[], ElementType (*)[]> &&
                           (Extent == dynamic_extent || Size == dynamic_extent || Size == Extent),
                       int>;
  template <typename Container>
  using element_in = std::remove_pointer_t<decltype(std::declval<Container &>().size(),
                                                    std::declval<Container &>().data())>;

public:
  using element_type = ElementType;
  using value_type = std::remove_cv_t<ElementType>;
  using size_type = size_t;
  using difference_type = std::ptrdiff_t;
  using pointer = ElementType *;
  using const_pointer = const ElementType *;
  using reference = ElementType &;
  using const_reference = const ElementType &;
  using iterator = pointer;
  using reverse_iterator = std::reverse_iterator<iterator>;
  static constexpr size_t extent = Extent;

  template <size_t E = Extent, std::enable_if_t<E == 0 || E == dynamic_extent, int> = 0>
  constexpr span() noexcept {}
  constexpr span(pointer first, size_t count) : m_data(first), m_size(count) {}
  template <typename T, if_viewable<T, Extent> = 0>
  constexpr span(pointer first, T *last) : span(first, static_cast<size_t>(last - first)) {}
  template <typename T, size_t N, if_viewable<T, N> = 0>
  constexpr span(T (&array)[N]) noexcept : span(array, N) {}
  template <typename T, size_t N, if_viewable<T, N> = 0>
  constexpr span(const span<T, N> &other) noexcept : span(other.data(), other.size()) {}
  template <typename Container, if_viewable<element_in<Container>, Extent> = 0>
  constexpr span(Container &container) : span(container.data(), container.size()) {}
  template <typename Container, if_viewable<element_in<const Container>, Extent> = 0>
  constexpr span(const Container &container) : span(container.data(), container.size()) {}

  constexpr size_t size() const noexcept { return Extent == dynamic_extent ? m_size : Extent; }
  constexpr size_t size_bytes() const noexcept { return size() * sizeof(ElementType); }
  constexpr bool empty() const noexcept { return size() == 0; }
  constexpr pointer data() const noexcept { return m_data; }
  constexpr reference operator[](size_t index) const { return m_data[index]; }
  constexpr reference front() const { return m_data[0]; }
  constexpr reference back() const { return m_data[size() - 1]; }
  constexpr iterator begin() const noexcept { return m_data; }
  constexpr iterator end() const noexcept { return m_data + size(); }
  constexpr reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  constexpr reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }

  constexpr span<ElementType> first(size_t count) const { return {m_data, count}; }
  constexpr span<ElementType> last(size_t count) const { return {end() - count, count}; }
  constexpr span<ElementType> subspan(size_t offset, size_t count = dynamic_extent) const {
    return {m_data + offset, count == dynamic_extent ? size() - offset : count};
  }
  template <size_t Count> constexpr span<ElementType, Count> first() const { return first(Count); }
  template <size_t Count> constexpr span<ElementType, Count> last() const { return last(Count); }
  template <size_t Offset, size_t Count = dynamic_extent> constexpr auto subspan() const {
    constexpr bool is_tail = Count == dynamic_extent && Extent != dynamic_extent;
    return span<ElementType, (is_tail ? Extent - Offset : Count)>(subspan(Offset, Count));
  }

private:
  pointer m_data = nullptr;
  size_t m_size = 0;
};

template <typename T, typename EndOrSize> span(T *, EndOrSize) -> span<T>;
template <typename T, size_t N> span(T (&)[N]) -> span<T, N>;
template <typename T, size_t N> span(std::array<T, N> &) -> span<T, N>;
template <typename T, size_t N> span(const std::array<T, N> &) -> span<const T, N>;
template <typename T, size_t N> span(span<T, N> &) -> span<T, N>;
template <typename Container>
span(Container &) -> span<std::remove_pointer_t<decltype(std::declval<Container &>().data())>>;

namespace detail {
template <typename Byte, typename T, size_t Extent>
using byte_span = span<Byte, Extent == dynamic_extent ? dynamic_extent : Extent * sizeof(T)>;
} // namespace detail

template <typename T, size_t Extent>
detail::byte_span<const byte, T, Extent> as_bytes(span<T, Extent> view) noexcept {
  return {reinterpret_cast<const byte *>(view.data()), view.size_bytes()};
}
template <typename T, size_t Extent, std::enable_if_t<!std::is_const_v<T>, int> = 0>
detail::byte_span<byte, T, Extent> as_writable_bytes(span<T, Extent> view) noexcept {
  return {reinterpret_cast<byte *>(view.data()), view.size_bytes()};
}

} // namespace sycl
