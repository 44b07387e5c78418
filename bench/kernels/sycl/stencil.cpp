#include "../problems/stencil.hpp"
#include "device.hpp"

using namespace bench;

static void withPointers(const Stencil &problem) {
  const int n = problem.n;
  const sycl::range<3> inside(problem.inner, problem.inner, problem.inner);
  const float *in = upload(problem.in);
  float *out = allocate<float>(problem.in.size());
  const double seconds = measure([&] {
    queue().parallel_for(inside, [=](sycl::id<3> id) {
      const int z = id[0] + 1, y = id[1] + 1, x = id[2] + 1, i = (z * n + y) * n + x;
      out[i] = Stencil::Centre * in[i] +
               Stencil::Neighbour *
                   (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
    });
  });
  problem.report("stencil/usm", seconds, download(out, problem.in.size()));
}

static void withAccessors(const Stencil &problem) {
  const sycl::range<3> cube(problem.n, problem.n, problem.n);
  sycl::buffer<float, 3> inBuffer(problem.in.data(), cube), outBuffer(cube);
  const double seconds = measure([&] {
    queue().submit([&](sycl::handler &handler) {
      const sycl::accessor in(inBuffer, handler, sycl::read_only);
      const sycl::accessor out(outBuffer, handler, sycl::write_only, sycl::no_init);
      handler.parallel_for(cube - 2, [=](sycl::id<3> id) {
        const size_t z = id[0] + 1, y = id[1] + 1, x = id[2] + 1;
        out[z][y][x] = Stencil::Centre * in[z][y][x] +
                       Stencil::Neighbour * (in[z][y][x - 1] + in[z][y][x + 1] + in[z][y - 1][x] +
                                             in[z][y + 1][x] + in[z - 1][y][x] + in[z + 1][y][x]);
      });
    });
  });
  problem.report("stencil/accessor", seconds, download(outBuffer));
}

int main(int argc, char **argv) {
  const Stencil problem(argc, argv);
  withPointers(problem);
  withAccessors(problem);
}
