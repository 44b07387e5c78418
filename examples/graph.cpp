// Records two kernels once, and runs them many times. On an NVIDIA GPU that is one CUDA graph.
#include <sycl/sycl.hpp>

#include <iostream>

int main() {
  constexpr size_t Count = 1024;
  sycl::queue queue{sycl::property::queue::in_order()};
  int *numbers = sycl::malloc_shared<int>(Count, queue);
  queue.fill(numbers, 0, Count).wait();

  sycl::ext::oneapi::experimental::command_graph graph(queue);
  graph.begin_recording(queue);
  queue.parallel_for(Count, [=](size_t i) { numbers[i] *= 2; });
  queue.parallel_for(Count, [=](size_t i) { numbers[i] += 1; });
  graph.end_recording();

  const auto step = graph.finalize();
  for (int run = 0; run < 10; ++run)
    queue.ext_oneapi_graph(step);
  queue.wait();
  std::cout << "After 10 runs: " << numbers[Count - 1] << '\n';
  sycl::free(numbers, queue);
}
