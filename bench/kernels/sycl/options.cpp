#include "../problems/options.hpp"
#include "device.hpp"

using namespace bench;

static float normal(float x) { return 0.5F * sycl::erfc(-x * Options::RootHalf); }

int main(int argc, char **argv) {
  const Options problem(argc, argv);
  const float *spot = upload(problem.spot), *strike = upload(problem.strike),
              *years = upload(problem.years);
  float *calls = allocate<float>(problem.count), *puts = allocate<float>(problem.count);
  const double seconds = measure([&] {
    queue().parallel_for(sycl::range<1>(problem.count), [=](sycl::id<1> i) {
      const float price = spot[i], spread = Options::Volatility * sycl::sqrt(years[i]);
      const float present = strike[i] * sycl::exp(-Options::Rate * years[i]);
      const float d = sycl::log(price / present) / spread + 0.5F * spread;
      calls[i] = price * normal(d) - present * normal(d - spread);
      puts[i] = present * normal(spread - d) - price * normal(-d);
    });
  });
  problem.report("options/usm", seconds, download(calls, problem.count),
                 download(puts, problem.count));
}
