// The dpcxx driver as a library. It never exits, prints, changes directory or installs a signal
// handler. Every function may be called from any thread; the compilers run in worker processes.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace dpcxx::driver {

/// Lines and columns count from 1; `line` is 0 where there is no position.
struct Range {
  std::string file;
  unsigned line = 0, column = 0, endLine = 0, endColumn = 0;
};

struct Diagnostic {
  enum class Severity { Note, Remark, Warning, Error };
  struct FixIt {
    Range range;
    std::string replacement;
  };
  Severity severity = Severity::Error;
  std::string message;
  Range range;
  /// The warning's group, such as "unused-variable".
  std::string flag;
  std::vector<FixIt> fixIts;
  std::vector<Diagnostic> notes;
  /// The passes that gave it: "host", "spir64", "native_cpu", "nvptx64-sm_90".
  std::vector<std::string> passes;
  /// What the dpcxx program would print.
  std::string text;
};

struct Node {
  enum class Kind {
    Input,
    Preprocess,
    Compile,
    Offload,
    Backend,
    Assemble,
    Bundle,
    Dependencies,
    Unbundle,
    DeviceLink,
    PostLink,
    LlvmSpirv,
    Ptxas,
    Fatbinary,
    Archive,
    OffloadWrapper,
    Llc,
    HostLink,
  };
  enum class Side { None, Host, Device };
  /// The node's place in `Plan::nodes`.
  size_t id = 0;
  Kind kind = Kind::Input;
  Side side = Side::None;
  /// "spir64", "nvptx64" or "native_cpu"; empty unless the node serves one target.
  std::string target, architecture;
  /// The extension of the file that it makes, such as ".bc", ".spv" or ".ptx".
  std::string resultType;
  /// Earlier nodes.
  std::vector<size_t> inputs;
  /// Empty if the node is an input, or if its consumer does its work.
  std::vector<std::string> command;
  /// It runs, and gives an output, once for each image.
  bool perImage = false;
  /// Such as "compiler a.cpp (spir64)".
  std::string description;
};

struct PlanOptions {
  /// The text of files that an editor has not saved, by path.
  std::map<std::string, std::string> unsavedFiles;
  /// Where relative paths start, if not in the current folder. Links do not take one.
  std::string directory;
  /// The name or path that the compiler was called by: as "icpx" it optimises by default.
  std::string programName = "dpcxx";
};

struct RunOptions {
  enum class Progress { Started, Succeeded, Failed };
  /// Runs only what this node needs, and returns its result in memory.
  std::optional<size_t> node;
  /// Returns the outputs instead of writing them.
  bool inMemory = false;
  /// Like every callback, called on the thread that runs the plan.
  std::function<void(const Node &, Progress)> onProgress;
  /// Setting it from any thread stops the run within 100 ms.
  const std::atomic<bool> *cancel = nullptr;
  /// Each that is set gets its part of the result as it comes, and the result then lacks it.
  std::function<void(const Diagnostic &)> onDiagnostic;
  std::function<void(const std::string &)> onStandardOutput, onLog;
  /// Called several times a second while nodes run.
  std::function<void()> onTick;
  /// For the dpcxx program, which has one thread and holds the steps itself: workers are forked
  /// and call this, which is quicker than starting dpcxx anew.
  int (*forkedWorker)(const std::vector<std::string> &step, const std::string &report) = nullptr;
};

struct Output {
  /// Where the command line would put it; empty for an intermediate.
  std::string path;
  std::string bytes;
};

struct RunResult {
  enum class Status { Succeeded, Failed, Cancelled };
  Status status = Status::Failed;
  std::vector<Diagnostic> diagnostics;
  std::vector<Output> outputs;
  /// What the dpcxx program would print on standard output, and besides diagnostics on standard
  /// error: the text of -v, -### and -ftime-report.
  std::string standardOutput, log;
};

struct Kernel {
  struct Resources {
    unsigned registers = 0, sharedBytes = 0, stackBytes = 0, spillStoreBytes = 0,
             spillLoadBytes = 0;
  };
  std::string name, symbol, target, architecture;
  Range position;
  /// Names of `sycl::aspect` values.
  std::vector<std::string> requiredAspects;
  /// For NVIDIA and AMD targets. Local accessors add to the shared memory at launch. For AMD, the
  /// registers are vector registers, and each that is spilled counts as one store and one load.
  std::optional<Resources> resources;
};

struct KernelList {
  RunResult::Status status = RunResult::Status::Failed;
  std::vector<Diagnostic> diagnostics;
  /// Each kernel appears once for each target.
  std::vector<Kernel> kernels;
};

/// An immutable phase graph, cheap to copy.
class Plan {
public:
  /// `arguments` are those of the dpcxx program, without its name.
  static Plan create(const std::vector<std::string> &arguments, const PlanOptions & = {});
  /// Plans `file` as the compile_commands.json in `buildFolder` says, with `more` arguments added.
  static Plan fromDatabase(const std::string &buildFolder, const std::string &file,
                           const std::vector<std::string> &more = {}, PlanOptions = {});

  /// If false, `diagnostics` says why, and there are no nodes.
  bool isValid() const;
  const std::vector<Diagnostic> &diagnostics() const;
  /// There are none for a question, such as --version.
  const std::vector<Node> &nodes() const;
  /// Whether the arguments have -fdiagnostics-format=sarif; see `toSarif` in tools.hpp.
  bool asksForSarif() const;

  /// Does what the dpcxx program would: builds, or for -###, --print-phases and questions, answers.
  RunResult run(const RunOptions & = {}) const;

  /// The same sources and flags, planned up to their finished images and no further.
  Plan images() const;
  /// Builds the images in memory, and reports what is in them.
  KernelList kernels(const std::atomic<bool> *cancel = nullptr) const;

  struct State;

private:
  explicit Plan(std::shared_ptr<const State> state) : state(std::move(state)) {}
  std::shared_ptr<const State> state;
};

} // namespace dpcxx::driver
