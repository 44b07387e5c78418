// Child processes. They die with the thread that started them, even after `kill -9`.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

#include <chrono>
#include <memory>
#include <string>

namespace dpcxx {

struct ChildDescriptors {
  /// Become the child's standard output and error; -1 leaves the stream as it is.
  int output = -1, error = -1;
  /// Stays open in the child, so that its other end tells when the child has exited.
  int lifeline = -1;
};

struct ProcessExit {
  int waitStatus = 0;
  std::chrono::microseconds cpuTime{};
  uint64_t peakBytes = 0;

  bool succeeded() const { return waitStatus == 0; }
  /// The signal that ended the process, or 0.
  int signal() const;
  /// Such as "exited with status 1".
  std::string describe() const;
};

/// Destroying it before `wait` kills the process.
class Process {
public:
  /// A group of its own lets us kill all that a program starts, such as the linker behind a script.
  /// Only a process in our group may read the terminal.
  enum class Group { Ours, Own };

  /// `command` starts with the program's path.
  static llvm::Expected<Process> start(llvm::ArrayRef<std::string> command, ChildDescriptors,
                                       Group);
  /// The child exits with what `body` returns. Only a single-threaded process may do this.
  static llvm::Expected<Process> fork(llvm::function_ref<int()> body, ChildDescriptors);

  Process(Process &&) noexcept;
  ~Process();

  bool hasEnded() const;
  ProcessExit wait();

private:
  struct State;
  Process();

  std::unique_ptr<State> state;
};

/// Runs a program to its end with this process's streams, and fails unless it exits with 0.
llvm::Error runProgram(llvm::ArrayRef<std::string> command, ChildDescriptors = {});

/// Like `runProgram`, but returns what the program printed on both streams.
llvm::Expected<std::string> outputOf(llvm::ArrayRef<std::string> command);

} // namespace dpcxx
