// What crosses between a program and the runtime library does not depend on the program's macros.
#include "tests/support/workspace.hpp"

#include <regex>
#include <set>
#include <sstream>

using namespace dpcxx::test;

namespace {

/// The standard types that have one layout, whatever is defined.
void checkStandardNames(const std::string &text) {
  static const std::set<std::string> Fixed = {"error_category", "error_code", "initializer_list",
                                              "ostream",        "shared_ptr", "size_t",
                                              "uint64_t"};
  static const std::regex Name("std::(?:_V2::)?(\\w+)");
  for (std::sregex_iterator each(text.begin(), text.end(), Name), end; each != end; ++each)
    CHECK_MESSAGE(Fixed.contains((*each)[1]), text);
}

constexpr const char *Part = R"(
namespace sycl { class queue; }
#include <sycl/sycl.hpp>

// Compiled twice, so that the linker is offered each inline function in both layouts.
extern "C" void PART(sycl::queue &given) {
  const sycl::device device = given.get_device();
  const std::vector<sycl::device> devices = sycl::platform::get_platforms().at(0).get_devices();
  std::string seen = device.get_info<sycl::info::device::vendor>().empty() ? "" : "vendor";
  if (sycl::device::get_devices() == devices && !device.has_extension("none"))
    seen += " devices";
  if (device.get_info<sycl::info::device::extensions>().empty() &&
      device.get_info<sycl::info::device::sub_group_sizes>().at(1) == 2 &&
      sycl::device(sycl::aspect_selector(std::vector{sycl::aspect::cpu})) == device)
    seen += " lists";

  const sycl::context context(devices, [&](sycl::exception_list errors) {
    try {
      std::rethrow_exception(*errors.begin());
    } catch (const sycl::exception &error) {
      seen += " (" + error.code().message() + ") " + error.what();
    }
  });
  sycl::queue queue(context, context.get_devices().at(0));
  const std::vector<sycl::event> events = {queue.submit([](sycl::handler &group) {
    group.host_task([] { throw sycl::exception(sycl::errc::event, std::string("more than 15 letters")); });
  })};
  queue.ext_oneapi_submit_barrier(events).get_wait_list();
  sycl::event::wait_and_throw(events);

  const auto bundle = sycl::get_kernel_bundle<sycl::bundle_state::input>(context, devices, sycl::get_kernel_ids());
  const auto linked = sycl::link(std::vector{sycl::compile(sycl::join(std::vector{bundle}))});
  std::cout << seen << ' ' << linked.get_kernel_ids().size() << linked.get_devices().size() << '\n';
}
)";

constexpr const char *Main = R"(
#include <sycl/sycl.hpp>
extern "C" void plain(sycl::queue &), changed(sycl::queue &);
int main() {
  sycl::queue queue;
  queue.single_task([] {}).wait();
  plain(queue);
  changed(queue);
}
)";

} // namespace

TEST_CASE("the library exports only tagged functions, and none takes a type whose layout varies") {
  const Workspace workspace;
  std::istringstream symbols(
      workspace.succeed({"nm", "-DCj", "--defined-only", buildPath("lib/libdpcxx-rt.so")}).out);
  const std::regex expected(
      R"((virtual thunk to )?sycl::.*\[abi:v2\].*|(typeinfo|vtable|VTT)( name)? for sycl::[\w:]+|__dpcxx_\w+_v2)");
  int count = 0;
  for (std::string symbol; std::getline(symbols, symbol); ++count) {
    CHECK_MESSAGE(std::regex_match(symbol, expected), symbol);
    checkStandardNames(symbol);
  }
  CHECK(count > 200);
}

// A symbol does not show what its function returns.
TEST_CASE("no function of the library is declared with a type whose layout varies") {
  const Workspace workspace;
  int count = 0;
  for (const auto &entry :
       std::filesystem::recursive_directory_iterator(sourcePath("runtime/include"))) {
    const std::string text = entry.is_regular_file() ? workspace.read(entry.path()) : "";
    if (contains(text, "#define DPCXX_API"))
      continue;
    for (size_t at = text.find("DPCXX_API"); at != std::string::npos;
         at = text.find("DPCXX_API", at + 1), ++count) {
      const std::string declaration = text.substr(at, text.find(';', at) - at);
      checkStandardNames(declaration);
      CHECK_LACKS(declaration, "async_handler");
    }
  }
  CHECK(count > 100);
}

TEST_CASE("objects with different layouts of strings and containers share a program") {
  const Workspace workspace;
  workspace.write("part.cpp", Part);
  workspace.write("main.cpp", Main);
  workspace.succeed({"g++", "-std=c++17", "-I" + sourcePath("runtime/include"), "-DPART=plain",
                     "-c", "part.cpp", "-o", "plain.o"});
  const Arguments build = {"dpcxx", "-fsycl",           "-fsycl-targets=native_cpu",
                           "-O0",   "-D_GLIBCXX_DEBUG", "-D_GLIBCXX_USE_CXX11_ABI=0"};
  workspace.succeed(build + Arguments{"-DPART=changed", "-c", "part.cpp", "main.cpp"});
  const std::string line = "vendor devices lists (event error) more than 15 letters 11\n";
  for (const Arguments &order : {Arguments{"plain.o", "part.o"}, {"part.o", "plain.o"}}) {
    workspace.succeed(build + order + Arguments{"main.o", "-o", "program"});
    CHECK(workspace.succeed({"./program"}, OnCpu).out == line + line);
  }
}

TEST_CASE("an object that was built with the headers of 0.1 does not link") {
  const Workspace workspace;
  workspace.write(
      "old.cpp",
      "namespace sycl { struct queue { void wait(); }; }\nint main() { sycl::queue().wait(); }\n");
  CHECK_CONTAINS(workspace.fail({"g++", "old.cpp", buildPath("lib/libdpcxx-rt.so")}).err,
                 "sycl::queue::wait()");
}
