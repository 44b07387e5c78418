#include "driver/run/child.hpp"

#include "support/message.hpp"
#include "support/process.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Errno.h>

#include <csignal>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace dpcxx {

/// Keeps both ends of a long text: the cause of a failure is at one of them.
static std::string abridged(llvm::StringRef text) {
  constexpr size_t EndBytes = 512 << 10;
  if (text.size() <= 2 * EndBytes)
    return text.str();
  return (text.take_front(EndBytes) + "\n[" + llvm::Twine(text.size() - 2 * EndBytes) +
          " bytes of this output are left out]\n" + text.take_back(EndBytes))
      .str();
}

llvm::Expected<Descriptor> Child::openDescriptors() {
  for (Descriptor *descriptor : {&output, &errors, &report})
    if (llvm::Error error = Descriptor::inMemory().moveInto(*descriptor))
      return error;
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return llvm::createStringError("cannot create a pipe: " + llvm::sys::StrError());
  lifeline = Descriptor(ends[0]);
  return Descriptor(ends[1]);
}

llvm::Expected<std::unique_ptr<Child>> Child::program(const Arguments &command) {
  auto child = std::make_unique<Child>();
  llvm::Expected<Descriptor> held = child->openDescriptors();
  if (!held)
    return held.takeError();
  if (llvm::Error error =
          startProgram(command, {child->output.get(), child->errors.get(), held->get()})
              .moveInto(child->pid))
    return error;
  return child;
}

llvm::Expected<std::unique_ptr<Child>> Child::step(const Arguments &step, WorkerFunction worker,
                                                   const std::string &driver) {
  auto child = std::make_unique<Child>();
  llvm::Expected<Descriptor> held = child->openDescriptors();
  if (!held)
    return held.takeError();
  const ChildDescriptors descriptors{child->output.get(), child->errors.get(), held->get()};
  const std::string reportPath = child->report.path();
  if (!worker) {
    Arguments command = {driver, "--worker", reportPath};
    llvm::append_range(command, step);
    if (llvm::Error error = startProgram(command, descriptors).moveInto(child->pid))
      return error;
    return child;
  }
  const pid_t parent = getpid();
  child->pid = fork();
  if (child->pid < 0)
    return llvm::createStringError("cannot start a worker: " + llvm::sys::StrError());
  if (child->pid == 0) {
    becomeChild(parent, descriptors);
    _exit(worker(step, reportPath));
  }
  return child;
}

Child::~Child() {
  if (pid <= 0)
    return;
  killWithDescendants(pid);
  llvm::sys::RetryAfterSignal(-1, waitpid, pid, nullptr, 0);
}

bool Child::hasEnded() const {
  siginfo_t ended = {};
  return waitid(P_PID, pid, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0;
}

Child::Ending Child::reap() {
  using namespace std::chrono;
  Ending ending;
  rusage usage = {};
  const pid_t ended = std::exchange(pid, -1);
  // A host program that ignores SIGCHLD leaves no status to collect.
  if (llvm::sys::RetryAfterSignal(-1, wait4, ended, &ending.waitStatus, 0, &usage) < 0)
    ending.waitStatus = W_EXITCODE(127, 0);
  ending.cpuTime = seconds(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                   microseconds(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
  ending.peakBytes = static_cast<uint64_t>(usage.ru_maxrss) << 10;
  // A worker that died may have written none, or only a part.
  if (!fromBytes(report.contents(), ending.diagnostics))
    ending.diagnostics.clear();
  ending.output = output.contents();
  ending.errors = ending.waitStatus == 0 ? errors.contents() : abridged(errors.contents());
  if (!ending.errors.empty() && !ending.errors.ends_with('\n'))
    ending.errors += '\n';
  return ending;
}

} // namespace dpcxx
