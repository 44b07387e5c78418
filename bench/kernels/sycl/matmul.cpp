#include "../problems/matmul.hpp"
#include "device.hpp"

using namespace bench;

constexpr int Tile = Matmul::Tile;

static sycl::nd_range<2> shapeOf(const Matmul &problem) {
  return {sycl::range<2>(problem.n, problem.n), sycl::range<2>(Tile, Tile)};
}

static void withPointers(const Matmul &problem) {
  const int n = problem.n;
  const float *a = upload(problem.a), *b = upload(problem.b);
  float *c = allocate<float>(n * n);
  const double seconds = measure([&] {
    queue().submit([&](sycl::handler &handler) {
      const sycl::local_accessor<float> aTile(Tile * Tile, handler), bTile(Tile * Tile, handler);
      handler.parallel_for(shapeOf(problem), [=](sycl::nd_item<2> item) {
        const int y = item.get_local_id(0), x = item.get_local_id(1);
        const int row = item.get_global_id(0), column = item.get_global_id(1);
        float sum = 0;
        for (int start = 0; start < n; start += Tile) {
          aTile[y * Tile + x] = a[row * n + start + x];
          bTile[y * Tile + x] = b[(start + y) * n + column];
          sycl::group_barrier(item.get_group());
          for (int k = 0; k < Tile; ++k)
            sum += aTile[y * Tile + k] * bTile[k * Tile + x];
          sycl::group_barrier(item.get_group());
        }
        c[row * n + column] = sum;
      });
    });
  });
  problem.report("matmul/usm", seconds, download(c, n * n));
}

static void withAccessors(const Matmul &problem) {
  const size_t n = problem.n;
  const sycl::range<2> range(n, n), tile(Tile, Tile);
  sycl::buffer<float, 2> aBuffer(problem.a.data(), range), bBuffer(problem.b.data(), range),
      cBuffer(range);
  const double seconds = measure([&] {
    queue().submit([&](sycl::handler &handler) {
      const sycl::accessor a(aBuffer, handler, sycl::read_only),
          b(bBuffer, handler, sycl::read_only);
      const sycl::accessor c(cBuffer, handler, sycl::write_only, sycl::no_init);
      const sycl::local_accessor<float, 2> aTile(tile, handler), bTile(tile, handler);
      handler.parallel_for(shapeOf(problem), [=](sycl::nd_item<2> item) {
        const size_t y = item.get_local_id(0), x = item.get_local_id(1);
        const size_t row = item.get_global_id(0), column = item.get_global_id(1);
        float sum = 0;
        for (size_t start = 0; start < n; start += Tile) {
          aTile[y][x] = a[row][start + x];
          bTile[y][x] = b[start + y][column];
          sycl::group_barrier(item.get_group());
          for (int k = 0; k < Tile; ++k)
            sum += aTile[y][k] * bTile[k][x];
          sycl::group_barrier(item.get_group());
        }
        c[row][column] = sum;
      });
    });
  });
  problem.report("matmul/accessor", seconds, download(cBuffer));
}

int main(int argc, char **argv) {
  const Matmul problem(argc, argv);
  withPointers(problem);
  withAccessors(problem);
}
