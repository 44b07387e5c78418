#include "../problems/triad.hpp"
#include "device.hpp"

using namespace bench;

static void withPointers(const Triad &problem) {
  double *a = allocate<double>(problem.count);
  const double *b = upload(problem.b), *c = upload(problem.c);
  const double seconds = measure([&] {
    queue().parallel_for(sycl::range<1>(problem.count),
                         [=](sycl::id<1> i) { a[i] = b[i] + Triad::Scalar * c[i]; });
  });
  problem.report("triad/usm", seconds, download(a, problem.count));
}

static void withAccessors(const Triad &problem) {
  const sycl::range<1> range(problem.count);
  sycl::buffer<double> aBuffer(range), bBuffer(problem.b.data(), range),
      cBuffer(problem.c.data(), range);
  const double seconds = measure([&] {
    queue().submit([&](sycl::handler &handler) {
      const sycl::accessor a(aBuffer, handler, sycl::write_only, sycl::no_init);
      const sycl::accessor b(bBuffer, handler, sycl::read_only),
          c(cBuffer, handler, sycl::read_only);
      handler.parallel_for(range, [=](sycl::id<1> i) { a[i] = b[i] + Triad::Scalar * c[i]; });
    });
  });
  problem.report("triad/accessor", seconds, download(aBuffer));
}

int main(int argc, char **argv) {
  const Triad problem(argc, argv);
  withPointers(problem);
  withAccessors(problem);
}
