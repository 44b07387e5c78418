// A kernel's `printf` prints what the host's does.
#include <doctest/doctest.h>
#include <sycl/sycl.hpp>

#include <cmath>
#include <cstdio>
#include <string>

#include <unistd.h>

namespace {

template <typename Action> std::string outputOf(Action action) {
  std::FILE *const file = std::tmpfile();
  std::fflush(stdout);
  const int original = dup(STDOUT_FILENO);
  dup2(fileno(file), STDOUT_FILENO);
  action();
  std::fflush(stdout);
  dup2(original, STDOUT_FILENO);
  close(original);
  std::string text(lseek(fileno(file), 0, SEEK_END), '\0');
  std::rewind(file);
  text.resize(std::fread(text.data(), 1, text.size(), file));
  std::fclose(file);
  return text;
}

#define TEN(part) part part part part part part part part part part
#define TEN_FROM(n) n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8, n + 9

void printAll(int one) {
  printf("%d %5.2f %s %c %lu %hd %%\n", one, 1.5, "text", 'c', 1UL << 40, short(-3));
  printf("%zu %td %jx %d\n", size_t{1} << 40, ptrdiff_t{-5}, uintmax_t{255} << 32, one);
  printf("%hhd %hhu %hd %zu %c|\n", 200, 300, 70000, size_t{2}, 'x');
  printf("[%*d] [%*d] [%.*f] [%.*f] [%-*.*s]\n", 5, 1, -5, 2, 2, 1.0, -1, 1.0, 6, 2, "text");
  printf("%F %F %#010x %+zd\n", 2.5, double(INFINITY), 255, ptrdiff_t{7});
  printf(TEN("%d,%d,%d,%d,") "\n", TEN_FROM(0), TEN_FROM(10), TEN_FROM(20), TEN_FROM(30));
  printf(TEN(TEN("long text ")) "%zu\n", size_t{3});
  printf(one ? "%zu chosen\n" : "%zu not chosen\n", size_t{4});
}

} // namespace

TEST_CASE("every conversion of C works") {
  sycl::queue queue;
  const int one = queue.get_device().is_gpu();
  CHECK(outputOf([&] { queue.single_task([=] { printAll(one); }).wait(); }) ==
        outputOf([&] { printAll(one); }));
}

TEST_CASE("the text of a kernel has appeared once its event is seen to be complete") {
  using namespace sycl::info;
  sycl::queue queue;
  CHECK(outputOf([&] {
          const sycl::event done = queue.single_task([] { printf("done\n"); });
          while (done.get_info<event::command_execution_status>() !=
                 event_command_status::complete) {
          }
        }) == "done\n");
}

TEST_CASE("a kernel can print as much as printf_buffer_size says") {
  sycl::queue queue;
  const size_t size = queue.get_device().get_info<sycl::info::device::printf_buffer_size>();
  CHECK(outputOf([&] {
          queue.parallel_for(size / 8, [](size_t i) { printf("%7d\n", int(i)); }).wait();
        }).size() == size);
}
