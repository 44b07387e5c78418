// The NVIDIA target as far as it goes without a GPU: the code, and the runtime on a mock driver.
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;

namespace {

const std::string NvidiaOnly = "-fsycl-targets=nvptx64-nvidia-cuda";

Environment onMock(Environment settings = {}) {
  settings.insert(
      {{"LD_LIBRARY_PATH", buildPath("tests/mocks/cuda")}, {"ONEAPI_DEVICE_SELECTOR", "cuda:*"}});
  return settings;
}

constexpr const char *Kernels = R"(
#include <sycl/sycl.hpp>
#include <complex>
using namespace sycl;
struct Table { int values[100]; };
static int lookUp(Table copy, size_t i) { return copy.values[i]; }
void submit(queue &q, float *out, const float *in, unsigned *count, double *wide) {
  q.submit([&](handler &h) {
    local_accessor<float> tile(64, h);
    h.parallel_for(nd_range<1>(640, 64), [=](nd_item<1> item) [[sycl::reqd_work_group_size(64)]] {
      const size_t i = item.get_global_id(0);
      tile[i % 64] = sycl::sin(in[i]) / in[0];
      group_barrier(item.get_group());
      out[i] = shift_group_left(item.get_sub_group(), tile[63 - i % 64]);
      atomic_ref<unsigned, memory_order::relaxed, memory_scope::device>(count[0]) += 1;
      atomic_ref<unsigned, memory_order::acq_rel, memory_scope::system>(count[1]) += 1;
      wide[i] = std::exp(std::complex<double>(wide[i], 1)).real();
      assert(i < 640);
      ext::oneapi::experimental::printf("%zu %%zu\n", i);
    });
  });
  q.parallel_for(nd_range<1>(64, 64), [=](nd_item<1> item) {
    auto &large = *ext::oneapi::group_local_memory_for_overwrite<float[20000]>(item.get_group());
    large[*count] = *in;
    atomic_ref<float, memory_order::relaxed, memory_scope::work_group>(*out) += large[count[1]];
  });
  q.parallel_for(100, [=, table = Table()](size_t i) { count[i] = lookUp(table, i); });
  struct alignas(16) Block { float values[4]; };
  q.parallel_for(64, [=](size_t i) { ((Block *)out)[i] = ((const Block *)in)[i]; });
  q.parallel_for(64, [=](size_t i) { ((half2 *)out)[i] *= *(const half *)in; });
}
int main() {}
)";

constexpr const char *Launches = R"(
#include <sycl/sycl.hpp>
#include <thread>
using namespace sycl;
int main(int count, char **) try {
  queue q(property_list{property::queue::in_order(), property::queue::enable_profiling()});
  if (count > 1)
    return 0;
  for (const range<3> shape : {range<3>(1, 1, 100000), range<3>(1, 1000, 260), range<3>(65536 * 64, 1, 1)})
    q.parallel_for(shape, [](id<3>) {}).wait();
  std::thread([&] {
    const event done = q.submit([](handler &h) {
      local_accessor<char> block(80000, h);
      h.parallel_for(nd_range<1>(64, 32), [=](nd_item<1>) { block[0] = 1; });
    });
    using namespace info::event_profiling;
    const auto start = done.get_profiling_info<command_start>();
    if (done.get_profiling_info<command_submit>() <= start && start <= done.get_profiling_info<command_end>())
      std::puts("times in order");
  }).join();
  void *page = aligned_alloc_device(4096, 100, q);
  if (page && uintptr_t(page) % 4096 == 0 && !malloc_shared(size_t(1) << 40, q))
    std::puts("allocations right");
  q.prefetch(page, 100);
  q.memset(page, 0, 100);
  free(page, q);

  using Pattern = std::array<char, 99>;
  auto *rows = malloc_shared<Pattern>(10, q);
  q.fill(rows, Pattern{1, 2, 3}, 7);
  q.fill(rows + 7, Pattern{4}, 3).wait();
  if (std::count(rows, rows + 10, Pattern{1, 2, 3}) == 7 && rows[9] == Pattern{4})
    std::puts("patterns right");
  // More events than are kept for reuse, dropped by a thread that has no context.
  std::vector<event> events;
  while (events.size() < 600)
    events.push_back(q.memset(rows, 0, 1));
  q.wait();
  std::thread([&] { events.clear(); }).join();
} catch (const exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return error.code() == errc::build ? 2 : 1;
}
)";

constexpr const char *Recompiled = R"(
#include <sycl/sycl.hpp>
#include <sys/wait.h>
#include <unistd.h>
using namespace sycl;
constexpr specialization_id<int> Factor(3);
int main(int, char **argv) {
  const std::string what = argv[1];
  queue q(property::queue::in_order{});
  float *data = malloc_device<float>(1024, q);
  const auto divide = [&](size_t group, int divisor) {
    q.parallel_for(nd_range<1>(1024, group), [=](nd_item<1> item) {
      const int i = item.get_global_id(0);
      data[i] = data[i / divisor] * 3;
    });
  };
  if (what == "constant") {
    for (const int factor : {3, 4242})
      q.submit([&](handler &h) {
        h.set_specialization_constant<Factor>(factor);
        h.parallel_for(nd_range<1>(1024, 256), [=](nd_item<1>, kernel_handler kernel) {
          *data = kernel.get_specialization_constant<Factor>();
        });
      }).wait();
  } else if (what == "none") {
  } else if (what == "shared") {
    get_native<backend::ext_oneapi_cuda>(q);
    for (int round = 0; round < 60; ++round, q.wait(), usleep(5000))
      divide(256, 7);
  } else if (what == "large") {
    for (const size_t group : {1024, 512, 1024})
      divide(group, 7);
  } else {
    if (what == "busy")
      divide(128, 7);
    for (int round = 0; round < 21; ++round)
      divide(256, round == 15 ? 9 : 7);
    if (std::getenv("MOCK_CUDA_COMPILING"))
      q.wait();
    while (std::getenv("MOCK_CUDA_COMPILING") && !std::fopen("compiling", "r"))
      usleep(1000);
    std::fflush(stdout);
    // A child has no compiler to wait for.
    if (fork() == 0)
      std::exit(0);
    wait(nullptr);
  }
  q.wait();
}
)";

std::string ptxOf(const Workspace &workspace, const Arguments &flags) {
  const Arguments command =
      Arguments{"dpcxx", "-fsycl", NvidiaOnly, "kernels.cpp", "-o", "app"} + flags;
  CHECK(workspace.succeed(command).err == "");
  return workspace.succeed({toolPath("cuobjdump"), "--dump-ptx", "app"}).out;
}

} // namespace

TEST_CASE("optimised PTX uses the hardware's own instructions, and -g adds only lines" *
          needsCuda()) {
  const Workspace workspace;
  workspace.write("kernels.cpp", Kernels);
  const std::string ptx = ptxOf(workspace, {"-O2", "-g", "--offload-arch=sm_80"});
  for (const char *part :
       {".version 7.0", ".target sm_80\n", ".reqntid 64, 1, 1", "ld.global.b32", "ld.global.v4.b32",
        "st.shared", "shfl.sync.down", "atom.sys.global.add.u32", "atom.global.add.f32",
        "global.cas.b32", "%dynamic_smem_size", "_spill[626]", "fence.acq_rel.sys", "div.rn.f32",
        "mul.rn.f16x2", "vprintf", "__assertfail"})
    CHECK_MESSAGE(contains(ptx, part), part);
  CHECK_FALSE(contains(ptx, "sin.approx"));
  // The table is read from the closure itself, and has no copy on the stack.
  CHECK_FALSE(contains(ptx, "[400];"));
  CHECK(contains(ptx, "__dpcxx_nvptx_vprintf"));
}

TEST_CASE("each architecture gets the oldest PTX version that has it" * needsCuda()) {
  const Workspace workspace;
  workspace.write("a.cpp", "SYCL_EXTERNAL int one() { return 1; }");
  const std::pair<std::string, std::string> versions[] = {
      {"sm_75", "6.3"}, {"sm_80", "7.0"},  {"sm_86", "7.1"},  {"sm_87", "7.4"},  {"sm_89", "7.8"},
      {"sm_90", "7.8"}, {"sm_90a", "8.0"}, {"sm_100", "8.6"}, {"sm_103", "8.8"}, {"sm_120", "8.7"}};
  for (const auto &[architecture, version] : versions) {
    const Result ptx =
        workspace.run({"dpcxx", "-fsycl-device-only", "--offload-arch=" + architecture, "-S",
                       "-fsycl-device-obj=asm", "a.cpp", "-o", "-"});
    // An older toolkit lacks the newest.
    if (!contains(ptx.err, "does not support"))
      CHECK_CONTAINS(ptx.out, ".version " + version + "\n.target " + architecture + "\n");
  }
}

TEST_CASE("fast math reaches libdevice" * needsCuda()) {
  const Workspace workspace;
  workspace.write("kernels.cpp", Kernels);
  const std::string ptx = ptxOf(workspace, {"-O2", "-ffast-math"});
  CHECK(contains(ptx, "sin.approx.ftz.f32"));
  CHECK_FALSE(contains(ptx, "div.rn.f32"));
}

TEST_CASE("unoptimised code with full debug information assembles" * needsCuda()) {
  const Workspace workspace;
  workspace.write("kernels.cpp", Kernels);
  CHECK(contains(ptxOf(workspace, {"-O0", "-g", "--offload-arch=sm_80"}), ".target sm_80, debug"));
}

TEST_CASE("a program for two architectures runs on a mock driver" * needsCuda()) {
  const Workspace workspace;
  workspace.write("main.cpp", Launches);
  workspace.succeed({"dpcxx", "-fsycl", "-fsycl-targets=nvidia_gpu_sm_80,nvidia_gpu_sm_90",
                     "main.cpp", "-o", "app"});

  const std::string listing = workspace.succeed({toolPath("cuobjdump"), "--list-elf", "app"}).out;
  CHECK_CONTAINS(listing, "sm_80.cubin");
  CHECK_CONTAINS(listing, "sm_90.cubin");
  const std::string ptx = workspace.succeed({toolPath("cuobjdump"), "--dump-ptx", "app"}).out;
  CHECK(contains(ptx, ".version 7.0\n.target sm_80"));
  CHECK(contains(ptx, ".version 7.8\n.target sm_90"));

  CHECK(workspace.succeed({"./app"}, onMock()).out ==
        "load sm_90\n"
        "launch 391x1x1 of 256x1x1 from 0,0 shared 0\n"
        "launch 9x125x1 of 32x8x1 from 0,0 shared 0\n"
        "launch 1x1x65535 of 1x1x64 from 0,0 shared 0\n"
        "launch 1x1x1 of 1x1x64 from 0,65535 shared 0\n"
        "launch 2x1x1 of 32x1x1 from 0,0 shared 80000\n"
        "times in order\n"
        "allocations right\n"
        "patterns right\n");
  // The first queue loads the kernels, unless the driver would have to compile them.
  const auto loadsEarly = [&](const Environment &settings) {
    return workspace.succeed({"./app", "queue"}, onMock(settings)).out == "load sm_90\n";
  };
  CHECK(loadsEarly({}));
  CHECK_FALSE(loadsEarly({{"CUDA_MODULE_LOADING", "LAZY"}}));
  CHECK_FALSE(loadsEarly({{"MOCK_CUDA_CAPABILITY", "120"}}));
  CHECK_FALSE(loadsEarly({{"MOCK_CUDA_REFUSE", "no"}}));
  // Ten units of spill area.
  CHECK_CONTAINS(workspace.succeed({"./app"}, onMock({{"MOCK_CUDA_GLOBAL_SIZE", "11"}})).out,
                 "of 32x1x1 from 0,0 shared 81280\n");
  const auto onCard = [&](const char *capability) {
    return workspace.run({"./app"}, onMock({{"MOCK_CUDA_CAPABILITY", capability}}));
  };
  CHECK_CONTAINS(onCard("86").out, "load sm_80");
  CHECK_CONTAINS(onCard("120").out, "load sm_90");
  const Result tooOld = onCard("75");
  for (const char *part : {"sm_80", "Mock GPU", "sm_75", "-fsycl-targets="})
    CHECK_CONTAINS(tooOld.err, part);
  CHECK_CONTAINS(onCard("0").err, "CUDA_ERROR_NO_DEVICE");

  const Result refused =
      workspace.fail({"./app"}, onMock({{"MOCK_CUDA_REFUSE", "line 5: too new"}}));
  CHECK(refused.status == 2);
  for (const char *part : {"CUDA_ERROR_UNSUPPORTED_PTX_VERSION", "image: sm_90, PTX 7.8",
                           "driver: CUDA 11.2", "line 5: too new"})
    CHECK_CONTAINS(refused.err, part);

  const Result elsewhere = workspace.fail({"./app"}, OnOpenCl);
  for (const char *part : {"nvptx64", "opencl", "-fsycl-targets=", "spir64"})
    CHECK_CONTAINS(elsewhere.err, part);
}

TEST_CASE("a kernel starts early only if it begins by waiting" * needsCuda()) {
  const Workspace workspace;
  workspace.write("main.cpp", R"(
#include <sycl/sycl.hpp>
int main() {
  sycl::queue q(sycl::property::queue::in_order{});
  int *data = sycl::malloc_device<int>(2, q);
  q.parallel_for(sycl::nd_range<1>(1, 1), [=](sycl::nd_item<1>) { data[0] = 1; });
  q.parallel_for(sycl::nd_range<1>(2, 1), [=](sycl::nd_item<1>) {
    data[1] = sycl::ext::oneapi::experimental::cuda::ldg(data);
  });
  q.wait();
}
)");
  const auto launches = [&](const char *architecture) {
    workspace.succeed(
        {"dpcxx", "-fsycl", NvidiaOnly, architecture, "-O2", "main.cpp", "-o", "app"});
    return workspace.succeed({"./app"}, onMock({{"MOCK_CUDA_SHOW_EARLY", "1"}})).out;
  };
  const std::string hopper = launches("--offload-arch=sm_90");
  CHECK_CONTAINS(hopper, "\nearly launch 1x1x1");
  CHECK_CONTAINS(hopper, "\nlaunch 2x1x1");
  CHECK_LACKS(launches("--offload-arch=sm_80"), "early ");
}

TEST_CASE("kernels are compiled again for constants, large groups and hot launches" * needsCuda()) {
  const Workspace workspace;
  workspace.write("main.cpp", Recompiled);
  workspace.succeed({"dpcxx", "-fsycl", NvidiaOnly, "--offload-arch=sm_90", "-O2",
                     "-ffp-contract=fast", "main.cpp", "-o", "app"});
  const auto run = [&](const char *what, Environment settings = {}) {
    settings.insert({"DPCXX_CACHE_DIR", workspace.path("kernels")});
    return workspace.succeed({"./app", what}, onMock(settings)).out;
  };
  const auto compiled = [&](const char *file) {
    workspace.succeed({DPCXX_PTXAS, "-arch=sm_90", file, "-o", "checked.cubin"});
    return workspace.read(file);
  };
  const std::string launch = "launch 4x1x1 of 256x1x1 from 0,0 shared 0";

  // An image with specialization constants is not loaded before its first use.
  CHECK(run("none") == "");
  CHECK(occurrences(run("large", {{"MOCK_CUDA_SHOW_EARLY", "1"}}), "early ") == 3);

  CHECK(run("constant") == "load sm_90\n" + launch + "\nload 1.ptx\n" + launch + " in 1.ptx\n");
  CHECK_CONTAINS(compiled("1.ptx"), "dpcxx_constant_0, 4242;");

  CHECK(occurrences(run("large", {{"MOCK_CUDA_MAX_THREADS", "896"}}), "shared 0 in 1.ptx") == 2);
  CHECK_CONTAINS(compiled("1.ptx"), ".maxntid 1024");

  // The first run exits while the compiler is at work, and leaves the variant to the second.
  CHECK_LACKS(run("hot", {{"MOCK_CUDA_COMPILING", "300"}, {"MOCK_CUDA_LONG_KERNEL", "1"}}), ".ptx");
  const std::string variant = launch + " in 1.ptx\n";
  const std::string second = run("hot");
  CHECK(occurrences(second, variant) == 20);
  CHECK_CONTAINS(second, variant + launch + "\n" + variant);
  CHECK_CONTAINS(compiled("1.ptx"), ".reqntid 256, 1, 1");
  CHECK_LACKS(compiled("1.ptx"), "div.");
  CHECK_LACKS(run("hot", {{"DPCXX_SPECIALIZE", "off"}}), ".ptx");
  // Each block then runs four work-groups, however few there are.
  CHECK(occurrences(run("hot", {{"DPCXX_SPECIALIZE", "force"}}),
                    "launch 1x1x1 of 256x1x1 from 0,0 shared 0 in ") == 21);
  CHECK(occurrences(compiled("1.ptx"), "st.global") == 4);
  CHECK(occurrences(compiled("1.ptx"), "griddepcontrol.wait") == 1);
  // The driver would wait for that kernel before it loads anything.
  CHECK_LACKS(run("busy", {{"MOCK_CUDA_LONG_KERNEL", "1"}, {"DPCXX_CACHE", "off"}}), ".ptx");
  CHECK_LACKS(run("busy", {{"MOCK_CUDA_LONG_KERNEL", "1"}}), "beside a kernel");
  // A foreign stream may have such a kernel at any time.
  CHECK_LACKS(run("shared", {{"DPCXX_CACHE", "off"}}), ".ptx");
  CHECK_CONTAINS(run("shared"), variant);
  CHECK_LACKS(run("shared", {{"MOCK_CUDA_EAGER", "1"}}), ".ptx");
}

TEST_CASE("a library's constructor waits for a host task behind a hot kernel" * needsCuda()) {
  const Workspace workspace;
  workspace.write("library.cpp", R"(
    #include <sycl/sycl.hpp>
    [[gnu::constructor]] static void start() {
      sycl::queue q(sycl::property::queue::in_order{});
      for (int round = 0; round < 9; ++round)
        q.parallel_for(64, [](sycl::id<1>) {});
      q.submit([](sycl::handler &h) { h.host_task([] { std::puts("task"); }); }).wait();
    })");
  workspace.write("main.cpp", R"(
    #include <dlfcn.h>
    #include <unistd.h>
    int main() { return alarm(30) || !dlopen("./library.so", RTLD_NOW); })");
  workspace.succeed({"dpcxx", "-fsycl", NvidiaOnly, "--offload-arch=sm_90", "-shared", "-fPIC",
                     "library.cpp", "-o", "library.so"});
  workspace.succeed({"dpcxx", "main.cpp", "-o", "app"});
  CHECK_CONTAINS(workspace.succeed({"./app"}, onMock({{"DPCXX_CACHE", "off"}})).out, "task");
}

TEST_CASE("an image for a family runs only in that family" * needsCuda()) {
  const Workspace workspace;
  workspace.write("main.cpp",
                  "#include <sycl/sycl.hpp>\nint main() { sycl::queue().single_task([] {}); }");
  const Result built = workspace.run(
      {"dpcxx", "-fsycl", NvidiaOnly, "--offload-arch=sm_100f", "main.cpp", "-o", "app"});
  if (contains(built.err, "does not support 'sm_100f'"))
    return;
  REQUIRE_MESSAGE(built.status == 0, built.err);
  for (const std::string capability : {"90", "100", "101", "103", "110", "120"})
    CHECK_MESSAGE(
        contains(workspace.run({"./app"}, onMock({{"MOCK_CUDA_CAPABILITY", capability}})).out,
                 "launch") == (capability == "100" || capability == "103"),
        capability);
}

TEST_CASE("static destructors can use the device" * needsCuda()) {
  const Workspace workspace;
  workspace.succeed(
      {"dpcxx", "-fsycl", NvidiaOnly, sourcePath("tests/gpu/exit_with_globals.cpp"), "-o", "app"});
  for (const Arguments &command : {Arguments{"./app"}, Arguments{"./app", "exit"}}) {
    const Result result = workspace.succeed(command, onMock());
    CHECK(occurrences(result.out, "launch") == 3);
    CHECK(result.err == "");
  }
}

TEST_CASE("beside another queue's long kernel, freed memory is reused and then returned" *
          needsCuda()) {
  const Workspace workspace;
  workspace.write("main.cpp", R"(
#include <sycl/sycl.hpp>
int main() {
  sycl::queue background, q;
  char *const used = sycl::malloc_device<char>(1024, q);
  background.single_task([=] { *used = 1; });
  sycl::free(used, q);
  for (int round = 0; round < 50; ++round) {
    char *const block = sycl::malloc_device<char>(1000 + round, q);
    q.memset(block, 0, 1000);
    sycl::free(block, q);
  }
  background.wait();
}
)");
  workspace.succeed({"dpcxx", "-fsycl", NvidiaOnly, "main.cpp", "-o", "app"});
  CHECK_CONTAINS(workspace.succeed({"./app"}, onMock({{"MOCK_CUDA_LONG_KERNEL", "1"}})).out,
                 "shared 0\nallocate 1024\nallocate 1152\n"
                 "its queue waits for the long kernel\nfree\nfree\nfree\n");
}

TEST_CASE("a reduction's shared result stays on the host until another kernel uses it" *
          needsCuda()) {
  const Workspace workspace;
  workspace.write("main.cpp", R"(
#include <sycl/sycl.hpp>
int main() {
  sycl::queue q;
  int *sum = sycl::malloc_shared<int>(1, q), *step = sycl::malloc_shared<int>(1, q);
  for (int round = 0; round < 4; ++round) {
    q.parallel_for(sycl::range(1), sycl::reduction(sum, sycl::plus<>()),
                   [=](sycl::id<1>, auto &total) { total += *step; }).wait();
    if (round == 1)
      q.single_task([=] { *sum = 0; }).wait();
  }
}
)");
  workspace.succeed({"dpcxx", "-fsycl", NvidiaOnly, "main.cpp", "-o", "app"});
  const std::string calls = workspace.succeed({"./app"}, onMock()).out;
  CHECK_CONTAINS(calls, "advice 3 for -1\nadvice 5 for 0\nlaunch");
  CHECK_CONTAINS(calls, "advice 4 for -1\nadvice 6 for 0\nlaunch 1x1x1 of 1x1x1");
  CHECK(occurrences(calls, "advice") == 4);
  CHECK_LACKS(workspace.succeed({"./app"}, onMock({{"MOCK_CUDA_NO_PAGING", "1"}})).out, "managed");
}

TEST_CASE("joint matrices stay in registers, and reach each architecture's tensor cores" *
          needsCuda()) {
  const Workspace workspace;
  workspace.write("kernels.cpp", R"(
#include <sycl/sycl.hpp>
using namespace sycl;
using namespace ext::oneapi::experimental::matrix;
void submit(handler &h, raw_global_ptr<half> in, raw_global_ptr<float> out) {
  local_accessor<half> tile(256, h);
  h.parallel_for(nd_range<1>(32, 32), [=](nd_item<1> item) {
    const sub_group g = item.get_sub_group();
    joint_matrix<sub_group, half, use::a, 16, 16, layout::col_major> a;
    joint_matrix<sub_group, half, use::b, 16, 16, layout::row_major> b;
    joint_matrix<sub_group, float, use::accumulator, 16, 16> c;
    joint_matrix_load(g, a, in, 16);
    joint_matrix_load(g, b, tile.get_pointer(), 16);
    joint_matrix_fill(g, c, 1);
    joint_matrix_mad(g, c, a, b, c);
    joint_matrix_store(g, c, out, 16, layout::row_major);
  });
}
int main() {}
)");
  for (const auto &[architecture, product] :
       {std::pair("sm_75", "mma.sync.aligned.m16n8k8."), {"sm_80", "mma.sync.aligned.m16n8k16."}}) {
    const std::string ptx =
        ptxOf(workspace, {"-O2", std::string("--offload-arch=") + architecture});
    for (const char *part :
         {product, "movmatrix", "ldmatrix.sync.aligned.m8n8.x4.trans", "st.global.v2"})
      CHECK_MESSAGE(contains(ptx, part), part);
    CHECK_FALSE(contains(ptx, "shfl"));
    CHECK_FALSE(contains(ptx, "__local_depot"));
  }
}
