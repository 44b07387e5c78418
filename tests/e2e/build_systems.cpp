#include "tests/support/programs.hpp"
#include "tests/support/workspace.hpp"

#include <netinet/in.h>
#include <unistd.h>

using namespace dpcxx::test;

TEST_CASE_FIXTURE(Workspace,
                  "CMake builds with a precompiled header and IPO, under Ninja and Make") {
  write("my project/CMakeLists.txt", R"(
cmake_minimum_required(VERSION 3.25)
project(example CXX)
find_package(dpcxx REQUIRED)
set(DPCXX_TARGETS native_cpu)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
add_library(kernels STATIC kernels.cpp)
target_precompile_headers(kernels PRIVATE <vector>)
add_sycl_to_target(TARGET kernels SOURCES kernels.cpp)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE kernels)
)");
  write("my project/kernels.cpp", "#include <sycl/sycl.hpp>\n" + kernelFunction("answer", "42"));
  write("my project/main.cpp", "int answer();\nint main() { return answer(); }\n");
  for (const std::string generator : {"Ninja", "Unix Makefiles"}) {
    succeed({"cmake", "-S", "my project", "-B", generator, "-G", generator,
             "-DCMAKE_CXX_COMPILER=" + buildPath("bin/dpcxx"),
             "-DCMAKE_PREFIX_PATH=" + buildPath("")});
    succeed({"cmake", "--build", generator, "-j2"});
    CHECK(run({generator + "/app"}).status == 42);
    CHECK_LACKS(succeed({"cmake", "--build", generator}).out, "Building");
  }
}

TEST_CASE_FIXTURE(Workspace, "an installed and moved prefix serves builds that look for DPC++") {
  succeed({"cmake", "--install", buildPath(""), "--prefix", path("installed")});
  std::filesystem::rename(path("installed"), path("movéd prefix"));
  const std::string compat = path("movéd prefix/lib/dpcxx/compat");
  write("CMakeLists.txt", R"(
cmake_minimum_required(VERSION 3.25)
project(example CXX)
find_package(IntelSYCL REQUIRED)
add_executable(app a.cpp)
target_link_libraries(app PRIVATE IntelSYCL::SYCL_CXX)
)");
  write("a.cpp", programPrinting("42"));
  succeed({"cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_PREFIX_PATH=" + compat,
           "-DDPCXX_TARGETS=native_cpu"},
          {{"CXX", "icpx"}, {"PATH", compat + "/bin:" + std::getenv("PATH")}});
  succeed({"cmake", "--build", "build"});
  CHECK_LACKS(succeed({"dpcxx", "inspect", "build/app"}).out, "spir64");
  CHECK(succeed({"build/app"}).out == "42");
  CHECK_LACKS(succeed({"ldd", "build/app"}).out, buildPath(""));

  succeed({compat + "/bin/clang++", "-fsycl", "-fsycl-link", "build/CMakeFiles/app.dir/a.cpp.o",
           "-o", "images.o"});
  succeed({"g++", "build/CMakeFiles/app.dir/a.cpp.o", "images.o", compat + "/lib/libsycl.so",
           "-Wl,-rpath," + compat + "/lib"});
  CHECK(succeed({"./a.out"}).out == "42");
}

TEST_CASE_FIXTURE(Workspace, "ccache hits on a repeat and misses after a device-only change") {
  // Its preprocessor mode would spend most of the test on <sycl/sycl.hpp>.
  write("a.cpp", std::string(SidedPrologue) + "SYCL_EXTERNAL int side() { return SIDE; }\n");
  write("main.cpp", programPrinting("side()", "SYCL_EXTERNAL int side();"));
  succeed({"dpcxx", "-fsycl", CpuOnly, "-c", "main.cpp"});
  for (const std::string mode : {"CCACHE_DIRECT", "CCACHE_NODIRECT", "CCACHE_DEPEND"}) {
    CAPTURE(mode);
    const Environment environment = {
        {mode, "1"},
        {"CCACHE_DIR", path(mode)},
        {"CCACHE_STATSLOG", path("log")},
        {"CCACHE_SLOPPINESS", "include_file_mtime,include_file_ctime"}};
    const auto hits = [&](const char *side) {
      write("log", "");
      write("device_only.hpp", std::string("#define SIDE ") + side + "\n");
      succeed({"ccache", buildPath("bin/dpcxx"), "-fsycl", CpuOnly, "-MD", "-c", "a.cpp"},
              environment);
      succeed({"dpcxx", "-fsycl", "main.o", "a.o"});
      CHECK(succeed({"./a.out"}).out == side);
      return contains(read("log"), "cache_hit");
    };
    CHECK_FALSE(hits("42"));
    CHECK(hits("42"));
    CHECK_FALSE(hits("43"));
  }
}

static std::string freeLoopbackPort() {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  REQUIRE(bind(listener, reinterpret_cast<sockaddr *>(&address), size) == 0);
  getsockname(listener, reinterpret_cast<sockaddr *>(&address), &size);
  close(listener);
  return std::to_string(ntohs(address.sin_port));
}

TEST_CASE_FIXTURE(Workspace, "distcc compiles on a server that has none of the headers") {
  write("a.cpp", programPrinting("SIDE + EXTRA", SidedPrologue));
  write("include/device_only.hpp", "#define SIDE 40\n");
  // As root, distccd changes to a user of its own, who must be able to run the compiler.
  succeed({"cmake", "--install", buildPath(""), "--prefix", path("prefix")});
  succeed({"chmod", "-R", "a+rX", "."});
  write("compile.sh", R"sh(
timeout 300 distccd --no-detach --daemon --listen 127.0.0.1 --allow 127.0.0.1 --port "$1" \
  --enable-tcp-insecure --jobs 1 --log-stderr --log-level info 2>server.log &
trap "kill $!" EXIT
for _ in $(seq 100); do (: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null && break; sleep 0.1; done
DISTCC_HOSTS="127.0.0.1:$1" DISTCC_FALLBACK=0 DISTCC_DIR=$PWD \
  distcc "$PWD/prefix/bin/dpcxx" -fsycl -Iinclude -DEXTRA=2 -Wall -Werror -c a.cpp -o a.o
)sh");
  succeed({"bash", "compile.sh", freeLoopbackPort()});
  succeed({"dpcxx", "-fsycl", "a.o"});
  CHECK(succeed({"./a.out"}, OnCpu).out == "42");
  CHECK(succeed({"./a.out"}, OnOpenCl).out == "42");
}

TEST_CASE_FIXTURE(Workspace, "every jobserver token is given back") {
  write("a.cpp", "SYCL_EXTERNAL int one() { return 1; }\n");
  write("Makefile", ".PHONY: all\nall: 1.o 2.o 3.o\n%.o:\n\t+$(CXX) -fsycl -c a.cpp -o $@\n");
  // make complains at its exit if a token is missing.
  CHECK(succeed({"make", "-s", "-j5", "CXX=" + buildPath("bin/dpcxx")}).err == "");
  CHECK(exists("3.o"));
}

TEST_CASE_FIXTURE(Workspace, "the scanner that CMake finds beside dpcxx takes dpcxx's options") {
  std::string scanner;
  for (const auto &entry : std::filesystem::directory_iterator(buildPath("bin")))
    if (entry.path().filename().string().starts_with("clang-scan-deps-"))
      scanner = entry.path();
  const Arguments scan = {scanner,      "-format=p1689", "--", buildPath("bin/dpcxx"),
                          "-std=c++20", "-xHost"};
  const Arguments files = {"-x",  "c++",   "a.cpp", "-c",  "-o", "a.o",
                           "-MT", "a.ddi", "-MD",   "-MF", "a.d"};
  write("a.cpp", "#include <sycl/sycl.hpp>\n");
  CHECK_CONTAINS(succeed(scan + Arguments{"-fsycl", CpuOnly} + files).out,
                 R"("primary-output": "a.o")");
  CHECK(read("a.d") == "a.ddi:\n");
  write("a.cpp", "export module shapes;\n");
  CHECK_CONTAINS(succeed(scan + files).out, R"("logical-name": "shapes")");
  CHECK_CONTAINS(succeed(scan + Arguments{"-fsycl"} + files).out, R"("logical-name": "shapes")");
}

TEST_CASE_FIXTURE(Workspace, "icx compiles C, and a SYCL program may have its own C++ library") {
  write("answer.c", "int answer(void) { int class = 42; return class; }\n");
  CHECK(succeed({buildPath("lib/dpcxx/compat/bin/icx"), "-std=c11", "-c", "answer.c"}).err == "");
  write("a.cpp", R"(#include <sycl/sycl.hpp>
extern "C" int answer();
int main() {
  sycl::queue queue([](const sycl::exception_list &errors) { std::rethrow_exception(*errors.begin()); });
  queue.submit([](sycl::handler &group) { group.host_task([] { throw std::runtime_error("late "); }); });
  try { queue.wait_and_throw(); } catch (const std::runtime_error &error) { std::cout << error.what(); }
  try { queue.parallel_for(sycl::nd_range<1>(3, 2), [](auto) {}); }
  catch (const sycl::exception &error) { std::cout << (error.code() == sycl::errc::nd_range) * answer(); }
})");
  succeed({"dpcxx", "-fsycl", CpuOnly, "-static-libstdc++", "-no-ftz", "-fp-speculation=safe",
           "-qopt-prefetch=3", "-Werror", "a.cpp", "answer.o"});
  CHECK(succeed({"./a.out"}, OnCpu).out == "late 42");
}

TEST_CASE_FIXTURE(Workspace,
                  "oneDPL and oneMath need no flags, and oneMKL's interface leads to oneMath") {
  write("a.cpp", R"(#include <oneapi/dpl/execution>
#include <oneapi/mkl/blas.hpp>
int main() { return oneapi::mkl::blas::dot() + oneapi::mkl::blas::column_major::dot() + Extra; }
)");
  const Arguments build = {"dpcxx", "-fsycl", CpuOnly, "-qmkl=parallel", "a.cpp"};
  const Environment home = {{"HOME", path("home")}};
  // Unless this machine has them, the errors say how to get them.
  const std::string report = succeed({"dpcxx", "--doctor"}, home).out;
  if (contains(report, "DPL_ROOT"))
    CHECK_CONTAINS(fail(build, home).err, "; oneDPL is not installed");
  write("home/.local/include/oneapi/dpl/execution", "constexpr int Extra = 2;\n");
  if (contains(report, "ONEMATH_ROOT"))
    CHECK_CONTAINS(fail(build, home).err, "or set ONEMATH_ROOT");

  for (const std::string header : {"math", "math/types", "math/exceptions", "math/blas"})
    write("math/include/oneapi/" + header + ".hpp",
          "namespace oneapi::math::blas::column_major { int dot(); }\n");
  write("math/lib/dot.cpp",
        "namespace oneapi::math::blas::column_major { int dot() { return 20; } }\n");
  succeed({"dpcxx", "-shared", "-fPIC", "math/lib/dot.cpp", "-o", "math/lib/libonemath.so"});
  const Environment both = {{"HOME", path("home")}, {"ONEMATH_ROOT", path("math")}};
  succeed(build, both);
  CHECK(run({"./a.out"}).status == 42);
  succeed({"dpcxx", "-fsycl", CpuOnly, "a.cpp", "-lonemkl", "-o", "named"}, both);
  CHECK(run({"./named"}).status == 42);

  write("CMakeLists.txt", R"(
cmake_minimum_required(VERSION 3.25)
project(example CXX)
find_package(MKL REQUIRED)
add_executable(app a.cpp)
target_link_libraries(app PRIVATE MKL::MKL_SYCL::BLAS)
)");
  succeed({"cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_CXX_COMPILER=" + buildPath("bin/dpcxx"),
           "-DCMAKE_PREFIX_PATH=" + buildPath("lib/dpcxx/compat")},
          both);
  succeed({"cmake", "--build", "build"}, both);
  CHECK(run({"build/app"}).status == 42);
}
