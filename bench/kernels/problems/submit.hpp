// The host's time to submit one empty kernel.
#pragma once

#include "../harness.hpp"

namespace bench {

/// Batches are short, so that a full queue on the device never holds the host back.
template <typename Submit, typename Finish>
void reportSubmission(const char *name, Submit submit, Finish finish) {
  constexpr int BatchSize = 200;
  std::vector<double> times(501);
  for (double &time : times) {
    const auto begin = std::chrono::steady_clock::now();
    for (int i = 0; i < BatchSize; ++i)
      submit();
    time = std::chrono::duration<double>(std::chrono::steady_clock::now() - begin).count();
    finish();
  }
  std::sort(times.begin(), times.end());
  report(name, times[times.size() / 2] / BatchSize, {1, "launches"}, true);
}

} // namespace bench
