#pragma once

#include <sycl/accessor.hpp>
#include <sycl/detail/buffer_base.hpp>
#include <sycl/host_accessor.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace sycl {

template <typename T> using buffer_allocator = std::allocator<T>;

namespace detail {

template <typename Allocator> class host_allocator_for final : public host_allocator {
public:
  explicit host_allocator_for(const Allocator &allocator) : m_allocator(allocator) {}
  void *allocate(std::size_t size) override { return m_allocator.allocate(count(size)); }
  void deallocate(void *memory, std::size_t size) override {
    m_allocator.deallocate(static_cast<element *>(memory), count(size));
  }

private:
  using element = typename Allocator::value_type;
  static std::size_t count(std::size_t size) {
    return (size + sizeof(element) - 1) / sizeof(element);
  }
  Allocator m_allocator;
};

/// `Destination` is an output iterator or a weak pointer.
template <typename T, typename Destination>
class final_destination_for final : public final_destination {
public:
  explicit final_destination_for(Destination destination) : m_destination(destination) {}
  void write(const void *data, std::size_t size) override {
    copy(static_cast<const T *>(data), size / sizeof(T), m_destination);
  }

private:
  template <typename Iterator> static void copy(const T *data, std::size_t count, Iterator output) {
    std::copy(data, data + count, output);
  }
  template <typename U> static void copy(const T *data, std::size_t count, std::weak_ptr<U> weak) {
    if (const auto output = weak.lock())
      copy(data, count, output.get());
  }
  Destination m_destination;
};

template <typename Iterator>
using iterator_category_t = typename std::iterator_traits<Iterator>::iterator_category;

} // namespace detail

template <typename T, int Dimensions = 1,
          typename AllocatorT = buffer_allocator<std::remove_const_t<T>>>
class buffer : public detail::typed_buffer<std::remove_const_t<T>, Dimensions> {
  using element = std::remove_const_t<T>;
  using base = detail::typed_buffer<element, Dimensions>;
  template <typename Pointer>
  using if_host_data = std::enable_if_t<std::is_convertible_v<Pointer, const T *>, int>;
  template <typename Container>
  using if_container =
      std::enable_if_t<Dimensions == 1 && sizeof(std::size(std::declval<Container &>())) != 0,
                       if_host_data<decltype(std::data(std::declval<Container &>()))>>;
  template <typename Iterator>
  using if_iterator = std::enable_if_t<Dimensions == 1, detail::iterator_category_t<Iterator>>;
  template <typename U>
  using allocator_of =
      typename std::allocator_traits<AllocatorT>::template rebind_alloc<std::remove_const_t<U>>;

public:
  using value_type = T;
  using reference = value_type &;
  using const_reference = const value_type &;
  using allocator_type = AllocatorT;

  buffer(const range<Dimensions> &extent, AllocatorT allocator,
         const property_list &properties = {})
      : buffer(extent, nullptr, false, allocator, properties) {}
  buffer(const range<Dimensions> &extent, const property_list &properties = {})
      : buffer(extent, nullptr, false, AllocatorT(), properties) {}

  buffer(element *data, const range<Dimensions> &extent, AllocatorT allocator,
         const property_list &properties = {})
      : buffer(extent, data, !std::is_const_v<T>, allocator, properties) {}
  buffer(element *data, const range<Dimensions> &extent, const property_list &properties = {})
      : buffer(extent, data, !std::is_const_v<T>, AllocatorT(), properties) {}

  // Templates, so that a null pointer is not ambiguous.
  template <typename = void>
  buffer(const T *data, const range<Dimensions> &extent, AllocatorT allocator,
         const property_list &properties = {})
      : buffer(extent, data, false, allocator, properties) {}
  template <typename = void>
  buffer(const T *data, const range<Dimensions> &extent, const property_list &properties = {})
      : buffer(extent, data, false, AllocatorT(), properties) {}

  template <typename Container, if_container<Container> = 0>
  buffer(Container &container, AllocatorT allocator, const property_list &properties = {})
      : buffer(std::data(container), range<1>(std::size(container)), allocator, properties) {}
  template <typename Container, if_container<Container> = 0>
  buffer(Container &container, const property_list &properties = {})
      : buffer(container, AllocatorT(), properties) {}

  template <typename U, if_host_data<std::remove_extent_t<U> *> = 0>
  buffer(const std::shared_ptr<U> &data, const range<Dimensions> &extent, AllocatorT allocator,
         const property_list &properties = {})
      : buffer(data.get(), extent, allocator, properties) {
    this->share_host_data(data);
  }
  template <typename U, if_host_data<std::remove_extent_t<U> *> = 0>
  buffer(const std::shared_ptr<U> &data, const range<Dimensions> &extent,
         const property_list &properties = {})
      : buffer(data, extent, AllocatorT(), properties) {}
  template <typename U, typename Deleter, typename... Rest>
  buffer(std::unique_ptr<U, Deleter> &&data, const range<Dimensions> &extent, const Rest &...rest)
      : buffer(std::shared_ptr<U>(std::move(data)), extent, rest...) {}

  template <typename Iterator, typename Category = if_iterator<Iterator>>
  buffer(Iterator first, Iterator last, AllocatorT allocator, const property_list &properties = {})
      : buffer(Category(), first, last, allocator, properties) {}
  template <typename Iterator, typename Category = if_iterator<Iterator>>
  buffer(Iterator first, Iterator last, const property_list &properties = {})
      : buffer(Category(), first, last, AllocatorT(), properties) {}

  buffer(buffer &parent, id<Dimensions> offset, range<Dimensions> extent)
      : base(extent, parent, sizeof(T), Dimensions, &parent.m_range[0], &extent[0], &offset[0]),
        m_allocator(parent.m_allocator) {}

  AllocatorT get_allocator() const { return m_allocator; }

  template <access_mode Mode = detail::default_mode<T>, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler &group) {
    return {*this, group};
  }
  template <access_mode Mode = detail::default_mode<T>, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler &group, range<Dimensions> box,
                                                   id<Dimensions> offset = {}) {
    return {*this, group, box, offset};
  }
  template <access_mode Mode> accessor<T, Dimensions, Mode, target::host_buffer> get_access() {
    return accessor<T, Dimensions, Mode, target::host_buffer>(*this);
  }
  template <access_mode Mode>
  accessor<T, Dimensions, Mode, target::host_buffer> get_access(range<Dimensions> box,
                                                                id<Dimensions> offset = {}) {
    return {*this, box, offset};
  }
  template <typename... Arguments> auto get_access(Arguments &&...arguments) {
    return accessor(*this, arguments...);
  }
  template <typename... Arguments> auto get_host_access(Arguments &&...arguments) {
    return host_accessor(*this, arguments...);
  }

  template <typename Destination = std::nullptr_t>
  void set_final_data(Destination destination = nullptr) {
    if constexpr (std::is_null_pointer_v<Destination> || std::is_same_v<Destination, element *> ||
                  std::is_same_v<Destination, void *>)
      this->set_final_address(destination);
    else
      this->set_final_destination(new detail::final_destination_for<T, Destination>(destination));
  }
  template <typename U> void set_final_data(const std::shared_ptr<U> &destination) {
    set_final_data(std::weak_ptr<U>(destination));
  }

  template <typename U, int NewDimensions>
  buffer<U, NewDimensions, allocator_of<U>> reinterpret(range<NewDimensions> extent) const {
    if (extent.size() * sizeof(U) != this->byte_size())
      detail::throw_exception(errc::invalid, "reinterpreting a buffer cannot change its byte size");
    if constexpr (std::is_constructible_v<allocator_of<U>, const AllocatorT &>)
      return {detail::internal_tag(), *this, extent, allocator_of<U>(m_allocator)};
    else
      return {detail::internal_tag(), *this, extent, allocator_of<U>()};
  }
  template <
      typename U, int NewDimensions = Dimensions,
      std::enable_if_t<
          NewDimensions == 1 || (NewDimensions == Dimensions && sizeof(U) == sizeof(T)), int> = 0>
  buffer<U, NewDimensions, allocator_of<U>> reinterpret() const {
    if constexpr (NewDimensions == 1)
      return reinterpret<U>(range<1>(this->byte_size() / sizeof(U)));
    else
      return reinterpret<U>(this->m_range);
  }

private:
  template <typename, int, typename> friend class buffer;

  buffer(const range<Dimensions> &extent, const void *data, bool is_writable,
         const AllocatorT &allocator, const property_list &properties)
      : base(extent, extent.size() * sizeof(T), alignof(T), data, is_writable, erase(allocator),
             properties),
        m_allocator(allocator) {}

  buffer(detail::internal_tag, const detail::buffer_base &original, const range<Dimensions> &extent,
         const AllocatorT &allocator)
      : base(extent, original), m_allocator(allocator) {}

  template <typename Iterator>
  buffer(std::forward_iterator_tag, Iterator first, Iterator last, const AllocatorT &allocator,
         const property_list &properties)
      : buffer(range<1>(static_cast<std::size_t>(std::distance(first, last))), allocator,
               properties) {
    std::uninitialized_copy(first, last, static_cast<element *>(this->initial_contents()));
  }
  /// An input iterator can be read only once, and the size is needed first.
  template <typename Iterator>
  buffer(std::input_iterator_tag, Iterator first, Iterator last, const AllocatorT &allocator,
         const property_list &properties)
      : buffer(from_vector(std::vector<element>(first, last), allocator, properties)) {}
  template <typename Vector>
  static buffer from_vector(const Vector &elements, const AllocatorT &allocator,
                            const property_list &properties) {
    return buffer(elements.begin(), elements.end(), allocator, properties);
  }

  /// The runtime stands in for the default allocator, with a better alignment.
  static detail::host_allocator *erase([[maybe_unused]] const AllocatorT &allocator) {
    if constexpr (std::is_same_v<AllocatorT, buffer_allocator<element>>)
      return nullptr;
    else
      return new detail::host_allocator_for<AllocatorT>(allocator);
  }

  AllocatorT m_allocator;
};

template <typename Iterator, typename Allocator, typename = typename Allocator::value_type>
buffer(Iterator, Iterator, Allocator, const property_list & = {})
    -> buffer<typename std::iterator_traits<Iterator>::value_type, 1, Allocator>;
template <typename Iterator>
buffer(Iterator, Iterator, const property_list & = {})
    -> buffer<typename std::iterator_traits<Iterator>::value_type, 1>;
template <typename T, int Dimensions, typename Allocator, typename = typename Allocator::value_type>
buffer(const T *, const range<Dimensions> &, Allocator, const property_list & = {})
    -> buffer<T, Dimensions, Allocator>;
template <typename T, int Dimensions>
buffer(const T *, const range<Dimensions> &, const property_list & = {}) -> buffer<T, Dimensions>;
template <typename T> buffer(const T *, std::size_t, const property_list & = {}) -> buffer<T, 1>;
template <typename T, int Dimensions>
buffer(const std::shared_ptr<T> &, const range<Dimensions> &, const property_list & = {})
    -> buffer<std::remove_extent_t<T>, Dimensions>;
template <typename Container, typename Allocator, typename = typename Allocator::value_type,
          typename = decltype(std::data(std::declval<Container &>()))>
buffer(Container &, Allocator, const property_list & = {})
    -> buffer<typename Container::value_type, 1, Allocator>;
template <typename Container, typename = decltype(std::data(std::declval<Container &>()))>
buffer(Container &, const property_list & = {}) -> buffer<typename Container::value_type, 1>;

} // namespace sycl

template <typename T, int Dimensions, typename Allocator>
struct std::hash<sycl::buffer<T, Dimensions, Allocator>>
    : sycl::detail::handle_hash<sycl::detail::buffer_base> {};
