// Builds generated kernels, runs them, and compares their memory with the host's reference.
#include "tests/generated/kernel.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <charconv>
#include <cinttypes>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <future>
#include <memory>
#include <span>
#include <sstream>
#include <vector>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace dpcxx::generated {
namespace {

namespace fs = std::filesystem;
using Command = std::vector<std::string>;

constexpr char Usage[] = R"(usage: generated-kernels [OPTION]... -- COMPILER [FLAG]...
Compares random kernels with the host, on the device that ONEAPI_DEVICE_SELECTOR chooses.
The flags need -fsycl, and -I with the root of dpcxx's sources.
  --seed=N           the first kernel's seed (default 1)
  --count=N          how many kernels (default 1)
  --jobs=N           programs to build and run at once (default 1)
  --batch=N          kernels in each program (default 100)
  --allow-refusals   passes although the device refuses kernels as not supported
  --print            prints the program, and needs no compiler
The status is 0 if all agree, and 77 if there is no device.
)";

struct Options {
  uint64_t seed = 1, count = 1, jobs = 1, batch = 100;
  bool allowRefusals = false, print = false;
  Command compiler;
};

std::string programOf(uint64_t firstSeed, std::span<const Kernel> kernels) {
  std::ostringstream text, launches;
  text << "#include \"tests/generated/harness.hpp\"\nusing namespace dpcxx::generated;\n";
  for (uint64_t seed = firstSeed; const Kernel &kernel : kernels) {
    text << '\n' << kernel.source;
    launches << '{' << seed << ", " << kernel.n << ", submit" << seed << "},\n";
    ++seed;
  }
  text << "\nint main(int argc, char **argv) {\nreturn runKernels({\n"
       << launches.str() << "}, argc, argv);\n}\n";
  return text.str();
}

std::vector<Kernel> kernelsFrom(uint64_t seed, uint64_t count) {
  std::vector<Kernel> kernels;
  while (kernels.size() < count)
    kernels.push_back(generateKernel(seed++));
  return kernels;
}

/// Empty if the device has left the memory as the reference does.
std::string differenceFromHost(uint64_t seed, const Kernel &kernel, const Memory &actual) {
  const auto expected = std::make_unique<Memory>();
  fill(*expected, seed);
  std::ranges::copy(actual.positions, expected->positions);
  try {
    kernel.interpret(*expected);
  } catch (const std::runtime_error &error) {
    return error.what();
  }
  std::ostringstream text;
  const auto compare = [&]<typename Array>(const char *name, Array Memory::*member) {
    using Words = std::array<u32, sizeof(Array) / sizeof(u32)>;
    const auto got = std::bit_cast<Words>(actual.*member);
    const auto wanted = std::bit_cast<Words>((*expected).*member);
    if (const auto [left, right] = std::ranges::mismatch(got, wanted); left != got.end())
      text << " word " << left - got.begin() << " of " << name << " is " << *left << ", not "
           << *right << ';';
  };
  compare("in", &Memory::in);
  compare("a", &Memory::a);
  compare("b", &Memory::b);
  compare("grid", &Memory::grid);
  compare("p", &Memory::p);
  compare("q", &Memory::q);
  compare("shared", &Memory::shared);
  compare("out", &Memory::out);
  compare("counters", &Memory::counters);
  compare("tickets", &Memory::tickets);
  return text.str().empty() ? "" : "differs:" + text.str();
}

struct Tally {
  std::atomic<uint64_t> agreeing = 0, refused = 0, failed = 0;
};

/// Builds and runs one program at a time, in a folder of its own.
class Job {
public:
  Job(const Options &options, Tally &tally) : options(options), tally(tally) {
    std::string pattern = fs::temp_directory_path() / "generated-kernels-XXXXXX";
    if (!mkdtemp(pattern.data()))
      throw std::system_error(errno, std::generic_category(), pattern);
    folder = pattern;
  }
  ~Job() { fs::remove_all(folder); }

  /// Prints the device's name, or why there is none.
  int findDevice() {
    const int status = build(0, {}) ? run({folder / "kernels"}) : EXIT_FAILURE;
    std::printf("%s", status == NoDevice ? "skipped: no device\n" : output().c_str());
    return status;
  }

  void check(uint64_t seed, std::span<const Kernel> kernels) {
    if (build(seed, kernels))
      return runAll(seed, kernels);
    if (kernels.size() == 1)
      return report(tally.failed, seed, "does not build\n" + output());
    const size_t half = kernels.size() / 2;
    const std::string messages = output();
    const uint64_t failures = ownFailures;
    check(seed, kernels.first(half));
    check(seed + half, kernels.subspan(half));
    if (ownFailures == failures)
      report(tally.failed, seed,
             "does not build with --count=" + std::to_string(kernels.size()) + "\n" + messages);
  }

private:
  /// The exit status, or 128 plus the signal.
  int run(Command command) const {
    std::vector<char *> arguments;
    for (std::string &argument : command)
      arguments.push_back(argument.data());
    arguments.push_back(nullptr);
    const fs::path log = folder / "output";
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(),
                                     O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    const int error =
        posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    if (error || waitpid(child, &status, 0) < 0)
      throw std::system_error(error ? error : errno, std::generic_category(), command.front());
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }

  std::string output() const {
    std::ostringstream text;
    text << std::ifstream(folder / "output").rdbuf();
    return text.str();
  }

  bool build(uint64_t seed, std::span<const Kernel> kernels) const {
    std::ofstream(folder / "kernels.cpp") << programOf(seed, kernels);
    Command command = options.compiler;
    command.insert(command.end(), {"-w", folder / "kernels.cpp", "-o", folder / "kernels"});
    return run(command) == 0;
  }

  /// Starts the program again after each kernel that ends it.
  void runAll(uint64_t seed, std::span<const Kernel> kernels) {
    const auto actual = std::make_unique<Memory>();
    for (size_t next = 0; next < kernels.size();) {
      fs::remove(folder / "results");
      const int status = run({folder / "kernels", std::to_string(next), folder / "results"});
      std::ifstream results(folder / "results", std::ios::binary);
      for (; results.read(reinterpret_cast<char *>(actual.get()), sizeof(Memory)); ++next)
        if (const std::string text = differenceFromHost(seed + next, kernels[next], *actual);
            !text.empty())
          report(tally.failed, seed + next, text);
        else
          ++tally.agreeing;
      if (status == 0 && next == kernels.size())
        break;
      const uint64_t culprit = seed + std::min(next++, kernels.size() - 1);
      if (status == Refused)
        report(tally.refused, culprit, "is refused: " + output());
      else if (status == 128 + SIGALRM)
        report(tally.failed, culprit, "hangs");
      else
        report(tally.failed, culprit,
               "ends with status " + std::to_string(status) + "\n" + output());
    }
  }

  void report(std::atomic<uint64_t> &count, uint64_t seed, const std::string &text) {
    ++count;
    ++ownFailures;
    std::printf("seed %" PRIu64 " %s%s", seed, text.c_str(), text.ends_with('\n') ? "" : "\n");
    std::fflush(stdout);
  }

  const Options &options;
  Tally &tally;
  fs::path folder;
  uint64_t ownFailures = 0;
};

bool parse(Command arguments, Options &options) {
  const auto end = std::ranges::find(arguments, "--");
  if (end != arguments.end())
    options.compiler.assign(end + 1, arguments.end());
  for (const std::string &argument : std::span(arguments.begin(), end)) {
    const auto number = [&](const std::string &name, uint64_t &value) {
      const char *last = argument.data() + argument.size();
      return argument.starts_with(name) && argument != name &&
             std::from_chars(argument.data() + name.size(), last, value).ptr == last;
    };
    if (argument == "--allow-refusals")
      options.allowRefusals = true;
    else if (argument == "--print")
      options.print = true;
    else if (!number("--seed=", options.seed) && !number("--count=", options.count) &&
             !number("--jobs=", options.jobs) && !number("--batch=", options.batch))
      return false;
  }
  return options.count && options.jobs && options.batch &&
         (options.print || !options.compiler.empty());
}

int checkKernels(const Options &options) {
  Tally tally;
  if (const int status = Job(options, tally).findDevice())
    return status;
  std::atomic<uint64_t> taken = 0;
  const auto work = [&] {
    Job job(options, tally);
    for (uint64_t first = 0; (first = taken.fetch_add(options.batch)) < options.count;)
      job.check(options.seed + first,
                kernelsFrom(options.seed + first, std::min(options.batch, options.count - first)));
  };
  std::vector<std::future<void>> jobs;
  while (jobs.size() < options.jobs)
    jobs.push_back(std::async(std::launch::async, work));
  for (std::future<void> &job : jobs)
    job.get();
  std::printf("seeds %" PRIu64 " to %" PRIu64 ": %" PRIu64 " agree, %" PRIu64 " refused, %" PRIu64
              " failed\n",
              options.seed, options.seed + options.count - 1, tally.agreeing.load(),
              tally.refused.load(), tally.failed.load());
  return tally.failed != 0 || tally.agreeing == 0 || (tally.refused != 0 && !options.allowRefusals);
}

} // namespace
} // namespace dpcxx::generated

int main(int argc, char **argv) try {
  using namespace dpcxx::generated;
  Options options;
  if (!parse({argv + 1, argv + argc}, options)) {
    std::fputs(Usage, stderr);
    return 2;
  }
  if (!options.print)
    return checkKernels(options);
  return std::fputs(programOf(options.seed, kernelsFrom(options.seed, options.count)).c_str(),
                    stdout) < 0;
} catch (const std::exception &error) {
  std::fprintf(stderr, "generated-kernels: %s\n", error.what());
  return EXIT_FAILURE;
}
