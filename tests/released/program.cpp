// The source of the stored files. It crosses much of the interface between headers and runtime.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <numeric>
#include <vector>

constexpr sycl::specialization_id<int> Factor(1);
sycl::ext::oneapi::experimental::device_global<int> offset;

int main() try {
  constexpr size_t Count = 64, GroupSize = 8;
  sycl::queue queue(sycl::property::queue::enable_profiling{});
  int *sum = sycl::malloc_shared<int>(1, queue);
  const sycl::event cleared = queue.fill(sum, 0, 1);
  queue.single_task([] { offset.get() = 100; }).wait();

  std::vector<int> values(Count);
  std::iota(values.begin(), values.end(), 0);
  {
    sycl::buffer buffer(values);
    queue.submit([&](sycl::handler &handler) {
      const sycl::accessor data(buffer, handler);
      const sycl::local_accessor<int> tile(GroupSize, handler);
      handler.set_specialization_constant<Factor>(3);
      handler.parallel_for<class Reverse>(sycl::nd_range<1>(Count, GroupSize),
                                          [=](sycl::nd_item<1> item, sycl::kernel_handler own) {
                                            tile[item.get_local_id()] = data[item.get_global_id()];
                                            sycl::group_barrier(item.get_group());
                                            data[item.get_global_id()] =
                                                tile[GroupSize - 1 - item.get_local_id(0)] *
                                                    own.get_specialization_constant<Factor>() +
                                                offset.get();
                                          });
    });
    queue.submit([&](sycl::handler &handler) {
      const sycl::accessor data(buffer, handler, sycl::read_only);
      handler.depends_on(cleared);
      handler.parallel_for(sycl::range(Count), sycl::reduction(sum, sycl::plus<>()),
                           [=](sycl::id<1> i, auto &total) { total += data[i]; });
    });
  }
  queue.wait_and_throw();
  queue.submit([&](sycl::handler &handler) {
    handler.host_task([&] { std::printf("%d %d\n", values[0], *sum); });
  });
  queue.wait();
  sycl::free(sum, queue);
} catch (const std::exception &error) {
  std::puts(error.what());
  return 1;
}
