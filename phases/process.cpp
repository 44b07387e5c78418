#include "phases/process.hpp"

#include "phases/descriptor.hpp"

// With std::filesystem, Boost.Process needs no compiled Boost library.
#define BOOST_PROCESS_USE_STD_FS
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/error.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <llvm/Support/Errno.h>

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

std::string describeExit(int waitStatus) {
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
