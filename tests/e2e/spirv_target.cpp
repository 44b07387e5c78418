// What only the spir64 target has to do: printf, traps, its two engines and SPIR-V as an input.
#include "tests/support/workspace.hpp"

#include <csignal>

using namespace dpcxx::test;

static const std::string Translator = "-fno-sycl-use-spirv-backend-for-spirv-gen";

static const char *const Features = R"(
#include <sycl/sycl.hpp>
#include <cassert>
#include <cstring>
struct Setting { char mode; double scale; };
constexpr sycl::specialization_id<Setting> setting(Setting{'a', 1.5});
constexpr sycl::specialization_id<int> untouched(7);
constexpr const char *Names[] = {"zero", "one", "two"};
struct alignas(64) Aligned { int value; };
struct Triple { char a, b, c; };

template <int Alignment> struct alignas(Alignment) Wide { int values[3]; };
constexpr Wide<256> Table = {{4, 5, 6}};
template <typename T> int misalignment(const T &object) {
  const T *volatile address = &object;
  return reinterpret_cast<uintptr_t>(address) % alignof(T);
}
[[gnu::noinline]] int misalignmentOfCopy(Wide<256> copy, int i) {
  copy.values[i] = 0;
  return misalignment(copy) + copy.values[0];
}
/// A digit for each of the global, local and private spaces.
int spacesOf(int *volatile pointer) {
  using namespace sycl::access;
  return 100 * !!sycl::address_space_cast<address_space::global_space, decorated::no>(pointer).get() +
         10 * !!sycl::address_space_cast<address_space::local_space, decorated::no>(pointer).get() +
         !!sycl::address_space_cast<address_space::private_space, decorated::no>(pointer).get();
}

void increment(sycl::queue &queue, int *counter) { queue.single_task([=] { ++*counter; }).wait(); }
struct AtExit {
  int *counter = nullptr;
  ~AtExit() {
    sycl::queue queue;
    increment(queue, counter);
    std::printf("at exit %d\n", *counter);
    try {
      queue.single_task([counter = counter] { *counter = 0; }).wait_and_throw();
    } catch (const sycl::exception &error) {
      std::puts(std::strstr(error.what(), "the program is exiting") ? "no new kernel" : error.what());
    }
  }
} atExit;

int main(int argc, char **) {
  sycl::queue queue(sycl::property::queue::in_order{});
  int *data = sycl::malloc_shared<int>(64, queue);
  const int one = 1;
  queue.fill(data, one, 64);
  const Aligned aligned = {5};
  queue.submit([&](sycl::handler &handler) {
    handler.set_specialization_constant<setting>({'z', -2.25});
    handler.single_task([=](sycl::kernel_handler kernel) {
      using sycl::ext::oneapi::experimental::printf;
      const Setting chosen = kernel.get_specialization_constant<setting>();
      printf("%c %.2f %d\n", chosen.mode, chosen.scale, kernel.get_specialization_constant<untouched>());
      printf("%lld %zu %#x %*d%% %s\n", -1ll << 40, sizeof(Aligned), 255, 4, data[0], "a % sign");
      printf(data[1] ? "[%-5s|%5.2s]\n" : "%s %s\n", Names[data[2]], Names[data[3] + 1]);
      const Aligned *volatile address = &aligned;
      printf("aligned %d %d\n", int(reinterpret_cast<uintptr_t>(address) % 64), address->value);
      assert(argc != 2 && "one argument");
    });
  }).wait();

  queue.parallel_for(sycl::nd_range<1>(6, 6), [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(4)]] {
    const sycl::sub_group group = item.get_sub_group();
    assert(argc != 3 || item.get_global_id(0) != 3);
    data[item.get_global_id(0)] = 100 * group.get_local_range()[0] + 10 * group.get_group_range()[0] +
                                  sycl::select_from_group(group, int(item.get_global_id(0)), 1);
  }).wait();
  std::printf("sub-groups %d %d\n", data[0], data[5]);

  queue.parallel_for(sycl::nd_range<2>({2, 9}, {2, 9}), [=](sycl::nd_item<2> item) [[sycl::reqd_sub_group_size(4)]] {
    const sycl::sub_group group = item.get_sub_group();
    int value = item.get_local_linear_id();
    for (unsigned round = 0; round < group.get_group_linear_id() % 3; ++round)
      value = sycl::exclusive_scan_over_group(group, value, 1, sycl::plus<>());
    data[item.get_local_linear_id()] = value + 100 * sycl::any_of_group(group, value == 16);
  }).wait();
  std::printf("apart %d %d %d %d\n", data[3], data[7], data[11], data[17]);

  try {
    queue.parallel_for(sycl::nd_range<1>(1024, 1024), [=](sycl::nd_item<1> item) {
      volatile char large[1 << 20];
      large[data[0]] = 1;
      sycl::group_barrier(item.get_group());
      data[1] = large[data[0]];
    }).wait();
  } catch (const sycl::exception &error) {
    std::printf("large %s\n", error.code() == sycl::errc::nd_range ? "refused" : error.what());
  }

  queue.fill(data, 0, 4);
  queue.submit([&](sycl::handler &handler) {
    const sycl::local_accessor<int> shared(4, handler);
    handler.parallel_for(sycl::nd_range<1>(3, 3), [=](sycl::nd_item<1> item) {
      Wide<128> first = {{1, 2, 3}};
      Wide<512> second = {{1, 2, 3}};
      auto &local = *sycl::ext::oneapi::group_local_memory<Wide<512>>(item.get_group());
      const int index = data[0];
      sycl::group_barrier(item.get_group());
      int *own = data + 8 * (item.get_local_id(0) + 1);
      own[0] = misalignment(first) + misalignment(second) + misalignment(local) + misalignment(Table) +
               misalignmentOfCopy({{9}}, index) + first.values[index];
      int *const pointers[] = {data, &shared[3], local.values + 1, second.values + 3};
      for (int i = 0; i < 4; ++i)
        own[i + 1] = spacesOf(pointers[i]);
    });
  }).wait();
  std::printf("alignment %d %d, spaces %d %d %d %d\n", data[8], data[16], data[25], data[26], data[27], data[28]);

  Triple *triples = sycl::malloc_shared<Triple>(12, queue);
  triples[11] = {};
  queue.fill(triples, Triple{1, 2, 3}, 11).wait();
  std::printf("filled %d %d %d\n", triples[0].a, triples[10].c, triples[11].a);
  increment(queue, atExit.counter = &(data[0] = 0));
  if (argc == 4)
    queue.single_task([=] { data[0] = sycl::khr::clock<sycl::khr::clock_scope::sub_group>(); });
})";

static const char *const Expected =
    "z -2.25 7\n-1099511627776 64 0xff    1% a % sign\n[one  |   tw]\naligned 0 5\n"
    "sub-groups 421 225\napart 3 116 29 17\nlarge refused\nalignment 1 1, spaces 100 10 10 "
    "1\nfilled 1 3 0\nat exit 2\nno new kernel\n";

/// Validates the modules in a folder, and returns them as text.
static std::string disassembleAll(const Workspace &workspace, const std::string &folder) {
  std::string text;
  for (const auto &image : std::filesystem::directory_iterator(workspace.path(folder))) {
    workspace.succeed({toolPath("spirv-val"), image.path()});
    text += workspace.succeed({toolPath("spirv-dis"), image.path()}).out;
  }
  return text;
}

static std::string disassemble(const Workspace &workspace, const std::string &program) {
  workspace.succeed({"dpcxx", "--step", "inspect", program, "--extract=" + program + ".images"});
  return disassembleAll(workspace, program + ".images");
}

/// The same for what the runtime makes of the images for PoCL.
static std::string disassembleForPocl(const Workspace &workspace, const std::string &program) {
  const std::string folder = workspace.path(program + ".pocl");
  std::filesystem::create_directory(folder);
  workspace.succeed({"./" + program},
                    {{"OCL_ICD_VENDORS", buildPath("tests/mocks/libmock-opencl.so")},
                     {"MOCK_OPENCL", "pocl"},
                     {"MOCK_OPENCL_MODULES", folder}});
  return disassembleAll(workspace, folder);
}

TEST_CASE("both engines make valid modules that run, with debug information too") {
  const Workspace workspace;
  workspace.write("features.cpp", Features);
  for (const Arguments &flags : {Arguments{"-O0"}, {"-O2"}, {"-O2", Translator}}) {
    INFO(flags.front(), " ", flags.back());
    const std::string program = "features" + flags.back();
    const Arguments command =
        Arguments{"dpcxx", "-fsycl", "-fsycl-targets=spir64", "-g", "features.cpp", "-o", program} +
        flags;
    workspace.succeed(command);
    const std::string text = disassemble(workspace, program);
    CHECK(contains(text, "Generator: Khronos LLVM/SPIR-V Translator") ==
          (flags.back() == Translator));
    CHECK(contains(text, "OpSpecConstant "));
    CHECK(contains(text, "OpReadClockKHR"));
    CHECK(contains(text, "DebugInlinedAt") > contains(text, "__dpcxx_position"));
    CHECK(workspace.succeed({"./" + program}, OnOpenCl).out == Expected);

    const std::string serial = disassembleForPocl(workspace, program);
    CHECK(contains(serial, "OpSwitch"));
    for (const char *collective : {"OpControlBarrier", "OpGroup"})
      CHECK(contains(text, collective) > contains(serial, collective));

    const Result failed = workspace.run({"./" + program, "fail"}, OnOpenCl);
    CHECK(failed.status == 128 + SIGABRT);
    CHECK_CONTAINS(failed.out, "features.cpp:");
    CHECK_CONTAINS(failed.out, "Assertion `argc != 2 && \"one argument\"' failed.");
    CHECK_LACKS(failed.out, "sub-groups");

    const Result failedInGroup = workspace.run({"./" + program, "fail", "in a group"}, OnOpenCl);
    CHECK(failedInGroup.status == 128 + SIGABRT);
    CHECK_CONTAINS(failedInGroup.out, "global id [3, 0, 0]");
  }
}

TEST_CASE("gdb stops at the lines of a kernel on OpenCL, in a header and past a barrier") {
  const Workspace workspace;
  workspace.write("square.hpp", "inline int square(int x) {\n  return x * x;\n}\n");
  workspace.write("statement.inc", "\n\n\ndata[16 + id] = data[id] / (id + 1);\n");
  workspace.write("k.cpp", R"(#include <sycl/sycl.hpp>
#include "square.hpp"
int main() {
  sycl::queue queue;
  int *data = sycl::malloc_shared<int>(24, queue);
  queue.parallel_for(sycl::nd_range<1>(8, 8), [=](sycl::nd_item<1> item) {
    const int id = item.get_local_id(0);
    data[id] = square(id);
    sycl::group_barrier(item.get_group());
    data[8 + id] = data[7 - id] + 1;
#include "statement.inc"
  }).wait();
  std::printf("result %d %d\n", data[8], data[23]);
})");
  for (const Arguments &flags : {Arguments{"-O0"}, {"-O2", Translator}}) {
    INFO(flags.back());
    workspace.succeed(Arguments{"dpcxx", "-fsycl", "-fsycl-targets=spir64", "-g", "k.cpp"} + flags);
    Arguments gdb = {"gdb", "-nx", "-batch"};
    for (const char *command :
         {"set breakpoint pending on", "tbreak square.hpp:2", "run", "bt 2", "tbreak k.cpp:10",
          "continue", "tbreak statement.inc:4", "continue"})
      gdb = gdb + Arguments{"-ex", command};
    const std::string shown = workspace.succeed(gdb + Arguments{"./a.out"}, OnOpenCl).out;
    CHECK_CONTAINS(shown, "2\t  return x * x;\n");
    CHECK_CONTAINS(shown, "k.cpp:8\n");
    CHECK_CONTAINS(shown, "10\t    data[8 + id] = data[7 - id] + 1;\n");
    CHECK_CONTAINS(shown, "4\tdata[16 + id] = data[id] / (id + 1);\n");
    CHECK(workspace.succeed({"./a.out"}, OnOpenCl).out == "result 50 6\n");
  }
}

TEST_CASE("objects and files that hold SPIR-V are link inputs") {
  const Workspace workspace;
  workspace.write("library.cpp", R"(
    #include <sycl/sycl.hpp>
    struct Big { long values[4]; };
    static constexpr int Primes[] = {2, 3, 5, 7};
    SYCL_EXTERNAL Big scaled(Big big, const int *index) {
      big.values[*index] *= Primes[*index] * sycl::sqrt(4.0f * *index * *index);
      return big;
    })");
  workspace.write("main.cpp", R"(
    #include <sycl/sycl.hpp>
    struct Big { long values[4]; };
    SYCL_EXTERNAL Big scaled(Big, const int *);
    constexpr sycl::specialization_id<short> offset(3);
    int main() {
      sycl::queue queue;
      int *data = sycl::malloc_shared<int>(4, queue);
      queue.submit([&](sycl::handler &handler) {
        handler.set_specialization_constant<offset>(1000);
        sycl::local_accessor<int> index(4, handler);
        handler.parallel_for(sycl::nd_range<1>(4, 4), [=](sycl::nd_item<1> item, sycl::kernel_handler kernel) {
          const int i = item.get_local_id(0);
          index[3 - i] = i;
          sycl::group_barrier(item.get_group());
          data[i] = scaled({{1, 2, 3, 4}}, &index[i]).values[3 - i] + kernel.get_specialization_constant<offset>();
        });
      }).wait();
      std::printf("%d %d\n", data[0], data[2]);
    })");
  const auto dpcxx = [&](const Arguments &arguments) {
    workspace.succeed(Arguments{"dpcxx", "-fsycl", "-fsycl-targets=spir64"} + arguments);
  };
  dpcxx({"-fsycl-device-obj=spirv", "-fsycl-device-only", "library.cpp", "-o", "library.spv"});
  workspace.succeed({toolPath("spirv-val"), "library.spv"});
  dpcxx({"-fsycl-device-obj=spirv", "-c", "main.cpp"});
  dpcxx({"main.o", "library.spv", "-o", "linked"});
  CHECK_CONTAINS(disassemble(workspace, "linked"), "OpControlBarrier");
  CHECK(workspace.succeed({"./linked"}, OnOpenCl).out == "1168 1012\n");

  const Result refused =
      workspace.fail({"dpcxx", "-fsycl", "-fsycl-targets=spir64", Translator, "-Xspirv-translator",
                      "--no-such-option", "main.o", "library.spv", "-o", "refused"});
  CHECK_CONTAINS(refused.err, "--no-such-option");
  CHECK_FALSE(workspace.exists("refused"));
}

TEST_CASE("a format that is no literal fails the build") {
  const Workspace workspace;
  workspace.write("format.cpp", R"(
    #include <sycl/sycl.hpp>
    int main(int, char **argv) {
      sycl::queue().single_task([format = argv[0]] { sycl::ext::oneapi::experimental::printf(format, 1); });
    })");
  CHECK_CONTAINS(workspace.fail({"dpcxx", "-fsycl", "-fsycl-targets=spir64", "format.cpp"}).err,
                 "needs a string literal");
}
