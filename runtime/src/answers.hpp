// What the definitions of the information descriptors share.
#pragma once

#include <sycl/detail/list.hpp>

#include <string>
#include <vector>

namespace dpcxx::runtime {

template <typename Descriptor>
using Answer = typename sycl::detail::exported<typename Descriptor::return_type>::type;

template <typename T> T toExported(T value) { return value; }

inline sycl::detail::list<char> toExported(const std::string &text) {
  return {text.begin(), text.end()};
}

inline sycl::detail::list<sycl::detail::list<char>>
toExported(const std::vector<std::string> &texts) {
  std::vector<sycl::detail::list<char>> converted;
  converted.reserve(texts.size());
  for (const std::string &text : texts)
    converted.push_back(toExported(text));
  return converted;
}

} // namespace dpcxx::runtime
