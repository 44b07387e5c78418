// The Black-Scholes prices of European calls and puts.
#pragma once

#include "../harness.hpp"

namespace bench {

struct Options {
  static constexpr float Rate = 0.02F, Volatility = 0.3F, RootHalf = 0.70710678F;
  Options(int argc, char **argv) : count(scaledSide(argc, argv, 1 << 24, 1, 1)) {}

  void report(const char *name, double seconds, const std::vector<float> &calls,
              const std::vector<float> &puts) const {
    const auto normal = [](double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; };
    bool isRight = true;
    for (int i = 0; i < count; i += 17) {
      const double spread = Volatility * std::sqrt(years[i]);
      const double present = strike[i] * std::exp(-Rate * years[i]);
      const double d = std::log(spot[i] / present) / spread + spread / 2;
      const double call = spot[i] * normal(d) - present * normal(d - spread);
      isRight &= isClose(calls[i], call, 1e-4) && isClose(puts[i], call - spot[i] + present, 1e-4);
    }
    bench::report(name, seconds, {5.0 * sizeof(float) * count, "bytes"}, isRight);
  }

  const int count;
  const std::vector<float> spot = randomValues<float>(count, 5, 30),
                           strike = randomValues<float>(count, 1, 100),
                           years = randomValues<float>(count, 0.25, 10);
};

} // namespace bench
