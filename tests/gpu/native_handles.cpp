// Host tasks and native commands that call CUDA libraries. Those are opened here, so the bundle
// needs none to start.
#include <doctest/doctest.h>
#include <sycl/sycl.hpp>

#include <atomic>
#include <chrono>
#include <vector>

#include <dlfcn.h>
#include <unistd.h>

namespace {

constexpr auto Cuda = sycl::backend::ext_oneapi_cuda;
constexpr int Count = 1 << 22, Rounds = 10;

/// Returns the function's status, which is 0 for success.
template <typename... Arguments> int call(void *library, const char *name, Arguments... arguments) {
  auto *function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
  return function ? function(arguments...) : -1;
}

void *openCublas() {
  for (const char *name :
       {"libcublas.so.13", "libcublas.so.12", "/usr/local/cuda/lib64/libcublas.so"})
    if (void *library = dlopen(name, RTLD_LAZY))
      return library;
  return nullptr;
}

void *const cublas = openCublas();

/// Doubles `Count` numbers in the task's stream, and does not wait for that.
class Doubler {
public:
  ~Doubler() {
    CHECK(failures == 0);
    CHECK(call(cublas, "cublasDestroy_v2", handle) == 0);
  }
  void operator()(const sycl::interop_handle &task, float *numbers) {
    const float two = 2;
    failures += !handle && call(cublas, "cublasCreate_v2", &handle) != 0;
    failures += call(cublas, "cublasSetStream_v2", handle, task.get_native_queue<Cuda>()) != 0;
    failures += call(cublas, "cublasSscal_v2", handle, Count, &two, numbers, 1) != 0;
  }

private:
  void *handle = nullptr;
  std::atomic<int> failures = 0;
};

std::vector<sycl::queue> queuesOfBothKinds() {
  return {sycl::queue(), sycl::queue(sycl::property::queue::in_order())};
}

/// Of adding one to zero and doubling, `Rounds` times.
const std::vector<float> Expected(Count, (2 << Rounds) - 2);

} // namespace

// It comes first, so that only the thread's context shows that the program uses CUDA.
TEST_CASE("A hot kernel's launches do not wait for a foreign kernel") {
  // Waits for a word to be set, at most 10 s, and copies it to the next.
  constexpr char Waiter[] = R"(
    .version 7.0
    .target sm_60
    .address_size 64
    .entry waiter(.param .u64 words) {
      .reg .u64 address, end, now; .reg .u32 word; .reg .pred again;
      ld.param.u64 address, [words];
      mov.u64 end, %globaltimer;
      add.u64 end, end, 10000000000;
    Again:
      ld.volatile.u32 word, [address];
      mov.u64 now, %globaltimer;
      setp.eq.u32 again, word, 0;
      setp.lt.and.u64 again, now, end, again;
      @again bra Again;
      st.u32 [address+4], word;
    })";
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
  sycl::queue queue(sycl::property::queue::in_order{});
  int *words = sycl::malloc_host<int>(3, queue);
  std::fill_n(words, 3, 0);
  // No earlier run has stored a variant for this.
  const int step = getpid();
  const auto launch = [&] { queue.single_task([=] { words[2] = words[2] % step + 1; }).wait(); };
  launch();

  void *context, *module, *waiter, *stream, *arguments[] = {&words};
  REQUIRE(call(driver, "cuDevicePrimaryCtxRetain", &context, 0) == 0);
  REQUIRE(call(driver, "cuCtxSetCurrent", context) == 0);
  REQUIRE(call(driver, "cuModuleLoadData", &module, Waiter) == 0);
  REQUIRE(call(driver, "cuModuleGetFunction", &waiter, module, "waiter") == 0);
  REQUIRE(call(driver, "cuStreamCreate", &stream, /*non-blocking*/ 1) == 0);
  REQUIRE(call(driver, "cuLaunchKernel", waiter, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr) ==
          0);
  using Clock = std::chrono::steady_clock;
  for (const auto end = Clock::now() + std::chrono::seconds(2); Clock::now() < end;)
    launch();
  words[0] = 1;
  CHECK(call(driver, "cuStreamSynchronize", stream) == 0);
  CHECK(words[1] == 1);
  sycl::free(words, queue);
}

TEST_CASE("The driver takes a host task's context, stream and memory") {
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
  sycl::queue queue;
  std::vector<int> numbers(4, 1);
  CUctx_st *current = nullptr;
  int status = -1;
  {
    sycl::buffer buffer(numbers);
    queue.submit([&](sycl::handler &group) {
      const sycl::accessor all(buffer, group);
      group.host_task([&, all](sycl::interop_handle task) {
        call(driver, "cuCtxGetCurrent", &current);
        status = call(driver, "cuMemsetD32Async", task.get_native_mem<Cuda>(all), 7U, size_t(3),
                      task.get_native_queue<Cuda>());
      });
    });
  }
  CHECK(status == 0);
  CHECK(current == sycl::get_native<Cuda>(queue.get_context()));
  CHECK(numbers == std::vector{7, 7, 7, 1});
}

TEST_CASE("cuBLAS runs between kernels, on USM" * doctest::skip(!cublas)) {
  for (sycl::queue queue : queuesOfBothKinds()) {
    Doubler twice;
    float *numbers = sycl::malloc_device<float>(Count, queue);
    sycl::event last = queue.fill(numbers, 0.0F, Count);
    const auto afterLast = [&](const auto &record) {
      last = queue.submit([&](sycl::handler &group) {
        if (!queue.is_in_order())
          group.depends_on(last);
        record(group);
      });
    };
    for (int round = 0; round < Rounds; ++round) {
      afterLast([&](sycl::handler &group) {
        group.parallel_for(Count, [=](size_t i) { numbers[i] += 1; });
      });
      afterLast([&](sycl::handler &group) {
        const auto call = [&](sycl::interop_handle task) { twice(task, numbers); };
        if (round < Rounds / 2)
          group.ext_codeplay_enqueue_native_command(call);
        else
          group.host_task(call);
      });
    }
    std::vector<float> results(Count);
    afterLast([&](sycl::handler &group) { group.copy(numbers, results.data(), Count); });
    last.wait_and_throw();
    CHECK(results == Expected);
    sycl::free(numbers, queue);
  }
}

TEST_CASE("cuBLAS runs between kernels, on a buffer" * doctest::skip(!cublas)) {
  for (sycl::queue queue : queuesOfBothKinds()) {
    Doubler twice;
    std::vector<float> results(Count);
    {
      sycl::buffer buffer(results);
      for (int round = 0; round < Rounds; ++round) {
        queue.submit([&](sycl::handler &group) {
          const sycl::accessor numbers(buffer, group);
          group.parallel_for(Count, [=](size_t i) { numbers[i] += 1; });
        });
        queue.submit([&](sycl::handler &group) {
          const sycl::accessor numbers(buffer, group);
          group.host_task([&twice, numbers](sycl::interop_handle task) {
            twice(task, reinterpret_cast<float *>(task.get_native_mem<Cuda>(numbers)));
          });
        });
      }
    }
    CHECK(results == Expected);
  }
}
