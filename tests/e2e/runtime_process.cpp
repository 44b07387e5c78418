// The runtime among a process's other affairs: forks, plug-ins, threads and memory.
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;

namespace {

constexpr const char *Program = R"(
#include <sycl/backend/opencl.hpp>
#include <atomic>
#include <cfenv>
#include <dlfcn.h>
#include <future>
#include <malloc.h>
#include <map>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#define EXPECT(...) ((__VA_ARGS__) ? void() : (std::fprintf(stderr, "not " #__VA_ARGS__ "\n"), _exit(1)))

namespace syclex = sycl::ext::oneapi::experimental;
using Flag = sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::system>;
constexpr sycl::specialization_id<int> Step(0);

template <typename Function> sycl::event task(sycl::queue &queue, Function function) {
  return queue.submit([&](sycl::handler &group) { group.host_task(function); });
}
sycl::event add(sycl::queue &queue, int *to, sycl::event after = {}) {
  return queue.single_task(after, [=] { ++*to; });
}
int *zeros(sycl::queue &queue) { return new (sycl::malloc_shared<int>(2, queue)) int[2](); }

/// Runs until flags[0] is set, from when this returns.
void startEndlessKernel(sycl::queue &queue, int *flags) {
  queue.single_task([=] {
    Flag(flags[1]).store(1);
    while (!Flag(flags[0]).load()) {}
  });
  while (!Flag(flags[1]).load())
    std::this_thread::yield();
}

template <typename Function> void inChild(Function function) {
  if (fork() == 0) {
    alarm(60);
    function();
    std::exit(0);
  }
  int status = 0;
  wait(&status);
  EXPECT(status == 0);
}

/// Forks again and again while another thread repeats `work`.
template <typename Work, typename Function> void forkBeside(Work work, Function child) {
  work();
  std::atomic<bool> stop = false;
  std::thread other([&] {
    while (!stop)
      work();
  });
  for (int i = 0; i < 30; ++i)
    inChild([&] { child(), _exit(0); });
  stop = true;
  other.join();
  std::puts("done");
}

template <typename Function> bool throws(Function function) try {
  function();
  return false;
} catch (const sycl::exception &error) {
  return error.code() == sycl::errc::runtime;
}

long bytesInUse() { return long(mallinfo2().uordblks + mallinfo2().hblkhd); }

const std::map<std::string, void (*)(sycl::queue &)> Cases = {
{"exit with a task and a kernel that a destructor stops", [](sycl::queue &queue) {
  static struct Service {
    sycl::queue queue;
    int *flags = zeros(queue);
    ~Service() { Flag(flags[0]).store(1); }
  } service{queue};
  task(queue, [flags = service.flags] {
    while (!Flag(flags[0]).load())
      usleep(1000);
    usleep(20000);
    std::puts("done");
  });
  startEndlessKernel(queue, service.flags);
}},
{"exit from a host task", [](sycl::queue &queue) {
  static struct Last {
    sycl::queue queue;
    ~Last() {
      queue.wait();
      task(queue, [] { usleep(20000); }).wait();
      std::puts("done");
    }
  } last{queue};
  task(queue, [] { std::exit(0); });
  queue.wait();
  _exit(2);
}},
{"fork while a host task and a kernel run", [](sycl::queue &queue) {
  sycl::queue busy, spinning;
  int *number = zeros(queue), *flags = zeros(queue);
  std::promise<void> go;
  const sycl::event held = task(busy, [&] { go.get_future().wait(); });
  const sycl::event behind = add(busy, number, held);
  startEndlessKernel(spinning, flags);
  inChild([&] {
    add(queue, number, task(queue, [&] { *number = 5; })).wait();
    EXPECT(*number == 6);
    EXPECT(throws([&] { behind.wait(); }) && throws([&] { busy.wait(); }));
    EXPECT(throws([&] { spinning.wait(); }));
  });
  Flag(flags[0]).store(1);
  go.set_value();
  behind.wait();
  EXPECT(*number == 1);
  std::puts("done");
}},
{"fork while another thread submits", [](sycl::queue &queue) {
  const auto work = [](sycl::queue own) {
    int *number = zeros(own);
    add(own, number, task(own, [] {})).wait();
    EXPECT(*number == 1);
    sycl::free(number, own);
  };
  forkBeside([&] { work(queue); }, [&] { work(sycl::queue()); });
}},
{"fork while another thread partitions the device", [](sycl::queue &queue) {
  const auto work = [device = queue.get_device()] {
    constexpr auto Equally = sycl::info::partition_property::partition_equally;
    if (device.get_info<sycl::info::device::partition_max_sub_devices>() != 0)
      EXPECT(!device.create_sub_devices<Equally>(1).empty());
  };
  forkBeside(work, work);
}},
{"fork while another thread uses a pool", [](sycl::queue &queue) {
  const auto pool = queue.get_context().ext_oneapi_get_default_memory_pool(
      queue.get_device(), sycl::usm::alloc::device);
  const auto work = [&](sycl::queue own) {
    syclex::async_free(own, syclex::async_malloc(own, sycl::usm::alloc::device, 64));
    for (int i = 0; i < 1000; ++i)
      EXPECT(pool.get_threshold() == 0);
    own.wait();
  };
  forkBeside([&] { work(queue); }, [&] { work(sycl::queue()); });
}},
{"fork while another thread updates a graph", [](sycl::queue &queue) {
  int *number = zeros(queue);
  syclex::command_graph graph(queue);
  const auto node = graph.add([&](sycl::handler &group) { group.single_task([=] { ++*number; }); });
  auto ready = graph.finalize(syclex::property::graph::updatable());
  forkBeside([&] { ready.update(node); }, [&] {
    EXPECT(graph.get_nodes().size() == 1);
    queue.ext_oneapi_graph(ready).wait();
    EXPECT(*number == 1);
  });
}},
{"fork while another thread waits in a pool", [](sycl::queue &queue) {
  const syclex::memory_pool pool(queue, sycl::usm::alloc::device,
                                 syclex::properties{syclex::maximum_size{4096}});
  sycl::queue spinning{sycl::property::queue::in_order()};
  int *flags = zeros(queue);
  void *half = syclex::async_malloc_from_pool(spinning, 2048, pool);
  startEndlessKernel(spinning, flags);
  syclex::async_free(spinning, half);
  std::thread other([&] { EXPECT(syclex::async_malloc_from_pool(queue, 4096, pool)); });
  for (bool isLost = false; !isLost;) {
    if (fork() == 0)
      alarm(60), _exit(throws([&] { pool.get_threshold(); }));
    int status = 0;
    wait(&status);
    EXPECT(WIFEXITED(status));
    isLost = WEXITSTATUS(status);
  }
  Flag(flags[0]).store(1);
  other.join();
  std::puts("done");
}},
{"fork with a driver", [](sycl::queue &queue) {
  int *number = zeros(queue);
  add(queue, number).wait();
  inChild([&] {
    EXPECT(throws([&] { add(queue, number); }) && throws([&] { zeros(queue); }));
    EXPECT(throws([] { sycl::queue(); }));
    sycl::free(number, queue);
    _exit(0);
  });
  add(queue, number).wait();
  EXPECT(*number == 2);
  std::puts("done");
}},
{"native objects are released", [](sycl::queue &given) {
  constexpr auto OpenCl = sycl::backend::opencl;
  cl_device_id id = sycl::get_native<OpenCl>(given.get_device());
  for (int round = 0; round < 2; ++round) {
    cl_context context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
    cl_command_queue native = clCreateCommandQueueWithProperties(context, id, nullptr, nullptr);
    sycl::event outliving;
    {
      sycl::queue queue = sycl::make_queue<OpenCl>(native, sycl::make_context<OpenCl>(context));
      int *number = zeros(queue);
      add(queue, number).wait();
      EXPECT(*number == 1);
      sycl::free(number, queue);
      outliving = queue.ext_oneapi_submit_barrier();
    }
    outliving.wait();
    outliving = {};
    clReleaseCommandQueue(native);
    for (cl_uint count = 0; count != 1; usleep(1000))
      clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, nullptr);
    clReleaseContext(context);
  }
  std::puts("done");
}},
{"close a plug-in", [](sycl::queue &queue) {
  sycl::queue unrelated, spinning;
  int *number = zeros(queue), *flags = zeros(queue);
  std::promise<void> go;
  task(unrelated, [&] { go.get_future().wait(); });
  startEndlessKernel(spinning, flags);
  void *plugIn = dlopen("./plug_in.so", RTLD_NOW);
  reinterpret_cast<void (*)(sycl::queue &, int *)>(dlsym(plugIn, "submit"))(queue, number);
  dlclose(plugIn);
  EXPECT(!dlopen("./plug_in.so", RTLD_NOW | RTLD_NOLOAD) && *number == 42);
  Flag(flags[0]).store(1);
  go.set_value();
  unrelated.wait();
  std::puts("done");
}},
{"submit while a plug-in loads", [](sycl::queue &) {
  setenv("SUBMIT_WHILE_LOADING", "1", 1);
  EXPECT(*static_cast<int *>(dlsym(dlopen("./plug_in.so", RTLD_NOW), "loaded")) == 42);
  std::puts("done");
}},
{"free beside a long kernel", [](sycl::queue &queue) {
  sycl::queue spinning{sycl::property::queue::in_order()};
  int *flags = zeros(queue);
  constexpr long Size = 4 << 20;
  void *early = sycl::malloc_device(Size, queue);
  int *stillUsed = sycl::malloc_device<int>(Size, queue);
  startEndlessKernel(spinning, flags);
  add(spinning, stillUsed);
  const long before = bytesInUse();
  for (int i = 0; i < 10; ++i)
    sycl::free(sycl::malloc_host(Size, queue), queue.get_context());
  sycl::free(early, queue);
  sycl::free(stillUsed, queue);
  EXPECT(std::abs(bytesInUse() - (before - Size)) < Size / 2);
  Flag(flags[0]).store(1);
  spinning.wait();
  EXPECT(bytesInUse() < before - 4 * Size);
  std::puts("done");
}},
{"barriers behind a host task", [](sycl::queue &queue) {
  std::promise<void> go;
  int *number = zeros(queue);
  task(queue, [&] { go.get_future().wait(); });
  const long before = bytesInUse();
  for (int i = 0; i < 2000; ++i)
    queue.ext_oneapi_submit_barrier(), add(queue, number);
  EXPECT(*number == 0 && bytesInUse() - before < 2000 * 5000);
  go.set_value();
  queue.wait();
  EXPECT(*number == 2000);
  std::puts("done");
}},
{"a chain of events and constants that nobody waits for", [](sycl::queue &queue) {
  int *number = zeros(queue);
  sycl::event last;
  long before = 0;
  for (int i = 1; i <= 20000; ++i) {
    last = queue.submit([&](sycl::handler &group) {
      group.depends_on(last);
      group.set_specialization_constant<Step>(i);
      group.single_task([=](sycl::kernel_handler kernel) {
        Flag(*number).store(kernel.get_specialization_constant<Step>());
      });
    });
    while (i % 100 == 0 && Flag(*number).load() != i)
      std::this_thread::yield();
    before = i == 1000 ? bytesInUse() : before;
  }
  EXPECT(bytesInUse() - before < 200'000);
  std::puts("done");
}},
{"floating point", [](sycl::queue &) {
  std::fenv_t odd;
  std::fesetround(FE_UPWARD);
  std::fegetenv(&odd);
#ifdef __x86_64__
  odd.__mxcsr |= 0x8040;
#endif
  std::fesetenv(&odd);
  sycl::queue queue{sycl::property::queue::in_order()};
  float *x = sycl::malloc_shared<float>(4, queue);
  x[0] = x[2] = 0x1p-100f, x[1] = x[3] = 1;
  queue.single_task([=] { x[1] += x[0], x[0] *= 0x1p-40f; });
  task(queue, [&] { std::fesetenv(&odd); }).wait();
  task(queue, [=] { x[3] += x[2], x[2] *= 0x1p-40f; }).wait();
  EXPECT(std::fegetround() == FE_UPWARD);
  std::fesetenv(FE_DFL_ENV);
  EXPECT(x[0] == 0x1p-140f && x[1] == 1 && x[2] == 0x1p-140f && x[3] == 1);
  std::puts("done");
}},
{"manipulators", [](sycl::queue &queue) {
  queue.submit([](sycl::handler &group) {
    const sycl::stream out(8, 8, group);
    group.parallel_for(sycl::range(30, 40), [=](sycl::item<2> item) {
      for (int i = 0; i < 3; ++i)
        out << sycl::oct << sycl::setprecision(i) << sycl::setw(0) << sycl::flush << sycl::hex;
      if (item.get_linear_id() == 1199)
        out << 13 << "on" << sycl::flush << 14 << sycl::endl;
    });
  });
}},
};

int main(int, char **argv) {
  alarm(60);
  std::fesetround(FE_DOWNWARD);
  sycl::queue queue;
  std::fesetround(FE_TONEAREST);
  Cases.at(argv[1])(queue);
}
)";

constexpr const char *PlugIn = R"(
#include <sycl/sycl.hpp>
#include <unistd.h>
extern "C" void submit(sycl::queue &queue, int *number) {
  const sycl::event first = queue.submit([&](sycl::handler &group) {
    group.host_task([=] { usleep(20000), *number = 6; });
  });
  queue.single_task(first, [=] { *number *= 7; });
}
extern "C" const int loaded = [] {
  if (!getenv("SUBMIT_WHILE_LOADING"))
    return 0;
  sycl::queue queue;
  int number = 0;
  submit(queue, &number);
  queue.wait();
  return number;
}();
)";

} // namespace

TEST_CASE("the runtime neither hangs nor grows, whatever else the process does") {
  const Workspace workspace;
  workspace.write("program.cpp", Program);
  workspace.write("plug_in.cpp", PlugIn);
  workspace.succeed({"dpcxx", "-fsycl", "-fsycl-targets=native_cpu,spir64", "program.cpp",
                     "-l:libOpenCL.so.1", "-o", "program"});
  workspace.succeed({"dpcxx", "-fsycl", "-fsycl-targets=native_cpu", "-shared", "-fPIC",
                     "plug_in.cpp", "-o", "plug_in.so"});
  const auto check = [&](const std::string &name, const Environment &device) {
    CAPTURE(name);
    const Result result = workspace.run({"./program", name}, device);
    CHECK(result.status == 0);
    CHECK(result.out + result.err == "done\n");
  };
  for (const char *name :
       {"exit with a task and a kernel that a destructor stops", "exit from a host task",
        "fork while a host task and a kernel run", "fork while another thread submits",
        "fork while another thread partitions the device", "fork while another thread uses a pool",
        "fork while another thread updates a graph", "fork while another thread waits in a pool",
        "close a plug-in", "submit while a plug-in loads", "free beside a long kernel",
        "barriers behind a host task", "a chain of events and constants that nobody waits for",
        "floating point", "manipulators"})
    check(name, OnCpu);
  for (const char *name :
       {"fork with a driver", "native objects are released", "floating point", "manipulators"})
    check(name, OnOpenCl);
}
