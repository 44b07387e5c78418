// usage: library_client SOURCE
// Prints the library's median seconds to plan a file and to check an edited buffer, then the
// resident megabytes after 100 and after 1,000 builds.
#include <dpcxx/driver.hpp>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <iostream>

using namespace dpcxx::driver;

static double medianSeconds(int runs, const std::function<void(int)> &work) {
  std::vector<double> seconds;
  for (int run = 0; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work(run);
    seconds.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(seconds.begin(), seconds.end());
  return seconds[seconds.size() / 2];
}

static double residentMegabytes() {
  double total = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * 4096 / 1e6;
}

static void check(std::vector<std::string> arguments, const std::string &path,
                  const std::string &text) {
  arguments.insert(arguments.end(), {"-fsyntax-only", path});
  if (Plan::create(arguments, {{{path, text}}, ""}).run().status != RunResult::Status::Succeeded)
    std::exit(1);
}

int main(int argc, char **argv) {
  if (argc != 2)
    return 2;
  const std::string path = argv[1];
  std::string text;
  std::getline(std::ifstream(path), text, '\0');
  const auto edit = [](int number) { return "int edit" + std::to_string(number) + ";\n"; };

  std::cout << medianSeconds(101, [&](int) { Plan::create({"-fsycl", "-O2", "-c", path}); }) << ' '
            << medianSeconds(11, [&](int run) {
                 check({"-fsycl", "-fsycl-targets=spir64"}, path, text + edit(run));
               });
  for (int build = 1; build <= 1000; ++build) {
    check({}, path, edit(build));
    if (build == 100 || build == 1000)
      std::cout << ' ' << residentMegabytes();
  }
  std::cout << '\n';
}
