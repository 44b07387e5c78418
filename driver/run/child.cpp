#include "driver/run/child.hpp"

#include "support/message.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Errno.h>

#include <fcntl.h>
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

llvm::Expected<std::unique_ptr<Child>> Child::create(
    llvm::function_ref<llvm::Expected<Process>(ChildDescriptors, const std::string &)> start) {
  auto child = std::make_unique<Child>();
  for (Descriptor *descriptor : {&child->output, &child->errors, &child->report})
    if (llvm::Error error = Descriptor::inMemory().moveInto(*descriptor))
      return error;
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return llvm::createStringError("cannot create a pipe: " + llvm::sys::StrError());
  child->lifeline = Descriptor(ends[0]);
  const Descriptor held(ends[1]);
  llvm::Expected<Process> process =
      start({child->output.get(), child->errors.get(), held.get()}, child->report.path());
  if (!process)
    return process.takeError();
  child->process.emplace(std::move(*process));
  return child;
}

llvm::Expected<std::unique_ptr<Child>> Child::program(const Arguments &command) {
  return create([&](ChildDescriptors descriptors, const std::string &) {
    return Process::start(command, descriptors, Process::Group::Own);
  });
}

llvm::Expected<std::unique_ptr<Child>> Child::step(const Arguments &step, WorkerFunction worker,
                                                   const std::string &driver) {
  return create([&](ChildDescriptors descriptors, const std::string &report) {
    if (worker)
      return Process::fork([&] { return worker(step, report); }, descriptors);
    Arguments command = {driver, "--worker", report};
    llvm::append_range(command, step);
    return Process::start(command, descriptors, Process::Group::Ours);
  });
}

Child::Ending Child::reap() {
  Ending ending{.exit = process->wait()};
  // A worker that died may have written none, or only a part.
  if (!fromBytes(report.contents(), ending.diagnostics))
    ending.diagnostics.clear();
  ending.output = output.contents();
  ending.errors = ending.exit.succeeded() ? errors.contents() : abridged(errors.contents());
  if (!ending.errors.empty() && !ending.errors.ends_with('\n'))
    ending.errors += '\n';
  return ending;
}

} // namespace dpcxx
