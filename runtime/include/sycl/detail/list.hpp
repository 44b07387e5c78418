// How lists and text cross into and out of the runtime library.
//
// Macros such as _GLIBCXX_DEBUG and _GLIBCXX_USE_CXX11_ABI change the layout of `std::vector` and
// `std::string`, so the library sees neither. The functions that convert are templates with the
// standard type in their symbol: objects built with different macros can then share a program, and
// a file that does not call one does not pay for it.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#ifdef _LIBCPP_VERSION
#error                                                                                             \
    "The SYCL runtime shares exceptions and std::shared_ptr with libstdc++; libc++ cannot be used"
#endif

namespace sycl::detail {

/// A parameter that takes what a `std::vector` would, or a result. It owns a temporary's elements,
/// and borrows any others.
template <typename T> class list {
public:
  list() = default;
  list(std::initializer_list<T> elements) : m_size(elements.size()) {
    const T *const first = elements.begin();
    m_data = first;
  }
  template <typename Allocator>
  list(const std::vector<T, Allocator> &elements)
      : m_data(elements.data()), m_size(elements.size()) {}
  template <typename Allocator> list(std::vector<T, Allocator> &&elements) {
    auto owned = std::make_shared<std::vector<T, Allocator>>(std::move(elements));
    m_data = owned->data();
    m_size = owned->size();
    m_owner = std::move(owned);
  }
  template <typename Iterator,
            typename = typename std::iterator_traits<Iterator>::iterator_category>
  list(Iterator first, Iterator last) : list(std::vector<T>(first, last)) {}

  const T *begin() const { return m_data; }
  const T *end() const { return m_data + m_size; }
  std::size_t size() const { return m_size; }
  bool empty() const { return m_size == 0; }

private:
  const T *m_data = nullptr;
  std::size_t m_size = 0;
  std::shared_ptr<void> m_owner;
};

/// What the library returns in place of a `T`.
template <typename T> struct exported {
  using type = T;
};
template <> struct exported<std::string> {
  using type = list<char>;
};
template <typename T> struct exported<std::vector<T>> {
  using type = list<typename exported<T>::type>;
};

template <typename Result, typename T> Result from_exported(const T &value) { return value; }
template <typename Result, typename T> Result from_exported(const list<T> &elements) {
  return Result(elements.begin(), elements.end());
}
template <typename Result> Result from_exported(const list<list<char>> &texts) {
  Result result;
  for (const list<char> &text : texts)
    result.emplace_back(text.begin(), text.end());
  return result;
}

} // namespace sycl::detail
