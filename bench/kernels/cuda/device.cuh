#pragma once

#include "../harness.hpp"

namespace bench {

constexpr unsigned AllLanes = ~0U;

inline void check(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
    std::exit(1);
  }
}

inline int blocksFor(int count, int threads) { return (count + threads - 1) / threads; }

/// The memory lives as long as the program.
template <typename T> T *allocate(size_t count) {
  T *memory;
  check(cudaMalloc(&memory, count * sizeof(T)));
  check(cudaMemset(memory, 0xff, count * sizeof(T)));
  return memory;
}

template <typename T> T *upload(const std::vector<T> &values) {
  T *memory = allocate<T>(values.size());
  check(cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyDefault));
  return memory;
}

template <typename T> std::vector<T> download(const T *memory, size_t count) {
  std::vector<T> values(count);
  check(cudaMemcpy(values.data(), memory, count * sizeof(T), cudaMemcpyDefault));
  return values;
}

template <typename Start> double measure(Start start) {
  return secondsPerRun(start, [] {
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
  });
}

} // namespace bench
