// Where HIP differs from CUDA. gpu_backend.cpp has what holds for both.
#include "runtime/src/backends/hip/library.hpp"
#include "runtime/src/platform/platform_model.hpp"
#include "tests/support/error_of.hpp"
#include "tests/support/mock_gpus.hpp"
#include "tests/support/workspace.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <optional>

namespace ext = sycl::ext::oneapi::experimental;
using namespace dpcxx::test;

namespace {

constexpr auto Hip = sycl::backend::ext_oneapi_hip;

void useMock() {
  setenv("DPCXX_HIP_LIBRARY", buildPath("tests/mocks/hip/libamdhip64.so.6").c_str(), 1);
  setenv("ONEAPI_DEVICE_SELECTOR", "hip:*", 1);
  setMock("DEVICES", "2");
  setMock("VERSION", "7");
}

sycl::device gpu(size_t index) {
  useMock();
  return sycl::device::get_devices().at(index);
}

/// Must come before this process opens the library.
int exitStatusOf(void (*program)()) {
  std::fflush(stdout);
  if (fork() == 0) {
    useMock();
    program();
    std::exit(EXIT_SUCCESS);
  }
  int status = 0;
  wait(&status);
  return status;
}

} // namespace

TEST_CASE("static objects use the device, and those older than the library are let go quietly") {
  CHECK(exitStatusOf([] {
          registerMockImage("unused", "gfx90a");
          static struct Last {
            ~Last() {
              int *const memory = sycl::malloc_device<int>(1, *queue), seen = 0;
              queue->fill(memory, 7, 1).wait();
              queue->copy(memory, &seen, 1).wait();
              if (seen != 7)
                std::abort();
            }
            std::optional<sycl::queue> queue;
          } last;
          last.queue.emplace();
        }) == 0);
  CHECK(exitStatusOf([] {
          static std::optional<sycl::buffer<int>> buffer;
          static std::optional<sycl::queue> queue;
          queue.emplace().fill(buffer.emplace(8).get_access(), 1);
        }) == 0);
}

TEST_CASE("dpcxx-ls shows the GPU, or why there is none") {
  useMock();
  const auto list = [](const Environment &settings) {
    const Result result = Workspace().succeed({buildPath("bin/dpcxx-ls"), "-v"}, settings);
    return result.out + result.err;
  };
  CHECK_CONTAINS(list({}), "[hip:gpu][hip:1] AMD HIP, Mock GPU gfx90a:sramecc+:xnack- [HIP 7.3]");
  CHECK_CONTAINS(list({{"MOCK_HIP_TARGET", "gfx1100"}}), "Sub-group sizes:  8 16 32\n");
  CHECK_CONTAINS(list({{"DPCXX_NARROW_SUB_GROUPS", "off"}}), "Sub-group sizes:  64\n");
  CHECK_CONTAINS(list({{"MOCK_HIP_TARGET", ""}}), "[hip] none: HIP could not start: hipErrorNoDev");
  CHECK_CONTAINS(list({{"DPCXX_HIP_LIBRARY", "/missing.so"}}), "package hip-runtime-amd");
  CHECK_CONTAINS(list({{"DPCXX_HIP_LIBRARY", "libm.so.6"}}), "too old: it lacks hip");
}

TEST_CASE("a device tells its architecture and its wavefront") {
  CHECK(gpu(0).get_backend() == Hip);
  CHECK(gpu(0).get_info<ext::info::device::architecture>() == ext::architecture::amd_gpu_gfx90a);
  CHECK(gpu(0).get_info<sycl::info::device::sub_group_sizes>() ==
        std::vector<size_t>{8, 16, 32, 64});
  CHECK(gpu(0).get_info<sycl::info::device::local_mem_size>() == 64 << 10);
}

TEST_CASE(
    "an image fits its own processor with the features that it states, and the more the better") {
  const auto rank = [](const char *targetId) {
    return sycl::detail::state_of(gpu(0)).native.suitability(
        {.format = dpcxx::abi::CodeObjectFormat, .architecture = targetId});
  };
  for (const char *other : {"gfx90", "gfx908", "gfx90a:xnack+", "gfx90a:sramecc-:xnack-", ""})
    CHECK_MESSAGE(rank(other) == 0, other);
  CHECK(rank("gfx90a") > 0);
  CHECK(rank("gfx90a:xnack-") > rank("gfx90a"));
  CHECK(rank("gfx90a:sramecc+:xnack-") > rank("gfx90a:xnack-"));
}

TEST_CASE("a launch of 2^32 work-items in a row is refused") {
  auto &device = sycl::detail::state_of(gpu(0)).native;
  const dpcxx::abi::Kernel description{.symbol = "k", .displayName = "k", .entry = "k"};
  const char code[64] = "\177ELF";
  const auto program = device.load({}, std::as_bytes(std::span(code)), {});
  dpcxx::runtime::Launch launch{program->kernel(description), {}, {}, {256, 1, 1}, 0};
  const auto stream = device.createStream({});
  std::ranges::fill(launch.info.range, 1);
  launch.info.range[0] = (uint64_t{1} << 32) - 256;
  CHECK_NOTHROW(stream->launch(launch));
  launch.info.range[0] += 256;
  CHECK(errorOf([&] { stream->launch(launch); }) == sycl::errc::nd_range);
}

TEST_CASE("a failure that we handle is not left for hipGetLastError") {
  const sycl::queue queue(gpu(0));
  CHECK(sycl::malloc_device(size_t{1} << 40, queue) == nullptr);
  CHECK(dpcxx::runtime::hip::library.takeLastError() == dpcxx::runtime::gpu::Status::Success);
}

TEST_CASE("native handles") {
  sycl::queue queue(gpu(1), sycl::property::queue::in_order());
  CHECK(sycl::get_native<Hip>(gpu(1)) == 1);
  CHECK(sycl::make_device<Hip>(1) == gpu(1));
  CHECK(sycl::get_native<Hip>(sycl::context(gpu(0))) !=
        sycl::get_native<Hip>(sycl::context(gpu(1))));
  sycl::buffer<int> buffer(1);
  queue.fill(buffer.get_access(), 5).wait();
  queue.submit([&](sycl::handler &group) {
    const sycl::accessor access(buffer, group);
    group.host_task([&, access](sycl::interop_handle handle) {
      CHECK(handle.get_native_queue<Hip>() != nullptr);
      CHECK(handle.get_native_device<Hip>() == 1);
      CHECK(mock().swapDevice(1) == 1);
      ++*static_cast<int *>(handle.get_native_mem<Hip>(access));
    });
  });
  CHECK(buffer.get_host_access()[0] == 6);
}
