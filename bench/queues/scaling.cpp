// The scheduler's cost for each item at two sizes, and its memory over many replays of a graph.
//   dpcxx -fsycl -O2 bench/queues/scaling.cpp -o scaling && ./scaling
#include <sycl/sycl.hpp>

#include <malloc.h>

#include <ctime>
#include <future>

namespace ext = sycl::ext::oneapi::experimental;

namespace {

/// Holds back what depends on it for as long as it lives.
struct Gate {
  explicit Gate(sycl::queue &queue)
      : event(queue.submit([&](sycl::handler &group) {
          group.host_task([opened = promise.get_future()] { opened.wait(); });
        })) {}
  ~Gate() { promise.set_value(); }

  std::promise<void> promise;
  sycl::event event;
};

void nothing(sycl::handler &group) {
  group.single_task([] {});
}

void pendingCommands(sycl::queue &queue, int count, bool hasBarriers) {
  const Gate gate(queue);
  for (int i = 0; i < count; ++i) {
    queue.submit([&](sycl::handler &group) { group.depends_on(gate.event), nothing(group); });
    if (hasBarriers)
      queue.ext_oneapi_submit_barrier();
  }
}

/// Writes each sub-buffer, and reads the whole as often: afterwards, or after each write.
void subBuffers(sycl::queue &queue, int count, bool alternates) {
  constexpr size_t Size = 128;
  sycl::buffer<char> whole(count * Size);
  const auto read = [&] {
    queue.submit(
        [&](sycl::handler &group) { whole.get_access(group, sycl::read_only), nothing(group); });
  };
  for (int i = 0; i < count; ++i) {
    queue.fill(sycl::buffer<char>(whole, i * Size, Size).get_access(), 1);
    if (alternates)
      read();
  }
  for (int i = 0; !alternates && i < count; ++i)
    read();
}

void graphNodes(sycl::queue &queue, int count) {
  ext::command_graph graph(queue);
  std::vector<ext::node> nodes = {graph.add(nothing)};
  for (int i = 1; i < count; ++i) {
    nodes.push_back(graph.add(nothing, ext::property::node::depends_on(nodes[i / 2])));
    graph.make_edge(nodes[i - 1], nodes[i]);
  }
  queue.ext_oneapi_graph(graph.finalize());
}

/// In processor time of all threads.
void report(const char *name, const std::function<void(sycl::queue &, int)> &work) {
  sycl::queue queue;
  std::printf("%-28s", name);
  for (const int count : {5000, 50000}) {
    const std::clock_t start = std::clock();
    work(queue, count);
    queue.wait();
    std::printf(" %7.2f us each of %d", 1e6 * double(std::clock() - start) / CLOCKS_PER_SEC / count,
                count);
  }
  std::puts("");
}

void reportReplays() {
  sycl::queue queue(sycl::property::queue::in_order{});
  ext::command_graph graph(queue);
  graph.add(nothing);
  const auto executable = graph.finalize();
  for (int runs = 1; runs <= 1'000'000; ++runs) {
    ext::execute_graph(queue, executable);
    if (runs % 1000 == 0)
      queue.wait();
    if (runs == 10'000 || runs == 1'000'000)
      std::printf("heap after %d replays: %zu KiB\n", runs, mallinfo2().uordblks >> 10);
  }
}

} // namespace

int main() {
  sycl::queue().submit(nothing).wait();
  reportReplays();
  report("pending commands",
         [](sycl::queue &queue, int count) { pendingCommands(queue, count, false); });
  report("with barriers",
         [](sycl::queue &queue, int count) { pendingCommands(queue, count, true); });
  report("sub-buffers, then the whole",
         [](sycl::queue &queue, int count) { subBuffers(queue, count, false); });
  report("sub-buffers and the whole",
         [](sycl::queue &queue, int count) { subBuffers(queue, count, true); });
  report("graph nodes", graphNodes);
}
