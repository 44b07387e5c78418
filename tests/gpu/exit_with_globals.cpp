// Leaves, by `return` or (given an argument) by `exit`, while global objects hold pending work.
// They were made before the driver started, so they die after its exit handlers would have run.
#include <sycl/sycl.hpp>

constexpr size_t Count = 1 << 16;

/// Dies last, and finds what the first buffer wrote back.
static struct Results {
  std::vector<int> values = std::vector<int>(Count);
  ~Results() {
    if (values.front() != 7)
      std::fputs("the buffer was not written back\n", stderr);
  }
} results;
static std::vector<sycl::queue> queues;
static std::vector<sycl::buffer<int>> buffers;

/// Still allocates, launches and copies.
static struct Saver {
  ~Saver() {
    sycl::queue &queue = queues.front();
    int *values = sycl::malloc_device<int>(2, queue), saved = 0;
    queue.fill(values, 42, 1).wait();
    queue.single_task([=] { values[1] = 0; }).wait();
    queue.copy(values, &saved, 1).wait();
    sycl::free(values, queue);
    if (saved != 42)
      std::fputs("the value was not saved\n", stderr);
  }
} saver;

int main(int argc, char **) {
  sycl::queue &queue = queues.emplace_back();
  buffers.reserve(2);
  buffers.emplace_back(results.values.data(), sycl::range(Count));
  buffers.emplace_back(sycl::range(Count));
  for (sycl::buffer<int> &buffer : buffers)
    queue.submit([&](sycl::handler &handler) {
      const sycl::accessor values(buffer, handler, sycl::write_only);
      handler.parallel_for(Count, [=](size_t i) { values[i] = static_cast<int>(i); });
    });
  queue.submit([&](sycl::handler &handler) {
    handler.fill(sycl::accessor(buffers.front(), handler, sycl::write_only), 7);
  });
  if (argc > 1)
    std::exit(0);
  return 0;
}
