// Separate compilation: archives, foreign linkers, plug-ins and the tools that read objects.
#include "tests/support/workspace.hpp"

#include <filesystem>

using namespace dpcxx::test;

namespace {

const std::string KernelSource = R"(#include <sycl/sycl.hpp>
SYCL_EXTERNAL int doubled(int);
class KERNEL;
extern "C" int FUNCTION() {
  sycl::queue queue;
  int *result = sycl::malloc_shared<int>(1, queue);
  queue.single_task<KERNEL>([=] { *result = VALUE; }).wait();
  const int value = *result;
  sycl::free(result, queue);
  return value;
})";

const std::string MainSource = R"(#include <cstdio>
#include <exception>
extern "C" int compute();
int main() try {
  std::printf("%d", compute());
} catch (const std::exception &error) {
  std::fputs(error.what(), stderr);
  return 1;
})";

const Arguments Sycl = {"dpcxx", "-fsycl"};
const Arguments Compile = Sycl + Arguments{"-fsycl-targets=native_cpu", "-fPIC", "-c"};

/// Compiling is the cost of these tests, so they share their objects.
class Project : public Workspace {
public:
  Project() {
    write("kernel.cpp", KernelSource);
    write("main.cpp", MainSource);
    write("doubled.cpp", "#ifndef SYCL_EXTERNAL\n#define SYCL_EXTERNAL\n#endif\n"
                         "SYCL_EXTERNAL int doubled(int x) { return 2 * x; }");
    succeed({"dpcxx", "-c", "main.cpp"});
    succeed(Compile + Arguments{"doubled.cpp"});
    // Two members of one name, of which the linker takes one.
    std::filesystem::create_directory(path("other"));
    compileKernel("used.o", "compute", "used_kernel", "doubled(21)");
    compileKernel("other/used.o", "unused", "idle_kernel", "1");
    succeed({"ar", "qcs", "libkernels.a", "other/used.o", "doubled.o", "used.o"});
  }

  void compileKernel(const std::string &object, const std::string &function,
                     const std::string &kernel, const std::string &value,
                     const Arguments &flags = {}) const {
    succeed(Compile + flags +
            Arguments{"-DFUNCTION=" + function, "-DKERNEL=" + kernel, "-DVALUE=" + value,
                      "kernel.cpp", "-o", object});
  }

  /// Links main.o with the inputs, and returns what the program prints.
  std::string linkAndRun(const Arguments &inputs) const {
    succeed(Sycl + Arguments{"main.o", "-o", "app"} + inputs);
    return succeed({"./app"}).out;
  }

  std::string listing(const std::string &file, const Arguments &flags = {}) const {
    return succeed(Arguments{"dpcxx", "inspect", file} + flags).out;
  }
};

const Project &project() {
  static const Project shared;
  return shared;
}

Arguments withPlainGcc(const Arguments &arguments) {
  return Arguments{"g++", "-Wl,--gc-sections"} + arguments +
         Arguments{"-L" + buildPath("lib"), "-ldpcxx-rt", "-Wl,-rpath," + buildPath("lib")};
}

} // namespace

TEST_CASE("device code follows the linker's choice of members, however the archive is named") {
  const Project &p = project();
  p.succeed({"ar", "qcsT", "libthin.a", "other/used.o", "doubled.o", "used.o"});
  for (const Arguments &inputs : std::vector<Arguments>{
           {"libkernels.a"},
           {"-L.", "-lkernels"},
           {"-L.", "-l:libkernels.a"},
           {"-Wl,libkernels.a"},
           {"-Wl,-L,.,-lkernels", "-s", "-Wl,--gc-sections"},
           {"-Wl,--start-group", "libkernels.a", "-Wl,--end-group", "-fuse-ld=bfd"},
           {"libthin.a"}}) {
    CAPTURE(inputs.front());
    CHECK(p.linkAndRun(inputs) == "42");
    const std::string listing = p.listing("app");
    CHECK_CONTAINS(listing, "used_kernel");
    CHECK_LACKS(listing, "idle_kernel");
  }
  CHECK(p.linkAndRun({"-Wl,--whole-archive", "libkernels.a", "-Wl,--no-whole-archive"}) == "42");
  CHECK_CONTAINS(p.listing("app"), "idle_kernel");
}

TEST_CASE("a member that only kernels need brings its device globals") {
  const Project &p = project();
  p.write("stateful.cpp", R"(#include <sycl/sycl.hpp>
static sycl::ext::oneapi::experimental::device_global<int> factor(3), calls;
SYCL_EXTERNAL int doubled(int x) { return factor * x + ++calls.get(); })");
  p.succeed(Compile + Arguments{"stateful.cpp"});
  p.succeed({"ar", "qcs", "libstateful.a", "stateful.o"});
  CHECK(p.linkAndRun({"used.o", "libstateful.a"}) == "64");
}

TEST_CASE("binutils handle fat objects, whose packages stay out of programs") {
  const Project &p = project();
  CHECK_CONTAINS(p.succeed({"nm", "libkernels.a"}).out, " T compute");
  CHECK_CONTAINS(p.listing("libkernels.a"), "doubled.cpp  (doubled.o)");
  p.succeed({"ld", "-r", "used.o", "doubled.o", "-o", "joined.o"});
  CHECK(p.linkAndRun({"joined.o"}) == "42");
  CHECK_LACKS(p.succeed({"readelf", "-SW", "app"}).out, ".llvm.offloading");
}

TEST_CASE("link-time optimisation keeps the images and drops the packages") {
  const Project &p = project();
  p.compileKernel("lto.o", "compute", "lto_kernel", "doubled(4)", {"-flto"});
  p.succeed(Compile + Arguments{"-flto=thin", "doubled.cpp", "-o", "thin.o"});
  p.succeed({"ar", "qcS", "liblto.a", "other/used.o", "lto.o", "thin.o"});
  CHECK(p.linkAndRun({"-flto", "-fuse-ld=lld", "liblto.a"}) == "8");
  CHECK_LACKS(p.listing("app"), "idle_kernel");
  CHECK_LACKS(p.succeed({"readelf", "-SW", "app"}).out, ".llvm.offloading");
}

TEST_CASE("objects without device code cost no device work") {
  const Project &p = project();
  p.write("plain.cpp", "static int unused;");
  p.succeed(Compile + Arguments{"plain.cpp"});
  CHECK(p.listing("plain.o") == "no device code\n");
  const Arguments few = Sycl + Arguments{"-###", "main.o", "used.o", "doubled.o"};
  Arguments plain;
  for (int index = 0; index < 200; ++index) {
    plain.push_back("plain" + std::to_string(index) + ".o");
    p.write(plain.back(), p.read("plain.o"));
  }
  const size_t steps = occurrences(p.succeed(few).err, "--step");
  CHECK(steps > 0);
  CHECK(occurrences(p.succeed(few + plain).err, "--step") == steps);
  CHECK_LACKS(p.succeed(Sycl + Arguments{"-###"} + plain).err, "--step");
  CHECK(p.linkAndRun(plain + Arguments{"used.o", "doubled.o"}) == "42");
}

TEST_CASE("600 long-named members link through nested response files") {
  const Project &p = project();
  Arguments members;
  for (int index = 0; index < 600; ++index) {
    members.push_back(std::string(200, 'm') + " " + std::to_string(index) + ".o");
    p.write(members.back(), p.read("doubled.o"));
  }
  p.succeed(Arguments{"ar", "qcs", "lib many.a", "used.o"} + members);
  p.write("inner list.rsp", "\"lib many.a\"\n");
  p.write("outer.rsp", "\"@inner list.rsp\"\n");
  CHECK(p.linkAndRun({"@outer.rsp"}) == "42");
  CHECK(p.linkAndRun({"-Wl,@outer.rsp"}) == "42");

  std::string list = "used.o -Wl,--allow-multiple-definition";
  for (const std::string &member : members)
    list += " \"" + member + "\"";
  p.write("objects.rsp", list);
  CHECK(p.linkAndRun({"@objects.rsp"}) == "42");
}

TEST_CASE("-fsycl-link gives an object that g++ draws out of an archive") {
  const Project &p = project();
  p.succeed(Sycl + Arguments{"-fsycl-link", "used.o", "doubled.o", "-o", "images.o"});
  p.succeed({"ar", "qcs", "liblinked.a", "images.o", "used.o", "doubled.o"});
  for (const std::string linker : {"-fuse-ld=bfd", "-fuse-ld=lld"}) {
    p.succeed(withPlainGcc({linker, "main.o", "liblinked.a", "-o", "app"}));
    CHECK(p.succeed({"./app"}).out == "42");
  }
  p.succeed(withPlainGcc({"-shared", "used.o", "liblinked.a", "-o", "liblinked.so"}));
  p.succeed({"g++", "main.o", p.path("liblinked.so"), "-o", "app"});
  CHECK(p.succeed({"./app"}).out == "42");

  for (const Arguments &inputs : {Arguments{"liblinked.a"}, {"used.o", "doubled.o", "images.o"}}) {
    CHECK(p.linkAndRun(inputs) == "42");
    CHECK(occurrences(p.listing("app"), "used_kernel") == 1);
  }
}

TEST_CASE("-fno-sycl-rdc gives objects that g++ links, and that still refuse to share a name") {
  const Project &p = project();
  p.compileKernel("whole.o", "compute", "whole_kernel", "5", {"-fno-sycl-rdc"});
  p.succeed({"ar", "qcs", "libwhole.a", "whole.o"});
  p.succeed(withPlainGcc({"main.o", "libwhole.a", "-o", "app"}));
  CHECK(p.succeed({"./app"}).out == "5");
  CHECK(p.linkAndRun({"whole.o", "other/used.o"}) == "5");
  CHECK(occurrences(p.listing("app"), "whole_kernel") == 1);

  p.compileKernel("clash.o", "clash", "whole_kernel", "6");
  CHECK_CONTAINS(p.fail(Sycl + Arguments{"main.o", "whole.o", "clash.o"}).err, "only_kernel_named");
}

TEST_CASE("a program whose device code was never linked says so") {
  const Project &p = project();
  p.succeed(withPlainGcc({"main.o", "used.o", "doubled.o", "-o", "app"}));
  CHECK_CONTAINS(p.fail({"./app"}).err, "never linked");
}

TEST_CASE("a missing SYCL_EXTERNAL function fails the link with its call path") {
  const std::string errors = project().fail(Sycl + Arguments{"main.o", "used.o"}).err;
  CHECK_CONTAINS(errors, "kernel.cpp:7:");
  CHECK_CONTAINS(errors, "undefined function 'doubled(int)'");
  CHECK_CONTAINS(errors, "in the kernel 'used_kernel'");
}

TEST_CASE("plug-ins with equal kernel names are opened and closed repeatedly") {
  const Project &p = project();
  p.compileKernel("twin.o", "compute", "used_kernel", "7");
  p.succeed(Sycl + Arguments{"-shared", "used.o", "doubled.o", "-o", "a.so"});
  p.succeed(Sycl + Arguments{"-shared", "twin.o", "-o", "b.so"});
  p.write("host.cpp", R"(#include <dlfcn.h>
static int call(const char *path) {
  void *plugin = dlopen(path, RTLD_NOW);
  const int value = reinterpret_cast<int (*)()>(dlsym(plugin, "compute"))();
  dlclose(plugin);
  return dlopen(path, RTLD_NOW | RTLD_NOLOAD) ? -1 : value;
}
int main() {
  for (int round = 0; round < 100; ++round)
    if (call("./a.so") != 42 || call("./b.so") != 7 || call("./a.so") != 42)
      return 1;
})");
  p.succeed({"g++", "-fsanitize=address", "host.cpp", "-o", "without-sycl"});
  p.succeed({"./without-sycl"}, OnCpu);
  p.succeed(withPlainGcc({"host.cpp", "-Wl,--no-as-needed", "-o", "with-sycl"}));
  p.succeed({"./with-sycl"}, OnCpu);
  CHECK(p.linkAndRun({p.path("b.so")}) == "7");
}

TEST_CASE("the link reads its targets from the objects, in any order" * needsCuda()) {
  const Project &p = project();
  p.succeed(Sycl + Arguments{"-fsycl-targets=spir64,nvidia_gpu_sm_80", "-DFUNCTION=compute",
                             "-DKERNEL=gpu_kernel", "-DVALUE=3", "-c", "kernel.cpp", "-ogpu.o"});
  p.succeed({"ar", "qcs", "libgpu.a", "gpu.o"});
  const Arguments link = Sycl + Arguments{"main.o", "libgpu.a", "-o", "app"};
  for (const Arguments &targets : {Arguments{"-fsycl-targets=spir64,nvidia_gpu_sm_80"},
                                   {"-fsycl-targets=nvidia_gpu_sm_80,spir64"},
                                   {}}) {
    p.succeed(link + targets);
    const std::string listing = p.listing("app", {"--extract=images"});
    CHECK_CONTAINS(listing, "nvptx64-sm_80");
    CHECK(occurrences(listing, "gpu_kernel") == 2);
  }
  CHECK_CONTAINS(p.succeed({toolPath("cuobjdump"), "-lelf", "app"}).out, "sm_80.cubin");
  for (const auto &file : std::filesystem::directory_iterator(p.path("images")))
    p.succeed(file.path().extension() == ".spv"
                  ? Arguments{toolPath("spirv-val"), file.path()}
                  : Arguments{toolPath("cuobjdump"), "-lelf", file.path()});

  const std::string errors = p.fail(link + Arguments{"-fsycl-targets=nvidia_gpu_sm_90"}).err;
  CHECK_CONTAINS(errors, "libgpu.a");
  CHECK_CONTAINS(errors, "sm_80");
}

TEST_CASE("a compressed program runs, and a kernel that needs fp64 has an image of its own") {
  const Project &p = project();
  p.write("precision.cpp", R"(#include <sycl/sycl.hpp>
template <typename T> class square;
template <typename T> void run(sycl::queue &queue) {
  T *x = sycl::malloc_shared<T>(1, queue);
  *x = 3;
  queue.single_task<square<T>>([=] { *x *= *x; }).wait();
  std::cout << *x << ' ';
}
int main() try {
  sycl::queue queue;
  run<float>(queue);
  run<double>(queue);
} catch (const sycl::exception &error) {
  std::cout << (error.code() == sycl::errc::kernel_not_supported ? "refused: " : "") << error.what();
})");
  p.succeed(Sycl + Arguments{"-fsycl-targets=spir64", "--offload-compress", "-c", "precision.cpp"});
  const auto imagesWith = [&](const std::string &split) {
    p.succeed(Sycl + Arguments{"precision.o", "--offload-compress", "-o", "precision",
                               "-fsycl-device-code-split=" + split});
    return occurrences(p.listing("precision", {"--json"}), "\"compressed\": true");
  };
  CHECK(imagesWith("off") == 1);
  CHECK(imagesWith("auto") == 2);
  CHECK(occurrences(p.listing("precision"), "needs fp64") == 1);
  CHECK(p.succeed({"./precision"}, OnOpenCl).out == "9 9 ");
}
