// The header cache starts a pass from precompiled layers that hold what the file begins with. The
// pass must give what it would give without them. This is why it does.
//
// A layer is made by compiling some directives on top of the layers below it. Its key covers those
// directives, the layers below and the flags, so its input is the pass's own. There are four kinds.
//
// PROJECT LAYERS hold the main file's leading directives, verbatim and in order, and the pass goes
// on at the byte after them. They are cut only between whole conditionals. They are compiled with
// all the flags of the pass and in its working folder, and beside the main file if a quoted include
// could look there. Only comments are left out, and only if they give no warning.
//
// LIBRARY LAYERS lie below those, and hold system headers and then <sycl/sycl.hpp>. A pass that
// has them still reads its file from the first byte, and finds those headers included already. So
// they have been moved up, which is allowed only if `Scan`, a real preprocessor, finds nothing on
// the way to <sycl/sycl.hpp> but such headers and directives; no token and no pragma.
//  - All the headers on the way are in the layers, before anything of SYCL's. They keep their
//    order, but for a last run of the standard library's, which the standard lets come in any
//    order. It also lets them come twice; any other must have an include guard.
//  - A directive and a header act on each other only through the names of macros. They commute if
//    the headers never mention a name that the directive sets, and never set one that it looks up.
//    The manifest has both sets. The same test decides which -D options a layer is built with.
//  - The project's include folders hold no name that the headers ask for, and the headers are
//    silent under -Weverything, so no project's folders or warning flags can matter.
//
// NESTED LAYERS lie among the project's. Each holds one header that the file reaches through
// others, as `common.hpp` through `a.hpp`, and is made like a project layer, beside the header that
// includes it. It too is moved up past directives alone, which the pass still reads: a preprocessor
// that starts from the layers below finds no token, pragma or diagnostic on the way. The header
// must have a guard, commute with those directives, and read none of the files that hold them.
//
// THE INSTANCE LAYER is the last, and holds the template instances that the others have left to the
// end of the file. later_declarations.hpp says when the pass may use it. It is refused if an
// instance has a dynamic initialiser, or is a constant or a friend's body that later code could
// look into. One difference remains. Clang generates instances in another order, and knows that a
// call cannot throw only if it has generated the callee, so a landing pad that nothing can reach
// may come or go.
//
// What else a compile depends on:
//  - Files. Each path that Clang tried is probed before it is read, and again before each use of
//    the layer: so also a missing one (__has_include, a new file that hides a header), and a link
//    (#pragma once). Contents are compared unless times that are old enough vouch for them. A layer
//    is dropped if a file changes while it is built or used, or has unsaved changes in an editor.
//  - The compile itself. A layer that expands __DATE__, __BASE_FILE__, __INCLUDE_LEVEL__ or the
//    like is refused. Clang carries __COUNTER__ over, and the manifest the spelling of paths.
//  - Clang's state between two declarations. Its format keeps macros, include guards, the syntax
//    tree and pending instantiations, and its own validation stays on. `BoundaryCheck` refuses a
//    layer after which a pragma might still act. The manifest adds the fields that may turn out
//    unused, the lambdas that have taken a mangling number, the files for the depfile, and the
//    definitions that need no use to be emitted (globals, SYCL_EXTERNAL functions), which are
//    replayed in their order. amendments.hpp covers what a layer does to those below it.
//  - Points of instantiation. A layer leaves templates, and so kernels, to the instance layer or
//    the end of the file. Only one of standard and SYCL headers alone instantiates what these use
//    themselves: its end is a point of instantiation too, and [temp.point] requires all to agree.
//  - Diagnostics. A layer that gives one is refused, unless kept_warnings.hpp can repeat it. One
//    that the pass gives inside a layer would show another chain of includes, so the pass runs
//    again without that layer.
#pragma once

#include "toolchains/frontend/header_cache/layer.hpp"
#include "toolchains/frontend/header_cache/scan.hpp"

#include <functional>

namespace dpcxx::frontend {

class DependencyRecorder;
struct Segment;

/// What the cache did for one pass.
struct HeaderCacheUse {
  unsigned layers = 0;
  bool wasFilled = false;
  /// Why there were no layers, or no more.
  std::string reason;
  /// Why they lack their template instances.
  std::string instancesReason;

  std::string describe() const;
};

class HeaderCache {
public:
  /// Finds or builds the layers for a compile. `onSharedWork` is called before the lowest library
  /// layer is built, which other compiles wait for.
  HeaderCache(llvm::StringRef folder, llvm::ArrayRef<std::string> arguments,
              const clang::CompilerInvocation &, std::function<void()> onSharedWork);

  /// Makes a pass, whose session has not run yet, start from the layers.
  std::unique_ptr<clang::FrontendAction> attach(Session &, std::unique_ptr<clang::FrontendAction>);
  /// After the pass: whether its result stands. If not, it must run again, with fewer layers.
  bool confirm();

  void addDependenciesTo(DependencyRecorder &) const;
  std::vector<const TargetTests *> targetTests() const;
  HeaderCacheUse use() const {
    return {static_cast<unsigned>(layers.size()), wasFilled, reason, instancesReason};
  }

private:
  /// Where a layer lies whose includes cannot look beside it.
  static constexpr llvm::StringLiteral NoFolder = "/<header cache>";
  static constexpr llvm::StringLiteral Waiting =
      "new or changed headers are cached when they come again";
  static constexpr llvm::StringLiteral ForDiagnostics =
      "a diagnostic must show the real chain of includes";

  /// Whether a library layer holds other headers than the standard's and SYCL's.
  enum class Origin { Standard, Mixed };

  llvm::Error addLibraryLayers();
  llvm::Error addLibraryLayer(llvm::ArrayRef<std::string> headers, std::vector<MacroOption> &,
                              Origin);
  llvm::Error checkCommutes(const Manifest &) const;
  llvm::Error addProjectLayers();
  std::string folderOf(const Segment &) const;
  bool addNestedLayer(std::string &key, const Segment &);
  llvm::Error addInstanceLayer();
  std::optional<Layer> loadUnchanged(llvm::StringRef key) const;

  std::optional<Layer> load(llvm::StringRef key) const;
  bool isFinished(const Layer &) const;
  llvm::Expected<Layer> build(llvm::StringRef key, const clang::CompilerInvocation &,
                              llvm::StringRef folder, llvm::StringRef directives);
  void noteSeen(llvm::StringRef key, llvm::ArrayRef<std::string> changedPaths) const;

  void observe(const clang::CompilerInstance &, clang::DiagnosticsEngine::Level,
               const clang::Diagnostic &);
  void keepLayers(size_t count, llvm::StringRef why);

  DiskStore store;
  CacheFlags flags;
  std::function<void()> onSharedWork;
  std::optional<Scan> scan;
  std::vector<Layer> layers;
  /// For each layer, how much of the main file it and those below stand for.
  std::vector<unsigned> ends;
  /// For each nested layer, the files that lead to it.
  std::vector<std::vector<Probe>> ways;
  /// Set once they are settled.
  std::optional<size_t> libraryLayers;
  bool wasFilled = false;
  std::string reason, instancesReason;
  /// The checksum of the last layer that this compile has built.
  uint64_t lastBuilt = 0;
  /// Set while the last layer is the instance layer. If the file cannot use that, the reason is
  /// stored under this key.
  std::string obstacleKey;

  /// A file whose warnings rule out some layers would be compiled twice in every build. So the
  /// number that it can use is stored under this key, until it compiles in silence.
  std::string limitKey;
  size_t limit = SIZE_MAX;
  /// Of the pass that runs.
  struct Observations {
    size_t usableLayers = SIZE_MAX;
    std::string laterDeclaration;
    bool hasDiagnostic = false, hasError = false, isInError = false;
  } observed;
};

} // namespace dpcxx::frontend
