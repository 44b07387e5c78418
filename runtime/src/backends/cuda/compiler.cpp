#include "runtime/src/backends/cuda/compiler.hpp"

#include "runtime/src/backends/exit_handlers.hpp"
#include "runtime/src/backends/floating_point.hpp"
#include "runtime/src/backends/loader_lock.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>

#include <dlfcn.h>
#include <unistd.h>

namespace dpcxx::runtime::cuda {
namespace {

constinit std::atomic<bool> isOpen = false, isCompilerGone = false, hasWaitingJobs = false;

struct Background {
  /// A forked child has no such thread, and never uses the driver.
  std::atomic<pid_t> process = 0;
  std::mutex mutex;
  std::condition_variable hasEnded;
  std::deque<std::function<void()>> jobs;
  bool hasThread = false, isStopped = false;
};

Background &background() {
  static auto &instance = *new Background;
  return instance;
}

void stop() {
  Background &state = background();
  if (state.process != getpid())
    return;
  std::unique_lock lock(state.mutex);
  state.isStopped = true;
  hasWaitingJobs = false;
  // The job may need the dynamic loader's lock, which a library that exits as it loads holds.
  state.hasEnded.wait_for(lock, std::chrono::seconds(30), [&] { return !state.hasThread; });
}

void serve() {
  Background &state = background();
  std::unique_lock lock(state.mutex);
  while (!state.isStopped && !state.jobs.empty()) {
    const std::function<void()> job = std::move(state.jobs.front());
    state.jobs.pop_front();
    lock.unlock();
    try {
      job();
    } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): nobody needs the result.
    }
    lock.lock();
  }
  state.hasThread = false;
  state.hasEnded.notify_all();
}

void requireCompiler() {
  openCompiler();
  if (isCompilerGone)
    throw sycl::exception(sycl::errc::runtime,
                          "The NVIDIA driver cannot compile a kernel now: the program is exiting, "
                          "and the compiler's static objects are destroyed. Run the kernel once "
                          "before main returns.");
}

} // namespace

void openCompiler() {
  // No thread waits for another here, since it may hold the dynamic loader's lock.
  if (isOpen)
    return;
  void *const library = dlopen("libnvidia-ptxjitcompiler.so.1", RTLD_NOW | RTLD_LOCAL);
  if (isOpen.exchange(true) || !library) {
    dlerror();
    return;
  }
  // The objects that opening has made are older than our handler, and later ones are never
  // destroyed.
  ignoreExitHandlersOf(library);
  std::atexit([] {
    stop();
    isCompilerGone = true;
  });
}

opaque::Module *loadModule(const void *image, bool isPtx,
                           const std::function<std::string()> &describe) {
  if (isPtx)
    requireCompiler();
  std::string log(size_t{16} << 10, '\0');
  JitOption options[] = {JitOption::ErrorLog, JitOption::ErrorLogSize};
  void *values[] = {log.data(), reinterpret_cast<void *>(log.size() - 1)};
  const DefaultFloatingPoint forConstantFolding;
  opaque::Module *module = nullptr;
  const Status status = driver.loadModule(&module, image, std::size(options), options, values);
  if (succeeded(status))
    return module;
  log.resize(std::strlen(log.c_str()));
  throw sycl::exception(sycl::errc::build,
                        "the NVIDIA driver refused the device code: " + driver.describe(status) +
                            describe() + "\n  driver: CUDA " + driverVersion() +
                            (log.empty() ? "" : "\n  the driver's log:\n" + log));
}

std::string assemble(const std::string &ptx) {
  requireCompiler();
  const DefaultFloatingPoint forConstantFolding;
  Linker *linker = nullptr;
  if (driver.createLinker(0, nullptr, nullptr, &linker) != Status::Success)
    return "";
  void *code = nullptr;
  size_t size = 0;
  std::string result;
  if (driver.addToLinker(linker, LinkerInput::Ptx, const_cast<char *>(ptx.c_str()), ptx.size() + 1,
                         "", 0, nullptr, nullptr) == Status::Success &&
      driver.finishLinker(linker, &code, &size) == Status::Success)
    result.assign(static_cast<const char *>(code), size);
  driver.destroyLinker(linker);
  return result;
}

void compileInBackground(std::function<void()> job) {
  // A driver that the program has started itself shuts down in an older handler.
  [[maybe_unused]] static const int registration = std::atexit(stop);
  Background &state = background();
  {
    const std::lock_guard lock(state.mutex);
    if (state.isStopped)
      return;
    state.process = getpid();
    state.jobs.push_back(std::move(job));
  }
  hasWaitingJobs = true;
  if (isOpen)
    startCompiling();
}

void startCompiling() {
  if (!hasWaitingJobs || !(isOpen || mayTakeLoaderLock) || !hasWaitingJobs.exchange(false))
    return;
  // Were the job to open it, an exit meanwhile would destroy its objects before waiting for the
  // job.
  openCompiler();
  Background &state = background();
  const std::lock_guard lock(state.mutex);
  if (state.isStopped || state.hasThread)
    return;
  // The program's signals are for its own threads.
  sigset_t all, previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  try {
    std::thread(serve).detach();
    state.hasThread = true;
  } catch (const std::system_error &) {
    state.jobs.clear();
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

} // namespace dpcxx::runtime::cuda
