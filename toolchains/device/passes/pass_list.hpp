// A lowering is a list of named passes. LLVM's instrumentation sees each by its name, so
// `-mllvm -print-after=NAME` and the trace work, and a test can run one alone.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <functional>

namespace llvm {
class PassInstrumentationCallbacks;
class TargetMachine;
} // namespace llvm

namespace dpcxx {

/// Not an `llvm::ModulePassManager`, whose passes cannot fail.
class PassList {
public:
  /// `machine` serves the pipelines, and may be null.
  explicit PassList(llvm::TargetMachine *machine) : machine(machine) {}

  /// `run` takes the module, and returns nothing or an `llvm::Error`.
  template <typename Run> PassList &add(std::string name, Run run) {
    passes.push_back({std::move(name), [run](llvm::Module &module) { return call(run, module); }});
    return *this;
  }
  /// The same with each kernel.
  template <typename Run> PassList &addForKernels(std::string name, Run run) {
    return add(std::move(name), [run](llvm::Module &module) {
      return forEachKernel(module, [&](llvm::Function &kernel) { return call(run, kernel); });
    });
  }
  /// LLVM's own passes, as `runPasses` takes them.
  PassList &addPipeline(std::string name, std::string pipeline, bool vectorize = false);

  /// Stops at the first error. With assertions on, a pass that breaks the module is one.
  llvm::Error run(llvm::Module &) const;
  /// Runs the first pass of that name alone.
  llvm::Error runOnly(llvm::StringRef name, llvm::Module &) const;

private:
  struct Pass {
    std::string label;
    std::function<llvm::Error(llvm::Module &)> run;

    llvm::StringRef name() const { return label; }
    static bool isRequired() { return true; }
  };

  static llvm::Error call(const auto &run, auto &unit) {
    if constexpr (std::is_void_v<decltype(run(unit))>) {
      run(unit);
      return llvm::Error::success();
    } else {
      return run(unit);
    }
  }
  static llvm::Error forEachKernel(llvm::Module &,
                                   llvm::function_ref<llvm::Error(llvm::Function &)>);
  static llvm::Error runEach(llvm::ArrayRef<Pass>, llvm::Module &);

  llvm::TargetMachine *machine;
  std::vector<Pass> passes;
};

} // namespace dpcxx
