// Intel's GPUs as far as they go without one: what ocloc makes, and what a mock driver is given.
#include "tests/support/workspace.hpp"

#include <regex>

using namespace dpcxx::test;

namespace {

constexpr const char *Source = R"(
#include <sycl/sycl.hpp>
using namespace sycl;
namespace experimental = ext::oneapi::experimental;
constexpr specialization_id<int> Factor{3};
#ifdef __SYCL_TARGET_INTEL_GPU_PVC__
constexpr int SawMacro = 1;
#else
constexpr int SawMacro = 0;
#endif
int main(int argc, char **) {
  queue q;
  int *data = malloc_shared<int>(64, q);
  std::fill_n(data, 64, 1);
  std::printf("is pvc: %d\n", q.get_device().ext_oneapi_architecture_is(experimental::architecture::intel_gpu_pvc));
  q.submit([&](handler &h) {
    if (argc > 1)
      h.set_specialization_constant<Factor>(5);
    local_accessor<int> tile(64, h);
    h.parallel_for<class Tiled>(nd_range<1>(64, 64), [=](nd_item<1> item, kernel_handler constants) {
      int &first = *ext::oneapi::group_local_memory_for_overwrite<int>(item.get_group());
      const size_t i = item.get_local_id(0);
      tile[i] = data[i] * constants.get_specialization_constant<Factor>();
      if (i == 0) {
        first = 1000 * SawMacro * data[1];
        experimental::if_architecture_is<experimental::architecture::intel_gpu_pvc>([&] { first += 10000; });
      }
      group_barrier(item.get_group());
      atomic_ref<int, memory_order::relaxed, memory_scope::device>(data[0]) += tile[63 - i] + (i == 9 ? first : 0);
    });
  }).wait();
  std::printf("sum %d\n", data[0] - 1);
  if (argc > 2) {
    q.single_task<class Double>([=] { *data = *reinterpret_cast<double *>(data) * 1.5; });
    q.parallel_for<class Narrow>(nd_range<1>(8, 8), [=](nd_item<1> item) [[sycl::reqd_sub_group_size(8)]] {
      *data = reduce_over_group(item.get_sub_group(), *data, plus<>());
    });
  }
})";

const Arguments Link = {"dpcxx", "-fsycl", "main.o"};

/// Holds `main.o` for spir64_gen, `listed` with its binaries for three devices, and `named`.
const Workspace &workspace() {
  static const Workspace built;
  if (!built.exists("main.cpp")) {
    built.write("main.cpp", Source);
    built.write("vendors/mock.icd", buildPath("tests/mocks/libmock-opencl.so") + "\n");
    built.succeed({"dpcxx", "-fsycl", "-O2", "-fsycl-targets=spir64_gen", "-c", "main.cpp"});
    CHECK(built
              .succeed(Link + Arguments{"-fsycl-targets=spir64_gen", "-Xsycl-target-backend",
                                        "-device skl,acm-g10,pvc --format zebin", "-o", "listed",
                                        "-ftarget-register-alloc-mode=pvc:large"})
              .err == "");
    built.succeed({"dpcxx", "-fsycl", "-fsycl-targets=intel_gpu_pvc,intel_gpu_tgl", "main.cpp",
                   "-o", "named"});
  }
  return built;
}

/// Unpacks into `folder` the image of a program that has this kernel, and returns its members.
std::string unpack(const std::string &program, const std::string &kernel,
                   const std::string &folder) {
  workspace().succeed({"dpcxx", "inspect", program, "--extract=" + folder});
  for (const auto &entry : std::filesystem::directory_iterator(workspace().path(folder)))
    if (contains(workspace().read(entry.path()), kernel + "_")) {
      workspace().succeed({"ar", "x", "--output=" + folder, entry.path()});
      return workspace().succeed({"ar", "t", entry.path()}).out;
    }
  return "";
}

/// Without the quotes.
std::string shownBy(const Arguments &command, const Environment &environment = {}) {
  const Result result = workspace().succeed(command, environment);
  std::string text = result.out + result.err;
  std::erase(text, '"');
  return text;
}

std::string onMock(const Arguments &command, unsigned major, unsigned minor,
                   Environment settings = {}) {
  if (major != 0)
    settings["MOCK_OPENCL_INTEL"] = std::to_string(major << 22 | minor << 14);
  settings.insert({{"OCL_ICD_VENDORS", workspace().path("vendors")},
                   {"MOCK_OPENCL_MODULES", workspace().path()},
                   {"DPCXX_CACHE", "off"}});
  return workspace().succeed(command, settings).out;
}

} // namespace

TEST_CASE("ocloc reads the arguments, local memory, barriers and atomics that we mean") {
  CHECK(unpack("listed", "Tiled", "tiled") == "image.spv\nskl\nacm-g10\npvc\n");
  for (const char *device : {"skl", "acm-g10", "pvc"})
    CHECK_CONTAINS(
        workspace().succeed({"ocloc", "validate", "-file", std::string("tiled/") + device}).out,
        "Binary is VALID");

  // Debian's ocloc looks for its disassembler under a name that only a development package has.
  workspace().write("dump/.keep", "");
  std::filesystem::create_symlink("/usr/lib/x86_64-linux-gnu/libiga64.so.1",
                                  workspace().path("libiga64.so"));
  workspace().succeed({"ocloc", "disasm", "-file", "tiled/pvc", "-device", "pvc", "-dump", "dump"},
                      {{"LD_LIBRARY_PATH", workspace().path()}});
  const std::string description =
      std::regex_replace(workspace().read("dump/.ze_info"), std::regex(R"(\s+)"), " ");
  // The accessors follow the variable, and need 128 bytes' alignment.
  for (const char *part : {"barrier_count: 1", "grf_count: 256", "slm_size: 128 ",
                           "size: 80 arg_index: 1", "arg_index: 2 addrmode: slm"})
    CHECK_CONTAINS(description, part);
  CHECK(std::regex_search(description,
                          std::regex(R"(arg_byvalue offset: \d+ size: 48 arg_index: 0)")));
  const std::string code = workspace().succeed({"sh", "-c", "cat dump/.text.Tiled*"}).out;
  size_t position = 0;
  for (const char *next : {"store.slm", "fence.slm", "sync.bar", "load.slm", "atomic"})
    CHECK_MESSAGE((position = code.find(next, position)) != std::string::npos, next, code);
}

TEST_CASE("a device gets no binary of a kernel that needs what it lacks") {
  CHECK(unpack("listed", "Double", "double") == "image.spv\nskl\npvc\n");
  CHECK(unpack("listed", "Narrow", "narrow") == "image.spv\nskl\nacm-g10\n");
}

TEST_CASE("the driver gets the binary that fits, and otherwise the SPIR-V") {
  unpack("listed", "Tiled", "given");
  const auto gotMember = [](const std::string &name) {
    return workspace().read("1") == workspace().read("given/" + name);
  };
  CHECK_CONTAINS(onMock({"./listed"}, 12, 60), "is pvc: 1\nmock: program from a binary");
  CHECK(gotMember("pvc"));
  CHECK_LACKS(onMock({"./listed"}, 12, 55), "register-file");
  CHECK(gotMember("acm-g10"));
  onMock({"./listed"}, 20, 1);
  CHECK(gotMember("image.spv"));
  onMock({"./listed"}, 0, 0);
  CHECK(gotMember("image.spv"));

  const std::string compiled = "from SPIR-V\nmock: options '-ze-opt-large-register-file'";
  CHECK_CONTAINS(onMock({"./listed"}, 12, 60, {{"MOCK_OPENCL", "refuse-binary"}}),
                 "from a binary\nmock: program " + compiled);
  const std::string specialized = onMock({"./listed", "five"}, 12, 60);
  CHECK_CONTAINS(specialized, compiled);
  CHECK_LACKS(specialized, "binary");
  // A GPU that we cannot name is offered each.
  CHECK(occurrences(onMock({"./listed"}, 99, 0, {{"MOCK_OPENCL", "refuse-binary"}}), "binary") ==
        3);

  for (const auto &[major, minor] : {std::pair(12, 60), {12, 0}})
    CHECK_CONTAINS(onMock({"./named"}, major, minor), "from a binary");
}

TEST_CASE("the SPIR-V runs on another device, and only a named GPU's sees its architecture") {
  requireOpenClTools();
  CHECK(workspace().succeed({"./listed"}).out == "is pvc: 0\nsum 192\n");
  CHECK(workspace().succeed({"./listed", "five"}).out == "is pvc: 0\nsum 320\n");
  CHECK(workspace().succeed({"./named"}).out == "is pvc: 0\nsum 11192\n");
}

TEST_CASE("ocloc is a node for each device, with that device's options") {
  const Arguments build = {"dpcxx",
                           "-fsycl",
                           "-fsycl-targets=intel_gpu_pvc,intel_gpu_dg2_g10",
                           "-Xsycl-target-backend=intel_gpu_acm_g10",
                           "-options -cl-mad-enable",
                           "main.cpp"};
  CHECK(occurrences(shownBy(build + Arguments{"--print-phases"}), ": ocloc") == 2);
  const std::string commands = shownBy(build + Arguments{"-###"});
  for (const char *part :
       {"-device pvc -options -ze-intel-enable-auto-large-GRF-mode\n",
        "-device acm_g10 -options -cl-mad-enable\n", "-D__SYCL_TARGET_INTEL_GPU_ACM_G10__"})
    CHECK_CONTAINS(commands, part);
}

TEST_CASE("ocloc's results are cached, and its failures explained") {
  const auto linkFor = [](const std::string &device) {
    return Link + Arguments{"-fsycl-targets=spir64_gen", "-Xs", "-device " + device,
                            "-ftarget-compile-fast"};
  };
  const Environment ownCache = {{"DPCXX_CACHE_DIR", workspace().path("cache")}};
  for (const size_t runs : {3, 0})
    CHECK(occurrences(shownBy(linkFor("skl") + Arguments{"-v"}, ownCache), "--step ocloc") == runs);
  CHECK_CONTAINS(workspace().fail(linkFor("nothing")).err, "device nothing");
  CHECK_CONTAINS(workspace().fail(linkFor("pvc"), {{"PATH", "/nowhere"}}).err, "intel-opencl-icd");
}
