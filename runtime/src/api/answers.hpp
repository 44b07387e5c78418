// What the definitions of the information descriptors share.
#pragma once

#include <sycl/detail/list.hpp>

#include <string>
#include <vector>

namespace dpcxx::runtime {

template <typename Descriptor>
using Answer = typename sycl::detail::portable<typename Descriptor::return_type>::type;

template <typename T> T toPortable(T value) { return value; }

inline sycl::detail::list<char> toPortable(const std::string &text) {
  return {text.begin(), text.end()};
}

inline sycl::detail::list<sycl::detail::list<char>>
toPortable(const std::vector<std::string> &texts) {
  std::vector<sycl::detail::list<char>> converted;
  converted.reserve(texts.size());
  for (const std::string &text : texts)
    converted.push_back(toPortable(text));
  return converted;
}

} // namespace dpcxx::runtime
