#include "support/process.hpp"

#include "support/descriptor.hpp"

// With std::filesystem, Boost.Process needs no compiled Boost library.
#define BOOST_PROCESS_USE_STD_FS
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/error.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

namespace dpcxx {

void becomeChild(pid_t parent, ChildDescriptors descriptors) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(1);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
    std::signal(signal, SIG_DFL);
  if (descriptors.output >= 0)
    dup2(descriptors.output, STDOUT_FILENO);
  if (descriptors.error >= 0)
    dup2(descriptors.error, STDERR_FILENO);
  if (descriptors.lifeline >= 0)
    fcntl(descriptors.lifeline, F_SETFD, 0);
}

llvm::Expected<pid_t> startProgram(llvm::ArrayRef<std::string> command,
                                   ChildDescriptors descriptors) {
  namespace process = boost::process;
  const pid_t parent = getpid();
  std::error_code error;
  process::child child(
      process::exe = command.front(), process::args = command.drop_front().vec(), error,
      process::extend::on_exec_setup = [=](auto &) { becomeChild(parent, descriptors); });
  if (error)
    return llvm::createStringError(error,
                                   "cannot run '" + command.front() + "': " + error.message());
  child.detach();
  return child.id();
}

static std::vector<pid_t> childrenOf(pid_t parent) {
  std::vector<pid_t> children;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator each("/proc", error), end; each != end && !error;
       each.increment(error)) {
    pid_t process = 0;
    if (llvm::sys::path::filename(each->path()).getAsInteger(10, process))
      continue;
    const auto status = llvm::MemoryBuffer::getFileAsStream(each->path() + "/status");
    if (status && (*status)->getBuffer().contains("\nPPid:\t" + std::to_string(parent) + "\n"))
      children.push_back(process);
  }
  return children;
}

// A process group of its own would hide the child from the terminal's keys and from make.
void killWithDescendants(pid_t child) {
  // In a new PID namespace, /proc may number processes differently.
  const bool canLook = llvm::sys::fs::equivalent("/proc/self", "/proc/" + std::to_string(getpid()));
  std::vector<pid_t> family = {child};
  for (size_t index = 0; canLook && index < family.size(); ++index) {
    // A stopped process neither starts a child nor frees the number of one.
    kill(family[index], SIGSTOP);
    llvm::append_range(family, childrenOf(family[index]));
  }
  for (const pid_t process : llvm::reverse(family))
    kill(process, SIGKILL);
}

std::string describeExit(int waitStatus) {
  if (WIFSIGNALED(waitStatus) && WTERMSIG(waitStatus) == SIGKILL)
    return "was killed, perhaps for lack of memory";
  if (WIFSIGNALED(waitStatus))
    return std::string("crashed (") + strsignal(WTERMSIG(waitStatus)) + ")";
  return "exited with status " + std::to_string(WEXITSTATUS(waitStatus));
}

llvm::Error runProgram(llvm::ArrayRef<std::string> command, ChildDescriptors descriptors) {
  llvm::Expected<pid_t> child = startProgram(command, descriptors);
  if (!child)
    return child.takeError();
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, *child, &status, 0);
  if (status != 0)
    return llvm::createStringError("'" + command.front() + "' " + describeExit(status));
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
