// All that options and planning know of one target. Rules are as pure as the planner: they are in
// toolchains/*/rules.cpp, beside the steps that they plan, but are built into this library.
#pragma once

#include "phases/graph/plan.hpp"
#include "phases/planning/installation.hpp"

#include <llvm/Support/Error.h>

namespace dpcxx {

/// A place in a plan where device IR is to become a target's own code.
struct CodeSite {
  const Request &request;
  const Installation &installation;
  Plan &plan;
  const Lane &lane;
  const CodeOptions &code;
  /// The stem of the files to make.
  std::string name;
  /// What the step of every target is told: its device library, and flags such as --fast-math.
  Arguments stepOptions;
};

class TargetRules {
public:
  virtual ~TargetRules() = default;

  /// The name that DPC++ prints and puts into file names.
  virtual llvm::StringRef triple() const = 0;
  /// Its kernels are compiled for the host's triple, and linked into the program as functions.
  virtual bool runsOnHost() const { return false; }

  /// For a name in -fsycl-targets other than the target's name and triple: the architecture that
  /// it implies, which may be empty. Nothing if it does not mean this target.
  virtual std::optional<std::string> matchAlias(llvm::StringRef name) const = 0;
  /// Whether --offload-arch may name this.
  virtual bool isArchitecture(llvm::StringRef) const { return false; }
  /// Takes a word of -Xsycl-target-backend.
  virtual llvm::Error addBackendOption(llvm::StringRef word, CodeOptions &code) const {
    code.backend.push_back(word.str());
    return llvm::Error::success();
  }

  /// Replaces a missing or symbolic architecture. `held` are those that the link's inputs hold.
  virtual llvm::Expected<Arguments> chooseArchitectures(const std::string &requested,
                                                        const Arguments & /*held*/,
                                                        const Installation &) const {
    return Arguments{requested};
  }
  virtual llvm::Error checkTools(const Target &, const Request &, const Installation &) const {
    return llvm::Error::success();
  }

  /// -D and -U flags for the target's own pass, and those that the host's pass gets too.
  virtual Arguments deviceMacros(const Target &) const { return {}; }
  virtual Arguments sharedMacros(const Target &) const { return {}; }
  /// What Clang defines by itself for the triple, and an editor's view of the pass must be told.
  virtual Arguments tripleMacros() const { return {}; }

  /// Adds the node that turns one source's module into code that is not linked yet.
  virtual void planUnlinkedCode(const CodeSite &, File<FileType::Ir> module) const = 0;
  /// Adds the nodes that turn a list of images into what the program holds, and notes that in
  /// `wrapped`.
  virtual void planImages(const CodeSite &, File<FileType::Ir> images,
                          node::OffloadWrapper::Images &wrapped) const = 0;
};

const TargetRules &rulesOf(TargetKind);

#define DPCXX_TARGET(kind, name, format, rules) const TargetRules &rules();
#include "phases/planning/targets.def"

} // namespace dpcxx
