// The part of a leader's pass that serves its followers. target_view.hpp says why that is exact.
#pragma once

#include "toolchains/frontend/kernels/kernels.hpp"
#include "toolchains/frontend/pass.hpp"
#include "toolchains/frontend/sharing/target_view.hpp"

namespace clang {
class CodeGenerator;
} // namespace clang

namespace dpcxx::frontend {

class Followers {
public:
  Followers(clang::CompilerInstance &leader, const PassOptions &options,
            std::vector<FollowerResult> &results)
      : compiler(leader), options(options), results(results) {}

  /// After parsing: finds the followers whose own parse would have given another tree or error.
  void compare(const TestRecorder &, llvm::ArrayRef<Kernel>);

  /// Takes what a precompiled header yields after parsing, since it does so only once.
  void addLate(clang::DeclGroupRef);

  /// Runs `finish`, which completes the leader's generator, and finds the followers that its code
  /// and its diagnostics do not stand for.
  bool finishLeader(clang::CodeGenerator &, llvm::function_ref<bool()> finish);

  /// After the leader's module is checked: hands `deliver` the module of each follower that can
  /// still use the parse.
  void generate(const OffloadedCode &, const llvm::Module &leader,
                llvm::function_ref<void(llvm::Module &, PassCode &)> deliver);

private:
  /// Null if the generator has anything to report.
  std::unique_ptr<llvm::Module> generateOne(const OffloadedCode &, const llvm::Module &leader,
                                            const Follower &, clang::CompilerInstance &own,
                                            llvm::LLVMContext &);

  clang::CompilerInstance &compiler;
  const PassOptions &options;
  std::vector<FollowerResult> &results;
  std::vector<TargetView> views;
  std::vector<clang::DeclGroupRef> late;
  /// The generator that is at work, if any.
  clang::CodeGenerator *running = nullptr;
};

} // namespace dpcxx::frontend
