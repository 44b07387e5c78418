#include "../problems/dot.hpp"
#include "device.hpp"

using namespace bench;

int main(int argc, char **argv) {
  const Dot problem(argc, argv);
  const double *a = upload(problem.a), *b = upload(problem.b);
  double *result = allocate<double>(1);
  const double seconds = measure([&] {
    queue().parallel_for(sycl::range<1>(problem.count),
                         sycl::reduction(result, sycl::plus<>(),
                                         sycl::property::reduction::initialize_to_identity()),
                         [=](sycl::id<1> i, auto &sum) { sum += a[i] * b[i]; });
  });
  problem.report("dot/usm", seconds, download(result, 1));
}
