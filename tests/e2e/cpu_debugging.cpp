// Remarks, debuggers, sanitizers and coverage on the CPU target.
#include "tests/support/cpu_build.hpp"

#include <regex>

using namespace dpcxx::test;

static bool matches(const std::string &text, const char *pattern) {
  return std::regex_search(text, std::regex(pattern));
}

TEST_CASE("A remark says what runs lane by lane") {
  const Workspace workspace;
  workspace.write("k.cpp", R"(#include <sycl/sycl.hpp>
[[gnu::noinline]] void helper(int &x) { reinterpret_cast<char *>(&x)[x] = 3; }
void run(sycl::queue &q, int *p) {
  q.parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
    helper(p[item.get_local_id(0)]);
    sycl::group_barrier(item.get_sub_group());
  });
  q.parallel_for(64, [=](size_t i) { while (*static_cast<volatile int *>(p + i)) {} });
}
int main() {})");
  const std::string remarks = workspace
                                  .succeed({"dpcxx", "-fsycl", "-fsycl-targets=native_cpu", "-O2",
                                            "-g", "-Rpass-missed=cpu-vectorize", "k.cpp"})
                                  .err;
  CHECK_MESSAGE(
      matches(remarks, "k.cpp:5:5: remark: .*'helper.* runs lane by lane: that should be faster"),
      remarks);
  CHECK_MESSAGE(matches(remarks, "k.cpp:8:.* work-items run one by one: a loop may wait"), remarks);
}

constexpr const char *Subject = R"(#include <sycl/sycl.hpp>
int main(int argc, char **argv) {
  sycl::queue q;
  int *data = sycl::malloc_shared<int>(8, q);
  const int overrun = argc > 1 ? argv[1][0] : 0;
  q.parallel_for(sycl::nd_range<1>(8, 4), [=](sycl::nd_item<1> item) {
    int id = item.get_global_id(0);
    int squares[2] = {id * id, -1};
    item.barrier();
    if (id % 4 == 1)
      squares[1] = 2;
    data[id + (overrun == 'u')] = squares[0] + squares[1];
  }).wait();
  sycl::buffer<int> buffer(8);
  q.submit([&](sycl::handler &h) {
    sycl::accessor values(buffer, h, sycl::write_only);
    h.parallel_for(8, [=](size_t i) {
      values[i + (overrun == 'b')] = 1;
    });
  }).wait();
  std::printf("%d\n", data[5]);
  sycl::free(data, q);
})";

TEST_CASE("gdb stops in a kernel and shows variables from before a barrier") {
  const Workspace workspace;
  workspace.write("k.cpp", Subject);
  buildForCpu(workspace, {"-g", "-O0"});
  const Result result =
      workspace.succeed({"gdb", "-nx", "-batch", "-ex", "break k.cpp:12 if id == 5", "-ex", "run",
                         "-ex", "print squares", "-ex", "print overrun", "-ex", "continue", "./k"});
  CHECK_CONTAINS(result.out, "$1 = {25, 2}\n$2 = 0\n");
  CHECK_CONTAINS(result.out, "27\n");
}

TEST_CASE("AddressSanitizer names the kernel line that overruns memory") {
  const Workspace workspace;
  workspace.write("k.cpp", Subject);
  buildForCpu(workspace, {"-g", "-O1", "-fsanitize=address"});
  CHECK(workspace.succeed({"./k"}).out == "27\n");
  const std::string usm = workspace.fail({"./k", "usm"}).err;
  CHECK_MESSAGE(matches(usm, "SUMMARY: .*heap-buffer-overflow .*k.cpp:12"), usm);
  const std::string buffer = workspace.fail({"./k", "buffer"}).err;
  CHECK_MESSAGE(matches(buffer, "SUMMARY: .*heap-buffer-overflow .*k.cpp:18"), buffer);
}

TEST_CASE("UndefinedBehaviorSanitizer names the kernel line that overflows") {
  const Workspace workspace;
  workspace.write("k.cpp", R"(#include <sycl/sycl.hpp>
int main(int argc, char **) {
  sycl::queue queue;
  int *value = sycl::malloc_shared<int>(1, queue);
  queue.parallel_for(sycl::nd_range<1>(1, 1), [=](sycl::nd_item<1> item) {
    sycl::group_barrier(item.get_group());
    *value = argc + (__INT_MAX__ - 1);
  }).wait();
})");
  buildForCpu(workspace, {"-fsanitize=undefined"});
  CHECK(workspace.succeed({"./k"}).err == "");
  CHECK_CONTAINS(workspace.run({"./k", "more"}).err,
                 "k.cpp:7:19: runtime error: signed integer overflow");
}

TEST_CASE("Both kinds of coverage count kernel lines") {
  const Workspace workspace;
  workspace.write("k.cpp", Subject);
  buildForCpu(workspace, {"-O1", "--coverage", "-fprofile-instr-generate", "-fcoverage-mapping"});
  workspace.succeed({"./k"}, {{"LLVM_PROFILE_FILE", "k.profraw"}});

  const std::string gcov =
      workspace.succeed({"llvm-cov-22", "gcov", "--stdout", "k-k-native_cpu.gcda"}).out;
  CHECK(matches(gcov, " 2: +11: +squares"));
  CHECK(matches(gcov, " 8: +12: +data"));

  workspace.succeed({"llvm-profdata-22", "merge", "k.profraw", "-o", "k.profdata"});
  const std::string report =
      workspace.succeed({"llvm-cov-22", "show", "k", "-instr-profile=k.profdata", "k.cpp"}).out;
  CHECK_MESSAGE(matches(report, R"( 11\| +2\|.*\n +12\| +8\|)"), report);
  CHECK_MESSAGE(matches(report, R"( 21\| +1\|)"), report);
}
