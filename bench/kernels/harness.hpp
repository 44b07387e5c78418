// What the SYCL programs and their CUDA twins share: inputs, timing and the report.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

namespace bench {

/// What one run of a problem does, in "bytes" of memory traffic or in "flops".
struct Work {
  double amount;
  const char *unit;
};

/// The side of a problem that has `dimensions` equal sides. The program's argument divides the
/// work, for devices smaller than a GPU.
inline int scaledSide(int argc, char **argv, int side, int dimensions, int multiple) {
  const double shrink = argc > 1 ? std::max(std::atof(argv[1]), 1.0) : 1;
  return std::max(1, static_cast<int>(side / std::pow(shrink, 1.0 / dimensions)) / multiple) *
         multiple;
}

template <typename T> std::vector<T> randomValues(size_t count, double low, double high) {
  static std::minstd_rand generator;
  const double step = (high - low) / std::minstd_rand::max();
  std::vector<T> values(count);
  for (T &value : values)
    value = static_cast<T>(low + step * generator());
  return values;
}

inline bool isClose(double actual, double expected, double tolerance) {
  return std::abs(actual - expected) <= tolerance * std::max(std::abs(expected), 1.0);
}

/// The median time of one `start`, over batches long enough to hide the cost of `finish`.
template <typename Start, typename Finish> double secondsPerRun(Start start, Finish finish) {
  const auto timeBatch = [&](int runs) {
    const auto begin = std::chrono::steady_clock::now();
    for (int run = 0; run < runs; ++run)
      start();
    finish();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count() / runs;
  };
  timeBatch(1);
  constexpr double BatchSeconds = 0.02;
  const int runs = static_cast<int>(std::ceil(BatchSeconds / timeBatch(2)));
  std::vector<double> times(9);
  for (double &time : times)
    time = timeBatch(runs);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

/// Prints the line that `compare` reads. `name` is "problem" or "problem/form".
inline void report(const char *name, double seconds, Work work, bool isRight) {
  if (!isRight) {
    std::fprintf(stderr, "%s: wrong result\n", name);
    std::exit(1);
  }
  std::printf("%s %.6g %.6g %s\n", name, seconds, work.amount, work.unit);
}

} // namespace bench
