// The mistakes of a first hour. Each gets a first line with the cause and the next step.
#include "tests/support/workspace.hpp"

using namespace dpcxx::test;

namespace {

struct Beginner : Workspace {
  void writeProgram(const std::string &header, const std::string &body) const {
    write("a.cpp",
          "#include <sycl/sycl.hpp>\n" + header + "\nint main() { sycl::queue q; " + body + " }\n");
  }

  static void expect(const std::string &errors, const std::string &cause, const std::string &step) {
    const std::string first = errors.substr(0, errors.find('\n'));
    CHECK_CONTAINS(first, cause);
    CHECK_CONTAINS(first, step);
    CHECK_LACKS(errors, "dpcxx-sycl");
  }

  void expectRefusal(const std::string &header, const std::string &body, const std::string &cause,
                     const std::string &step) const {
    writeProgram(header, body);
    expect(fail({"dpcxx", "-fsycl", "-fsycl-targets=native_cpu", "a.cpp"}).err, cause, step);
  }
};

} // namespace

TEST_CASE_FIXTURE(Beginner, "a missing flag, extension or library") {
  writeProgram("", "");
  expect(fail({"dpcxx", "a.cpp"}).err, "'sycl/sycl.hpp' file not found", "-fsycl");
  succeed({"dpcxx", "-fsycl", "-c", "a.cpp"});
  expect(fail({"dpcxx", "a.o"}).err, "a link of SYCL code", "needs -fsycl");
  expectRefusal("#include <sycl/ext/intel/esimd.hpp>", "", "file not found", "sycl-support.md");
  expectRefusal("", "sycl::ext::oneapi::experimental::image_mem_handle image;",
                "'image_mem_handle'", "sycl-support.md");
  expectRefusal("#include <dpct/not_here.hpp>", "", "file not found", "SYCLomatic");
  writeProgram("struct alignas(256) Line {};",
               "static sycl::ext::oneapi::experimental::device_global<Line> line;");
  CHECK_CONTAINS(fail({"dpcxx", "-fsycl", "-c", "a.cpp"}).err, "aligned to at most 128 bytes");
}

TEST_CASE_FIXTURE(Beginner, "a kernel that is written like host code") {
  expectRefusal("int f();", "q.single_task([] { f(); });", "undefined function 'f()'",
                "SYCL_EXTERNAL");
  expectRefusal("", "q.single_task([] { std::cout << 1; });", "'std::cout'", "sycl::stream");
  expectRefusal("", "int x; q.single_task([&] { x = 1; });", "'x' by reference", "[=]");
  expectRefusal("", "std::vector<int> v; q.single_task([=] { (void)v[0]; });",
                "not device-copyable", "USM");
  expectRefusal("", "q.single_task([x = 0]() mutable { ++x; });",
                "a.cpp:3:", "no 'mutable' lambda");
  expectRefusal("", "q.parallel_for(4, [](sycl::nd_item<1>) {});",
                "a.cpp:3:", "nd_item for an nd_range");
}

TEST_CASE_FIXTURE(Beginner, "a launch that the device cannot run") {
  writeProgram("", R"(size_t size; std::cin >> size;
    try { q.parallel_for(sycl::nd_range<1>(4096, size), [](sycl::nd_item<1>) {}); }
    catch (const sycl::exception &error) { std::cerr << error.what(); })");
  const auto errorAt = [&](const std::string &size) {
    return succeed({"sh", "-c", "echo " + size + " | ./a.out"}, OnCpu).err;
  };
  succeed({"dpcxx", "-fsycl", "a.cpp"});
  expect(errorAt("4096"), "exceeds the device's limit", "max_work_item_sizes");
  expect(errorAt("100"), "does not divide", "round that up");
  succeed({"dpcxx", "-fsycl", "-fsycl-targets=spir64", "a.cpp"});
  expect(errorAt("64"), "has no code for the device", "-fsycl-targets=native_cpu");
}
