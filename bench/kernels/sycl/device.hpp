#pragma once

#include <sycl/sycl.hpp>

#include "../harness.hpp"

namespace bench {

inline sycl::queue &queue() {
  static sycl::queue inOrder{sycl::property::queue::in_order()};
  return inOrder;
}

/// The memory lives as long as the program.
template <typename T> T *allocate(size_t count) {
  T *memory = sycl::malloc_device<T>(count, queue());
  queue().memset(memory, 0xff, count * sizeof(T));
  return memory;
}

template <typename T> T *upload(const std::vector<T> &values) {
  T *memory = allocate<T>(values.size());
  queue().copy(values.data(), memory, values.size()).wait();
  return memory;
}

template <typename T> std::vector<T> download(const T *memory, size_t count) {
  std::vector<T> values(count);
  queue().copy(memory, values.data(), count).wait();
  return values;
}

template <typename T, int Dimensions> std::vector<T> download(sycl::buffer<T, Dimensions> &buffer) {
  const sycl::host_accessor values(buffer, sycl::read_only);
  return {values.get_pointer(), values.get_pointer() + values.size()};
}

template <typename Start> double measure(Start start) {
  return secondsPerRun(start, [] { queue().wait(); });
}

} // namespace bench
