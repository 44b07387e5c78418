#include "work.hpp"

#include <sycl/sycl.hpp>

using namespace bench;
namespace ext = sycl::ext::oneapi::experimental;

static void pipeline() {
  sycl::queue queue;
  auto *input = sycl::malloc_host<unsigned>(size_t(Chunks) * ChunkLength, queue);
  auto *output = sycl::malloc_host<unsigned>(size_t(Chunks) * ChunkLength, queue);
  auto *device = sycl::malloc_device<unsigned>(size_t(Lanes) * ChunkLength, queue);
  const auto start = [&] {
    sycl::event last[Lanes];
    for (size_t chunk = 0; chunk < Chunks; ++chunk) {
      unsigned *const values = device + chunk % Lanes * ChunkLength;
      sycl::event &done = last[chunk % Lanes];
      done = queue.memcpy(values, input + chunk * ChunkLength, ChunkSize, done);
      done =
          queue.parallel_for(ChunkLength, done, [=](size_t i) { values[i] = scramble(values[i]); });
      done = queue.memcpy(output + chunk * ChunkLength, values, ChunkSize, done);
    }
  };
  reportPipeline(input, output, start, [&] { queue.wait(); });
}

int main() {
  pipeline();
  sycl::queue queue(sycl::property::queue::in_order{});
  const auto finish = [&] { queue.wait(); };
  int *const counters = sycl::malloc_device<int>(2 * GroupSize, queue);
  queue.fill(counters, 0, GroupSize);

  ext::command_graph recording(queue);
  recording.begin_recording(queue);
  for (int step = 0; step < GraphLength; ++step)
    ext::nd_launch(queue, sycl::nd_range<1>(GroupSize, GroupSize),
                   [=](sycl::nd_item<1> item) { ++counters[item.get_local_id(0)]; });
  recording.end_recording();
  const auto graph = recording.finalize();
  reportGraph([&] { ext::execute_graph(queue, graph); }, finish,
              [&] {
                int first = 0;
                queue.copy(counters, &first, 1).wait();
                return first;
              });

  reportRoundTrip([&] { queue.copy(counters, counters + GroupSize, GroupSize).wait(); });
  const auto submit = [&] { ext::single_task(queue, [] {}); };
  reportSubmission("submit", submit, finish);
  // As in a program that also calls CUDA itself: the runtime need not make the context current.
  if (queue.get_backend() == sycl::backend::ext_oneapi_cuda)
    sycl::get_native<sycl::backend::ext_oneapi_cuda>(queue);
  reportSubmission("submit/current-context", submit, finish);
}
