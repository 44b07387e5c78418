// Records when each work-group of an unbalanced kernel starts and ends, and writes a timeline for
// a trace viewer such as Perfetto.
//
//   dpcxx -fsycl -O2 work_group_timeline.cpp -o timeline && ./timeline timeline.json
#include <sycl/sycl.hpp>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <vector>

namespace {

constexpr size_t Side = 256;

struct Span {
  size_t row;
  uint64_t start, end;
};

/// Points inside the Mandelbrot set take the most steps, so the middle rows are the slowest.
int stepsToEscape(float x, float y) {
  sycl::float2 z(0.0f);
  int steps = 0;
  for (; steps < 2000 && sycl::dot(z, z) < 4; ++steps)
    z = {z.x() * z.x() - z.y() * z.y() + x, 2 * z.x() * z.y() + y};
  return steps;
}

/// One work-group draws each row.
void drawAndRecord(sycl::queue &queue, int *image, Span *spans) {
  queue.parallel_for(sycl::nd_range<1>(Side * Side, Side), [=](sycl::nd_item<1> item) {
    const auto now = [] { return sycl::khr::clock_realtime<sycl::khr::clock_scope::device>(); };
    const sycl::group<1> group = item.get_group();
    const size_t row = group.get_group_linear_id(), column = group.get_local_linear_id();
    if (group.leader())
      spans[row] = {row, now(), 0};
    sycl::group_barrier(group);
    image[row * Side + column] = stepsToEscape(3.0f * column / Side - 2, 3.0f * row / Side - 1.5f);
    // The store and the barrier keep all of the group's work ahead of the second reading.
    sycl::group_barrier(group);
    if (group.leader())
      spans[row].end = now();
  });
  queue.wait_and_throw();
}

/// Spans that overlap in time go on different lanes.
void writeTrace(std::FILE *file, std::vector<Span> spans, double ticksPerMicrosecond) {
  std::sort(spans.begin(), spans.end(), [](Span a, Span b) { return a.start < b.start; });
  std::vector<uint64_t> busyUntil;
  const char *separator = "[";
  for (const Span &span : spans) {
    auto lane = std::find_if(busyUntil.begin(), busyUntil.end(),
                             [&](uint64_t end) { return end <= span.start; });
    if (lane == busyUntil.end())
      lane = busyUntil.insert(lane, 0);
    *lane = span.end;
    std::fprintf(file, R"(%s{"name":"row %zu","ph":"X","pid":0,"tid":%td,"ts":%.3f,"dur":%.3f})",
                 separator, span.row, lane - busyUntil.begin(),
                 (span.start - spans.front().start) / ticksPerMicrosecond,
                 (span.end - span.start) / ticksPerMicrosecond);
    separator = ",\n";
  }
  std::fputs("]\n", file);
}

} // namespace

int main(int argc, char **argv) {
  sycl::queue queue(sycl::aspect_selector(sycl::aspect::khr_clock_realtime));
  const uint64_t ticksPerSecond =
      queue.get_device().get_info<sycl::info::device::khr_clock_realtime_ratio>();
  if (ticksPerSecond == 0)
    std::puts("The clock's rate is unknown: the timeline shows each tick as a nanosecond.");

  int *image = sycl::malloc_device<int>(Side * Side, queue);
  Span *spans = sycl::malloc_shared<Span>(Side, queue);
  drawAndRecord(queue, image, spans);

  const char *path = argc > 1 ? argv[1] : "timeline.json";
  std::FILE *file = std::fopen(path, "w");
  if (!file) {
    std::perror(path);
    return 1;
  }
  writeTrace(file, {spans, spans + Side}, ticksPerSecond == 0 ? 1e3 : ticksPerSecond / 1e6);
  std::fclose(file);
  std::printf("Wrote %zu work-groups to %s\n", Side, path);

  sycl::free(spans, queue);
  sycl::free(image, queue);
}
