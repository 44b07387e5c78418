// The process's memory must stay flat over a million submissions.
#include "device.hpp"

#include <fstream>
#include <unistd.h>

using namespace bench;

constexpr int Submissions = 1'000'000, WarmUp = Submissions / 10, Batch = 1000;

static long residentKibibytes() {
  long size = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * sysconf(_SC_PAGESIZE) / 1024;
}

/// Each call of `submit` adds one to the number that `count` reads. The host waits for an event,
/// never for the queue, which would let the runtime drop all its records at once.
template <typename Submit, typename Count>
static void watch(const char *name, Submit submit, Count count) {
  long early = 0;
  for (int i = 1; i <= Submissions; ++i) {
    sycl::event event = submit();
    if (i % Batch == 0)
      event.wait();
    if (i == WarmUp)
      early = residentKibibytes();
  }
  const long late = residentKibibytes();
  if (count() != Submissions) {
    std::fprintf(stderr, "%s: wrong result\n", name);
    std::exit(1);
  }
  std::printf("%-18s %ld KiB after %d submissions, %ld KiB after %d\n", name, early, WarmUp, late,
              Submissions);
}

int main() {
  sycl::queue unordered;
  int *counters = upload(std::vector<int>(2));
  watch(
      "memory/in-order", [&] { return queue().single_task([=] { ++counters[0]; }); },
      [&] { return download(counters, 2)[0]; });

  sycl::event previous;
  watch(
      "memory/events",
      [&] { return previous = unordered.single_task(previous, [=] { ++counters[1]; }); },
      [&] { return download(counters, 2)[1]; });

  const int zero = 0;
  sycl::buffer<int> buffer(&zero, 1);
  watch(
      "memory/accessor",
      [&] {
        return unordered.submit([&](sycl::handler &handler) {
          const sycl::accessor counter(buffer, handler);
          handler.single_task([=] { ++counter[0]; });
        });
      },
      [&] { return download(buffer)[0]; });
}
