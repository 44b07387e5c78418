#include "tests/support/workspace.hpp"

#include "tests/support/skip.hpp"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace dpcxx::test {

namespace fs = std::filesystem;

static std::string requiredVariable(const char *name) {
  const char *value = std::getenv(name);
  REQUIRE_MESSAGE(value, "run the tests through ctest, which sets ", std::string(name));
  return value;
}

static std::string contentsOf(const std::string &path) {
  std::ifstream stream(path, std::ios::binary);
  REQUIRE_MESSAGE(stream.is_open(), "cannot read ", path);
  std::ostringstream contents;
  contents << stream.rdbuf();
  return contents.str();
}

static std::string drain(int descriptor) {
  std::string contents = contentsOf("/proc/self/fd/" + std::to_string(descriptor));
  close(descriptor);
  return contents;
}

static std::string describe(const Arguments &arguments, const Result &result) {
  std::string text;
  for (const std::string &argument : arguments)
    text += argument + ' ';
  return text + "gave status " + std::to_string(result.status) + '\n' + result.out + result.err;
}

Workspace::Workspace() {
  std::string pattern = fs::temp_directory_path() / "dpcxx-test-XXXXXX";
  REQUIRE(mkdtemp(pattern.data()));
  root = pattern;
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(root, ignored);
}

std::string Workspace::path(const std::string &name) const {
  return name.empty() ? root : root / name;
}

void Workspace::write(const std::string &name, const std::string &contents) const {
  fs::create_directories((root / name).parent_path());
  std::ofstream(root / name, std::ios::binary) << contents;
}

void Workspace::install(const std::string &name, const std::string &script) const {
  write(name, "#!/bin/sh\n" + script + "\n");
  fs::permissions(path(name), fs::perms::owner_all);
}

std::string Workspace::read(const std::string &name) const { return contentsOf(path(name)); }

bool Workspace::exists(const std::string &name) const { return fs::exists(root / name); }

Result Workspace::run(const Arguments &arguments, const Environment &environment) const {
  if (environment.contains("ONEAPI_DEVICE_SELECTOR") && !environment.contains("OCL_ICD_VENDORS") &&
      environment.at("ONEAPI_DEVICE_SELECTOR").starts_with("opencl"))
    requireOpenClTools();
  Arguments command = arguments;
  if (command.front() == "dpcxx")
    command.front() = buildPath("bin/dpcxx");
  std::vector<char *> argv;
  for (std::string &argument : command)
    argv.push_back(argument.data());
  argv.push_back(nullptr);

  const int out = memfd_create("out", MFD_CLOEXEC), err = memfd_create("err", MFD_CLOEXEC);
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
    // Whatever started the tests may have ignored them.
    for (const int signal : {SIGINT, SIGTERM, SIGQUIT, SIGPIPE})
      std::signal(signal, SIG_DFL);
    for (const auto &[name, value] : environment)
      setenv(name.c_str(), value.c_str(), 1);
    if (chdir(root.c_str()) == 0)
      execvp(argv.front(), argv.data());
    std::perror(argv.front());
    _exit(127);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), drain(out), drain(err)};
}

Result Workspace::succeed(const Arguments &arguments, const Environment &environment) const {
  Result result = run(arguments, environment);
  if (contains(result.err, "run scripts/setup --tests"))
    requireOpenClTools();
  REQUIRE_MESSAGE(result.status == 0, describe(arguments, result));
  return result;
}

Result Workspace::fail(const Arguments &arguments, const Environment &environment) const {
  Result result = run(arguments, environment);
  REQUIRE_MESSAGE((result.status > 0 && result.status < 127), describe(arguments, result));
  return result;
}

std::string buildPath(const std::string &name) {
  return requiredVariable("DPCXX_TEST_BUILD_DIR") + '/' + name;
}

std::string sourcePath(const std::string &name) {
  return requiredVariable("DPCXX_TEST_SOURCE_DIR") + '/' + name;
}

std::string toolPath(const std::string &name) {
  requireOpenClTools();
  return requiredVariable("DPCXX_TOOLS_DIR") + "/bin/" + name;
}

void requireOpenClTools() {
  if (!fs::exists(requiredVariable("DPCXX_TOOLS_DIR") + "/etc/OpenCL/vendors/pocl.icd"))
    skipCase("PoCL and the SPIR-V tools");
}

static bool hasCudaToolkit() {
  static const bool found = [] {
    const Workspace workspace;
    workspace.write("a.cpp", "");
    return workspace.run({"dpcxx", "-fsycl", "-fsycl-targets=nvptx64", "-###", "a.cpp"}).status ==
           0;
  }();
  return found;
}

doctest::test_suite needsCuda() { return {"cuda"}; }

std::string allTargets() {
  return std::string("-fsycl-targets=spir64,native_cpu") +
         (hasCudaToolkit() ? ",nvidia_gpu_sm_90" : "");
}

Environment withFullDisk(const std::string &folder, Environment environment) {
  environment["LD_PRELOAD"] = buildPath("tests/mocks/libmock-disk.so");
  environment["MOCK_DISK_FULL"] = fs::weakly_canonical(folder);
  return environment;
}

bool contains(const std::string &text, const std::string &part) {
  return text.find(part) != std::string::npos;
}

size_t occurrences(const std::string &text, const std::string &part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + part.size()))
    ++count;
  return count;
}

} // namespace dpcxx::test
