#include "support/process.hpp"

#include "support/descriptor.hpp"

// With std::filesystem, Boost.Process needs no compiled Boost library.
#define BOOST_PROCESS_USE_STD_FS
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/error.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/group.hpp>
#include <llvm/Support/Errno.h>

#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

namespace dpcxx {

namespace process = boost::process;

int ProcessExit::signal() const { return WIFSIGNALED(waitStatus) ? WTERMSIG(waitStatus) : 0; }

/// The kernel kills at the hard limit, which it checks on its own coarser clock. That counts whole
/// ticks, so on a busy machine it is far off for a short limit.
static bool hasReachedCpuLimit(std::chrono::duration<double> used) {
  rlimit limit = {};
  return getrlimit(RLIMIT_CPU, &limit) == 0 && limit.rlim_max != RLIM_INFINITY &&
         used.count() >= 0.9 * static_cast<double>(limit.rlim_max) - 0.5;
}

std::string ProcessExit::describe() const {
  if (signal() == SIGXCPU || (signal() == SIGKILL && hasReachedCpuLimit(cpuTime)))
    return "reached the limit on processor time (ulimit -t)";
  if (signal() == SIGKILL)
    return "was killed, perhaps for lack of memory";
  if (signal() != 0)
    return std::string("crashed (") + strsignal(signal()) + ")";
  return "exited with status " + std::to_string(WEXITSTATUS(waitStatus));
}

static void becomeChild(pid_t parent, ChildDescriptors descriptors) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(1);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE})
    std::signal(signal, SIG_DFL);
  if (descriptors.output >= 0)
    dup2(descriptors.output, STDOUT_FILENO);
  if (descriptors.error >= 0)
    dup2(descriptors.error, STDERR_FILENO);
  if (descriptors.lifeline >= 0)
    fcntl(descriptors.lifeline, F_SETFD, 0);
}

/// Each kills what it holds when it is destroyed, the group first.
struct Process::State {
  process::child child;
  process::group group;
};

Process::Process() : state(std::make_unique<State>()) {}
Process::Process(Process &&) noexcept = default;
Process::~Process() = default;

llvm::Expected<Process> Process::start(llvm::ArrayRef<std::string> command,
                                       ChildDescriptors descriptors, Group group) {
  const pid_t parent = getpid();
  std::error_code error;
  const auto launch = [&](auto &...more) {
    return process::child(
        process::exe = command.front(), process::args = command.drop_front().vec(), error, more...,
        process::extend::on_exec_setup = [=](auto &) { becomeChild(parent, descriptors); });
  };
  Process started;
  started.state->child = group == Group::Own ? launch(started.state->group) : launch();
  if (error)
    return llvm::createStringError(error,
                                   "cannot run '" + command.front() + "': " + error.message());
  return started;
}

llvm::Expected<Process> Process::fork(llvm::function_ref<int()> body,
                                      ChildDescriptors descriptors) {
  const pid_t parent = getpid(), id = ::fork();
  if (id < 0)
    return llvm::createStringError("cannot start a worker: " + llvm::sys::StrError());
  if (id == 0) {
    becomeChild(parent, descriptors);
    _exit(body());
  }
  Process forked;
  forked.state->child = process::child(process::child::child_handle(id));
  return forked;
}

/// Looks at a child that has ended, and leaves it for Boost.Process to reap. Only the system call
/// itself gives the child's time and memory then.
static bool peek(pid_t child, int flags, rusage &usage) {
  siginfo_t ended = {};
  const auto call = [&] {
    return syscall(SYS_waitid, P_PID, child, &ended, WEXITED | WNOWAIT | flags, &usage);
  };
  return llvm::sys::RetryAfterSignal(-1, call) != 0 || ended.si_pid != 0;
}

bool Process::hasEnded() const {
  rusage ignored;
  return peek(state->child.id(), WNOHANG, ignored);
}

ProcessExit Process::wait() {
  using namespace std::chrono;
  rusage usage = {};
  peek(state->child.id(), 0, usage);
  // What it leaves behind on purpose, such as a server, goes on.
  state->group.detach();
  std::error_code error;
  state->child.wait(error);
  // A host program that ignores SIGCHLD leaves no status to collect.
  return {.waitStatus = error ? W_EXITCODE(127, 0) : state->child.native_exit_code(),
          .cpuTime = seconds(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                     microseconds(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec),
          .peakBytes = static_cast<uint64_t>(usage.ru_maxrss) << 10};
}

llvm::Error runProgram(llvm::ArrayRef<std::string> command, ChildDescriptors descriptors) {
  llvm::Expected<Process> child = Process::start(command, descriptors, Process::Group::Ours);
  if (!child)
    return child.takeError();
  if (const ProcessExit exit = child->wait(); !exit.succeeded())
    return llvm::createStringError("'" + command.front() + "' " + exit.describe());
  return llvm::Error::success();
}

llvm::Expected<std::string> outputOf(llvm::ArrayRef<std::string> command) {
  llvm::Expected<Descriptor> output = Descriptor::inMemory();
  if (!output)
    return output.takeError();
  if (llvm::Error error = runProgram(command, {.output = output->get(), .error = output->get()}))
    return error;
  return output->contents();
}

} // namespace dpcxx
