// What the CPU device makes of a container's limits. A library leads the runtime's reads of /proc
// and /sys to files in the workspace, so the test needs no rights.
#include "tests/support/cpu_build.hpp"

using namespace dpcxx::test;

TEST_CASE("The pool and the reported memory keep to the control group") {
  const Workspace workspace;
  workspace.write("redirect.c", R"(#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
FILE *fopen64(const char *path, const char *mode) {
  FILE *(*next)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen64");
  return next(path + (strstr(path, "/cgroup") != NULL), mode);
})");
  workspace.succeed({"dpcxx", "-x", "c", "-shared", "-fPIC", "redirect.c", "-o", "redirect.so"});
  workspace.write("k.cpp", R"(#include <sycl/sycl.hpp>
#include <filesystem>
int main() {
  sycl::queue q;
  int *data = sycl::malloc_shared<int>(1 << 20, q);
  q.parallel_for(1 << 20, [=](size_t i) { data[i] = i; }).wait();
  const sycl::device device = q.get_device();
  std::printf("%u %zu %zu %td", device.get_info<sycl::info::device::max_compute_units>(),
              device.get_info<sycl::info::device::global_mem_size>(),
              device.get_info<sycl::ext::intel::info::device::free_memory>(),
              std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}));
})");
  buildForCpu(workspace, {"-O0"});
  workspace.write("proc/self/cgroup", "0::/job\n");
  workspace.write("sys/fs/cgroup/job/cpu.max", "80000 100000\n");
  workspace.write("sys/fs/cgroup/job/memory.max", "100000000\n");
  workspace.write("sys/fs/cgroup/job/memory.current", "30000000\n");
  // The threads are the program's own and one for kernels.
  CHECK(workspace.succeed({"./k"}, {{"LD_PRELOAD", "./redirect.so"}}).out ==
        "1 100000000 70000000 2");
}
