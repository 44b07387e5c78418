// A private folder in which a test writes files and runs programs, as a user would.
#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace dpcxx::test {

using Arguments = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

inline Arguments operator+(Arguments first, const Arguments &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

struct Result {
  /// The exit status, or 128 plus the signal.
  int status = 0;
  std::string out, err;
};

class Workspace {
public:
  Workspace();
  ~Workspace();
  Workspace(const Workspace &) = delete;
  Workspace &operator=(const Workspace &) = delete;

  std::string path(const std::string &name = "") const;
  /// Creates the folders on the way.
  void write(const std::string &name, const std::string &contents) const;
  /// Writes a shell script that can be run, to stand in for a tool.
  void install(const std::string &name, const std::string &script) const;
  std::string read(const std::string &name) const;
  bool exists(const std::string &name) const;

  /// Runs a program in the workspace. The first argument "dpcxx" means the one under test.
  Result run(const Arguments &, const Environment & = {}) const;
  /// Like `run`, but requires status 0.
  Result succeed(const Arguments &, const Environment & = {}) const;
  /// Like `run`, but requires a status that is neither 0 nor a signal.
  Result fail(const Arguments &, const Environment & = {}) const;

private:
  std::filesystem::path root;
};

std::string buildPath(const std::string &name);
std::string sourcePath(const std::string &name);
/// A program that scripts/setup installs, such as spirv-val.
std::string toolPath(const std::string &name);
/// Skips the rest of the case if PoCL and those programs are missing. `toolPath`, a run on
/// `OnOpenCl` and a build that needs the translator do so by themselves.
void requireOpenClTools();
/// Marks a test case that needs the CUDA toolkit: `TEST_CASE("name" * needsCuda())`. Without one,
/// CTest reports those cases as skipped.
doctest::test_suite needsCuda();
/// The -fsycl-targets flag for every target that this machine can build.
std::string allTargets();
/// Makes a program, and all that it starts, find the disk under `folder` full (tests/mocks/disk).
/// File permissions then bind root as well.
Environment withFullDisk(const std::string &folder, Environment = {});

bool contains(const std::string &text, const std::string &part);
size_t occurrences(const std::string &text, const std::string &part);

inline const Environment OnCpu = {{"ONEAPI_DEVICE_SELECTOR", "native_cpu:*"}};
inline const Environment OnOpenCl = {{"ONEAPI_DEVICE_SELECTOR", "opencl:*"}};

} // namespace dpcxx::test

// The text is often what a program printed, so it is evaluated once, and outside the assertion.
#define CHECK_CONTAINS(text, part) CHECK_PRESENCE(CHECK_MESSAGE, text, part)
#define CHECK_LACKS(text, part) CHECK_PRESENCE(CHECK_FALSE_MESSAGE, text, part)
#define CHECK_PRESENCE(check, text, part)                                                          \
  do {                                                                                             \
    const std::string checkedText = std::string(text);                                             \
    check(::dpcxx::test::contains(checkedText, part), checkedText);                                \
  } while (false)
