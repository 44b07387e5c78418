#include "tests/support/programs.hpp"
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;

TEST_CASE_FIXTURE(Workspace,
                  "a relink builds only the images that changed, whatever state the cache is in") {
  const auto compile = [&](const std::string &name, const std::string &value) {
    write(name + ".cpp", "#include <sycl/sycl.hpp>\n" + kernelFunction(name, value));
    succeed({"dpcxx", "-fsycl", "-O2", "-c", name + ".cpp"});
  };
  compile("first", "10");
  compile("second", "1");
  write("main.cpp", "int first(), second();\nint main() { return first() + second(); }\n");
  succeed({"dpcxx", "-c", "main.cpp"});

  Environment environment = {{"DPCXX_CACHE_DIR", path("cache")}, {"DPCXX_CACHE", "all"}};
  const auto imagesBuilt = [&] {
    const std::string log =
        succeed({"dpcxx", "-fsycl", "-v", "main.o", "first.o", "second.o"}, environment).err;
    return occurrences(log, R"("--step" "spirv")") + occurrences(log, R"("--step" "cpu-backend")");
  };
  CHECK(imagesBuilt() == 4);
  CHECK(imagesBuilt() == 0);
  CHECK(run({"./a.out"}).status == 11);
  compile("first", "20");
  CHECK(imagesBuilt() == 2);
  CHECK(run({"./a.out"}).status == 21);
  const std::string program = read("a.out");

  for (const auto &entry : std::filesystem::directory_iterator(path("cache/images")))
    std::filesystem::resize_file(entry.path(), entry.file_size() - 1);
  CHECK(imagesBuilt() == 4);
  CHECK((read("a.out") == program));

  CHECK_CONTAINS(succeed({"dpcxx", "cache"}, environment).out, "images         6 files");
  CHECK_CONTAINS(succeed({"dpcxx", "cache", "clear"}, environment).out, "images         0 files");
  environment["DPCXX_CACHE_SIZE_MB"] = "0";
  std::filesystem::remove(path("cache/trimmed"));
  CHECK(imagesBuilt() == 4);
  CHECK(std::filesystem::is_empty(path("cache/images")));

  environment["DPCXX_CACHE_DIR"] = path("main.cpp/cannot be a folder");
  CHECK(imagesBuilt() == 4);
  CHECK((read("a.out") == program));
}

namespace {

/// Each kernel is large enough to be a part by itself on every target. They share a device global
/// and two specialization constants, which they use in different orders.
struct EditedProgram : Workspace {
  struct Kernel {
    std::string name, expression;
  };
  std::vector<Kernel> kernels = {
      {"a", "h.get_specialization_constant<one>() + total"},
      {"b", "h.get_specialization_constant<two>() * 10 + h.get_specialization_constant<one>()"},
      {"c", "\"xyz\"[*out] + total"}};
  std::string prologue;

  void save() const {
    std::string text = "#include <sycl/sycl.hpp>\n" + prologue + R"(
static sycl::ext::oneapi::experimental::device_global<int> total;
constexpr sycl::specialization_id<int> one(1), two(2);
template <int N> int pad(int x) { if constexpr (N == 0) return x; else return pad<N - 1>(pad<N - 1>(x)); }
template <typename F> void show(sycl::queue &queue, int *out, const char *name, F kernel) {
  *out = 0;
  queue.submit([&](sycl::handler &h) { h.set_specialization_constant<two>(5); h.single_task(kernel); }).wait();
  std::printf("%s=%d ", name, *out);
}
int main() {
  sycl::queue queue;
  int *out = sycl::malloc_shared<int>(1, queue), start = 100;
  queue.copy(&start, total).wait();
)";
    for (const auto &[name, expression] : kernels)
      text += "  show(queue, out, \"" + name + "\", [=](sycl::kernel_handler h) { *out = pad<11>(" +
              expression + "); });\n";
    write("a.cpp", text + "}\n");
  }

  /// How many parts each code generator compiled, and whether the host's did its work.
  std::string build(const Arguments &flags = {}, const std::string &cache = "all") const {
    save();
    const std::string log =
        succeed(Arguments{"dpcxx", "-fsycl", "-O2", "-v", allTargets(), "a.cpp"} + flags,
                {{"DPCXX_CACHE", cache}, {"DPCXX_CACHE_DIR", path("cache")}})
            .err;
    const size_t parts = occurrences(log, R"("--step" "spirv")");
    CHECK(occurrences(log, R"("--step" "cpu-backend")") == parts);
    if (contains(allTargets(), "nvidia") || contains(allTargets(), "nvptx"))
      CHECK(occurrences(log, "/ptxas\"") == parts);
    return std::to_string(parts) +
           (contains(log, "host code taken from the cache") ? "" : " and the host");
  }

  void checkPrints(const std::string &expected) const {
    CHECK(succeed({"./a.out"}, OnCpu).out == expected);
    CHECK(succeed({"./a.out"}, OnOpenCl).out == expected);
  }
};

} // namespace

TEST_CASE_FIXTURE(EditedProgram,
                  "an edit recompiles only its kernel, and gives the bytes of a first build") {
  CHECK(build() == "3 and the host");
  checkPrints("a=101 b=51 c=220 ");
  succeed({"dpcxx", "inspect", "a.out", "--extract=images"});
  CHECK_FALSE(exists("images/1-spir64.spv"));
  succeed({toolPath("spirv-val"), "images/0-spir64.spv"});

  kernels[0].expression += "\n + 1000";
  CHECK(build() == "1");
  prologue = "\n\n";
  CHECK(build() == "0");
  // This renumbers the lambdas and strings that follow.
  kernels.insert(kernels.begin(), {"new", "\"abc\"[*out]"});
  CHECK(build() == "1 and the host");
  kernels.pop_back();
  CHECK(build() == "0 and the host");
  kernels[2].expression += " + 1";
  CHECK(build() == "1");
  checkPrints("new=97 a=1101 b=52 ");

  const std::string cached = read("a.out");
  CHECK(build({"-j1"}, "headers") == "3 and the host");
  CHECK((read("a.out") == cached));
}

TEST_CASE_FIXTURE(Workspace,
                  "equal kernels are compiled once, and a part's warning is cached too") {
  write("a.cpp", R"(#include <sycl/sycl.hpp>
template <int N> constexpr sycl::specialization_id<int> constant(N);
template <int N> sycl::ext::oneapi::experimental::device_global<int> global;
template <int N, int Value> void show(sycl::queue &queue, int *out) {
  queue.single_task([=] {
#pragma clang loop unroll(full)
    for (int i = 0; out[i + 4] != 0; ++i) out[1] += Value;
  }).wait();
  queue.submit([&](sycl::handler &h) {
    h.single_task([=](sycl::kernel_handler k) { out[2] = k.get_specialization_constant<constant<N>>(); });
  }).wait();
  queue.single_task([=] { out[3] = ++global<N>.get(); }).wait();
  std::printf("%d %d %d, ", out[1], out[2], out[3]);
}
int main() {
  sycl::queue queue;
  int *out = sycl::malloc_shared<int>(6, queue);
  out[1] = 0, out[4] = 1, out[5] = 0;
  show<1, 10>(queue, out), show<2, 10>(queue, out), show<3, 20>(queue, out);
})");
  const Arguments build = {"dpcxx", "-fsycl", "-O2", "a.cpp"};
  const Environment cached = {{"DPCXX_CACHE", "all"}};
  const std::string warnings = succeed(build, cached).err;
  CHECK_CONTAINS(warnings, "loop not unrolled");
  CHECK(succeed(build, cached).err == warnings);
  CHECK(succeed(build + Arguments{"-w"}, cached).err == "");
  for (const char *silence : {"-w", "-Wno-pass-failed"}) {
    succeed(build + Arguments{"-c", silence}, cached);
    CHECK(succeed({"dpcxx", "-fsycl", "a.o", "-o", "quiet"}, cached).err == "");
  }
  CHECK(succeed({"dpcxx", "-w", "-c", "a.o"}).err == "");
  CHECK_FALSE(contains(succeed(build + Arguments{"-v"}, cached).err, R"("cpu-backend")"));
  for (const Environment &device : {OnCpu, OnOpenCl})
    CHECK(succeed({"./a.out"}, device).out == "10 1 1, 20 2 1, 40 3 1, ");

  succeed({"dpcxx", "inspect", "a.out", "--extract=images"});
  CHECK(occurrences(succeed({toolPath("spirv-dis"), "images/0-spir64.spv"}).out, "OpEntryPoint") ==
        8);
}

TEST_CASE_FIXTURE(Workspace, "debug information ties device code to its lines") {
  // No earlier run has left this kernel in the shared cache.
  const std::string value = std::to_string(std::hash<std::string>()(path()) % 1'000'000'000);
  const auto stepsAfterWriting = [&](const std::string &prologue) {
    write("a.cpp", programPrinting(value, prologue));
    const std::string log =
        succeed({"dpcxx", "-fsycl", "-g", "-v", "a.cpp"}, {{"DPCXX_CACHE", "all"}}).err;
    return std::pair(contains(log, R"("--step" "spirv")"),
                     contains(log, R"("--step" "cpu-backend")"));
  };
  CHECK(stepsAfterWriting("") == std::pair(true, true));
  CHECK(stepsAfterWriting("// A comment.") == std::pair(false, false));
  CHECK(stepsAfterWriting("\n") == std::pair(true, true));
}

TEST_CASE_FIXTURE(EditedProgram, "a constant has one address in all kernels, and no other has it") {
  prologue = "template <int> constexpr char tag = 0;\n";
  kernels = {{"a", "int(std::uintptr_t(&tag<1>))"},
             {"b", "int(std::uintptr_t(&tag<1>)) + 1"},
             {"c", "int(std::uintptr_t(&tag<2>))"},
             {"d", "int(std::uintptr_t(&tag<3>))"}};
  CHECK(build() == "3 and the host");
  int a = 0, b = 0, c = 0, d = 0;
  const std::string printed = succeed({"./a.out"}, OnCpu).out;
  REQUIRE(std::sscanf(printed.c_str(), "a=%d b=%d c=%d d=%d", &a, &b, &c, &d) == 4);
  CHECK(b == a + 1);
  CHECK(c != d);
}
