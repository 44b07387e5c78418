// usage: watch FILE [FLAGS...]
// Shows a SYCL file's diagnostics and its kernels' PTX whenever it changes, until it is removed.
#include <dpcxx/driver.hpp>

#include <filesystem>
#include <iostream>
#include <thread>

using namespace dpcxx::driver;

static void show(const Plan &plan) {
  RunOptions options;
  options.inMemory = true;
  for (const Node &node : plan.nodes())
    if (node.resultType == ".ptx")
      options.node = node.id;
  const RunResult result = plan.run(options);
  for (const Diagnostic &diagnostic : result.diagnostics)
    std::cout << diagnostic.text;
  if (options.node)
    for (const Output &image : result.outputs)
      std::cout << image.bytes;
  std::cout << (result.status == RunResult::Status::Succeeded ? "== built" : "== failed")
            << std::endl;
}

int main(int argc, char **argv) {
  if (argc < 2)
    return 2;
  std::vector<std::string> arguments = {"-fsycl", "-fsycl-targets=nvptx64-nvidia-cuda", "-c"};
  arguments.insert(arguments.end(), argv + 1, argv + argc);
  std::filesystem::file_time_type shown;
  for (std::error_code gone;; std::this_thread::sleep_for(std::chrono::milliseconds(100))) {
    const auto changed = std::filesystem::last_write_time(argv[1], gone);
    if (gone)
      return 0;
    if (changed != shown)
      show(Plan::create(arguments).images());
    shown = changed;
  }
}
