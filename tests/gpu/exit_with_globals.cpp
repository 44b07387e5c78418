// Leaves, by `return` or (given an argument) by `exit`, while global objects hold pending work.
// They were made before the runtime and the driver started, so they die after the driver has.
#include <sycl/sycl.hpp>

constexpr size_t Count = 1 << 16;

static std::vector<int> results(Count);
static std::vector<sycl::queue> queues;
static std::vector<sycl::buffer<int>> buffers;

int main(int argc, char **) {
  sycl::queue &queue = queues.emplace_back();
  buffers.reserve(2);
  buffers.emplace_back(results.data(), sycl::range(Count));
  buffers.emplace_back(sycl::range(Count));
  for (sycl::buffer<int> &buffer : buffers)
    queue.submit([&](sycl::handler &handler) {
      const sycl::accessor values(buffer, handler, sycl::write_only);
      handler.parallel_for(Count, [=](size_t i) { values[i] = static_cast<int>(i); });
    });
  if (argc > 1)
    std::exit(0);
  return 0;
}
