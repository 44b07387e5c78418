// Starts outside programs. They die with the thread that started them, even after `kill -9`.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>

#include <sys/types.h>

namespace dpcxx {

struct ChildDescriptors {
  /// Become the child's standard output and error; -1 leaves the stream as it is.
  int output = -1, error = -1;
  /// Stays open in the child, so that its other end tells when the child has exited.
  int lifeline = -1;
};

/// `command` starts with the program's path. The caller reaps the child.
llvm::Expected<pid_t> startProgram(llvm::ArrayRef<std::string> command, ChildDescriptors);

/// Prepares a forked child as `startProgram` prepares its own.
void becomeChild(pid_t parent, ChildDescriptors);

/// Kills a child and all that it has started, such as the linker behind a script.
void killWithDescendants(pid_t);

/// Says how a process ended, such as "exited with status 1", from its wait status.
std::string describeExit(int waitStatus);

/// Runs a program to its end with this process's streams, and fails unless it exits with 0.
llvm::Error runProgram(llvm::ArrayRef<std::string> command, ChildDescriptors = {});

/// Like `runProgram`, but returns what the program printed on both streams.
llvm::Expected<std::string> outputOf(llvm::ArrayRef<std::string> command);

} // namespace dpcxx
