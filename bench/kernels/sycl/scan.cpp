#include "../problems/scan.hpp"
#include "device.hpp"

using namespace bench;

constexpr int Tile = Scan::Tile;

static void scan(const unsigned *in, unsigned *out, int count, unsigned *totals) {
  const int tiles = Scan::tilesFor(count);
  const sycl::nd_range<1> shape(tiles * Tile, Tile);
  queue().submit([&](sycl::handler &handler) {
    const sycl::local_accessor<unsigned> partSums(32, handler);
    handler.parallel_for(shape, [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(32)]] {
      const sycl::sub_group part = item.get_sub_group();
      const int i = item.get_global_id(0), lane = part.get_local_linear_id();
      const int index = part.get_group_linear_id();
      unsigned sum = sycl::inclusive_scan_over_group(part, i < count ? in[i] : 0, sycl::plus<>());
      if (lane == 31)
        partSums[index] = sum;
      sycl::group_barrier(item.get_group());
      if (index == 0)
        partSums[lane] = sycl::inclusive_scan_over_group(
            part, lane < Tile / 32 ? partSums[lane] : 0, sycl::plus<>());
      sycl::group_barrier(item.get_group());
      if (index > 0)
        sum += partSums[index - 1];
      if (i < count)
        out[i] = sum;
      if (item.get_local_id(0) == Tile - 1)
        totals[item.get_group(0)] = sum;
    });
  });
  if (tiles == 1)
    return;
  scan(totals, totals, tiles, totals + tiles);
  queue().parallel_for(shape, [=](sycl::nd_item<1> item) {
    const int i = item.get_global_id(0);
    if (item.get_group(0) > 0 && i < count)
      out[i] += totals[item.get_group(0) - 1];
  });
}

int main(int argc, char **argv) {
  const Scan problem(argc, argv);
  const unsigned *values = upload(problem.values);
  unsigned *sums = allocate<unsigned>(problem.count),
           *totals = allocate<unsigned>(problem.scratchCount());
  const double seconds = measure([&] { scan(values, sums, problem.count, totals); });
  problem.report("scan/usm", seconds, download(sums, problem.count));
}
