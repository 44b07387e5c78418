// A step is the work of one in-process node. It runs in a worker process, or from a shell as
//   dpcxx --step NAME ARGUMENTS
// Its options are a struct (phases/steps/fields.hpp). A process runs one step, so a step may set
// LLVM's global state.
#pragma once

#include "phases/steps/options_parser.hpp"
#include "phases/steps/supervision.hpp"
#include "support/diagnostic.hpp"

#include <functional>

namespace dpcxx {

/// How a running step talks to whoever started it.
class Step {
public:
  explicit Step(std::vector<Diagnostic> &diagnostics) : diagnostics(diagnostics) {}

  /// An error makes the step fail, whatever it returns.
  void report(Diagnostic diagnostic) { diagnostics.push_back(std::move(diagnostic)); }
  size_t diagnosticCount() const { return diagnostics.size(); }
  /// Says that other commands wait for what the step does next, so that it needs no job slot.
  void announceSharedWork() const;

private:
  friend class StepRegistration;

  std::vector<Diagnostic> &diagnostics;
  step::Supervision supervision;
};

/// A step joins dpcxx by defining one of these at namespace scope.
class StepRegistration {
public:
  template <typename Options>
  explicit StepRegistration(llvm::Error (*run)(const Options &, Step &)) {
    add(Options::Name, [run](llvm::ArrayRef<std::string> arguments, Step &step) -> llvm::Error {
      auto parsed = parseOptions<Supervised<Options>>(arguments);
      if (!parsed)
        return llvm::createStringError("cannot run '" + Options::Name +
                                       "': " + llvm::toString(parsed.takeError()));
      step.supervision = parsed->supervision;
      return supervise(step.supervision, [&] { return run(parsed->options, step); });
    });
  }

  using Entry = std::function<llvm::Error(llvm::ArrayRef<std::string>, Step &)>;

private:
  template <typename Options> struct Supervised {
    step::Supervision supervision;
    Options options;

    void fields(auto &field) {
      supervision.fields(field);
      options.fields(field);
    }
  };

  static void add(llvm::StringRef name, Entry);
  static llvm::Error supervise(const step::Supervision &, llvm::function_ref<llvm::Error()>);
};

/// Runs the step that the first argument names, and says whether it succeeded.
bool runStep(llvm::ArrayRef<std::string> arguments, std::vector<Diagnostic> &diagnostics);

} // namespace dpcxx
