// All that the driver knows of a target. Each implements this in its folder of toolchains/targets/.
#pragma once

#include "phases/graph/plan.hpp"
#include "phases/planning/installation.hpp"
#include "phases/steps/code_generation.hpp"
#include "phases/steps/link_steps.hpp"
#include "support/diagnostic.hpp"

#include <llvm/Support/Error.h>

namespace dpcxx {

struct TargetTraits {
  /// The short name that steps, fat objects and images use.
  llvm::StringRef name;
  /// The name that DPC++ prints and puts into file names. Unless the target runs on the host, it is
  /// also the triple of its device pass.
  llvm::StringRef triple;
  /// If set, it only takes that target's code further, and has its device pass and device library.
  const TargetTraits *base = nullptr;
  /// For messages: the pattern of its other names in -fsycl-targets, and of its architectures.
  llvm::StringRef aliasPattern, architectureHint;
  /// It is built when the command line names no target.
  bool isDefault = false;
  /// Its kernels are compiled for the host's triple, and linked into the program as functions.
  bool runsOnHost = false;
  /// No device of the target lets a kernel capture more bytes; 0 if there is no such limit.
  unsigned closureLimit = 0;
  /// If set, its unlinked code is no assembly but a module that a link can take. The type's name is
  /// then a value of -fsycl-device-obj, and files with its extension are inputs.
  const FileType *moduleType = nullptr;

  const TargetTraits &root() const { return base ? *base : *this; }
};

/// A place in a plan where device IR is to become a target's own code.
struct CodeSite {
  const Request &request;
  const Installation &installation;
  Plan &plan;
  Owner owner;
  std::string architecture;
  CodeOptions code;
  /// What every target's code generator is told.
  step::CodeGeneration generation;
  /// The stem of the files to make.
  std::string name;
};

struct PlannedImages {
  /// A list, with the code of each part.
  AnyFile code;
  /// For the device's own compiler.
  std::string buildOptions;
};

/// What a tool reports of a kernel.
struct KernelResources {
  unsigned registers = 0, sharedBytes = 0, stackBytes = 0, spillStoreBytes = 0, spillLoadBytes = 0;
};

/// Only the members under "The machine" may read files or variables, or start programs. The
/// planner calls none of those.
class Target {
public:
  explicit Target(TargetTraits traits) : traits(traits) {}
  virtual ~Target() = default;

  const TargetTraits traits;

  // The command line.

  /// For a name in -fsycl-targets other than the target's name and triple: the architecture that
  /// it implies, which may be empty. Nothing if it does not mean this target.
  virtual std::optional<std::string> matchAlias(llvm::StringRef) const { return std::nullopt; }
  /// Whether --offload-arch may name this.
  virtual bool isArchitecture(llvm::StringRef) const { return false; }
  /// Is offered each option of the group `for_targets`, in order. Those of its own are declared in
  /// the options.td of its folder.
  virtual void readOption(llvm::StringRef /*spelling*/, const Arguments & /*values*/,
                          TargetOptions &) const {}
  /// Takes a word of -Xsycl-target-backend.
  virtual llvm::Error addBackendOption(llvm::StringRef word, CodeOptions &code) const {
    code.backend.push_back(word.str());
    return llvm::Error::success();
  }
  /// Is shown the words of -Xsycl-target-backend=NAME first, if NAME implies an architecture.
  virtual void restrictBackendOptions(Arguments &, const std::string & /*architecture*/) const {}
  /// Called once all options are read.
  virtual void finishOptions(TargetOptions &, std::vector<Diagnostic> & /*warnings*/) const {}

  // The machine.

  /// Finds its tools, if a build has code for the target. `Installation::factsOf` gives the result.
  virtual std::any probe(const Request &) const { return {}; }
  /// A line of --version, or nothing.
  virtual std::string describeVersion(const Request &) const { return ""; }
  /// Lines of --doctor: a subject, and its state.
  virtual std::vector<std::pair<std::string, std::string>> diagnose(const Request &) const {
    return {};
  }

  // Device passes.

  /// Replaces a missing or symbolic architecture. `held` are those that the link's inputs hold.
  virtual llvm::Expected<Arguments> chooseArchitectures(const std::string &requested,
                                                        const Arguments & /*held*/,
                                                        const Installation &) const {
    return Arguments{requested};
  }
  virtual llvm::Error checkTools(const std::string & /*architecture*/, const Request &,
                                 const Installation &) const {
    return llvm::Error::success();
  }
  /// The front end's -target-cpu, if any.
  virtual std::string processorOf(const std::string &architecture) const { return architecture; }
  /// -D and -U flags for the target's own pass, and those that the host's pass gets too.
  virtual Arguments deviceMacros(const std::string & /*architecture*/) const { return {}; }
  virtual Arguments sharedMacros(const std::string & /*architecture*/) const { return {}; }
  /// What Clang defines by itself for the triple, and an editor's view of the pass must be told.
  virtual Arguments tripleMacros() const { return {}; }

  // Images.

  /// Adds the node that turns one source's module into code that is not linked yet.
  virtual AnyFile planUnlinkedCode(const CodeSite &, File<type::Ir> module) const = 0;
  /// Judges the options of a link, which include those that its objects remember.
  virtual llvm::Error checkCodeOptions(const std::string & /*architecture*/,
                                       const CodeOptions &) const {
    return llvm::Error::success();
  }
  virtual step::Parts partsOf(const CodeSite &) const { return {}; }
  /// Adds the nodes that turn the list of the images' parts into code.
  virtual PlannedImages planImages(const CodeSite &, File<type::Ir> images) const = 0;
  /// The program that reads files of `TargetTraits::moduleType`.
  virtual std::string moduleReader(const Installation &) const { return ""; }

  // `dpcxx kernels`.

  /// The words of -Xsycl-target-backend that make its tools report each kernel's resources.
  virtual Arguments resourceReportOptions() const { return {}; }
  virtual bool isResourceReport(llvm::StringRef /*toolOutput*/) const { return false; }
  virtual std::optional<KernelResources> resourcesIn(llvm::StringRef /*report*/,
                                                     const std::string & /*symbol*/) const {
    return std::nullopt;
  }
};

/// By its name or its triple.
llvm::Expected<const Target *> findTarget(llvm::ArrayRef<const Target *>, llvm::StringRef name);

} // namespace dpcxx
