#include "../problems/histogram.hpp"
#include "device.hpp"

using namespace bench;

template <sycl::memory_scope Scope>
using Counter = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, Scope>;

int main(int argc, char **argv) {
  constexpr int Bins = Histogram::Bins;
  const Histogram problem(argc, argv);
  const int count = problem.count;
  const unsigned *values = upload(problem.values);
  unsigned *bins = allocate<unsigned>(Bins);
  const sycl::nd_range<1> shape(count / Histogram::ValuesPerItem, Bins);
  const double seconds = measure([&] {
    queue().memset(bins, 0, Bins * sizeof(unsigned));
    queue().submit([&](sycl::handler &handler) {
      const sycl::local_accessor<unsigned> groupBins(Bins, handler);
      handler.parallel_for(shape, [=](sycl::nd_item<1> item) {
        const int bin = item.get_local_id(0), stride = item.get_global_range(0);
        groupBins[bin] = 0;
        sycl::group_barrier(item.get_group());
        for (int i = item.get_global_id(0); i < count; i += stride)
          Counter<sycl::memory_scope::work_group>(groupBins[values[i] % Bins]).fetch_add(1);
        sycl::group_barrier(item.get_group());
        Counter<sycl::memory_scope::device>(bins[bin]).fetch_add(groupBins[bin]);
      });
    });
  });
  problem.report("histogram/usm", seconds, download(bins, Bins));
}
