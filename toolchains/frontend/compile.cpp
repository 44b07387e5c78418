// The `compile` step: Clang's front end, once for each side and target of a source file. A
// device pass may instead take what its leader offers: see sharing/target_view.hpp.
#include "phases/steps/source_steps.hpp"
#include "support/files.hpp"
#include "support/message.hpp"
#include "toolchains/frontend/header_cache/header_cache.hpp"
#include "toolchains/frontend/pass.hpp"
#include "toolchains/frontend/session/bundle.hpp"
#include "toolchains/frontend/session/dependencies.hpp"
#include "toolchains/frontend/session/session.hpp"
#include "toolchains/frontend/user_header.hpp"

#include <clang/Frontend/FrontendActions.h>
#include <clang/FrontendTool/Utils.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace dpcxx::frontend {
namespace {

using Options = step::Compile<Path>;
using step::FrontendOutput;

PassOptions passOptionsOf(const Options &given) {
  return {.side = given.side,
          .target = given.target,
          .closureLimit = given.closureLimit,
          .emitsBitcode = given.emit == FrontendOutput::Bitcode,
          .exportsFunctions = !given.noRelocatableDeviceCode,
          .allowsUnnamedKernels = !given.noUnnamedKernels,
          .instruments = given.instruments};
}

/// What a leader leaves for its followers.
struct Offer {
  std::string leader;
  /// The followers' pass names, and what became of each.
  std::vector<std::string> passes;
  std::vector<FollowerResult> results;
  std::vector<Dependency> dependencies;
  void fields(auto &message) { message(leader, passes, results, dependencies); }
};

class Compilation {
public:
  Compilation(const Options &given, Step &step, clang::CompilerInvocation &invocation)
      : given(given), step(step), invocation(invocation), options(passOptionsOf(given)),
        emit(given.emit) {}

  llvm::Error run() {
    configureLanguage(invocation, options);
    if (llvm::Error error = llvm::joinErrors(loadSource(), loadUserHeader()))
      return error;
    if (emit == FrontendOutput::Bitcode || emit == FrontendOutput::None)
      return takeOfferOrParse();
    if (emit != FrontendOutput::Native)
      invocation.getFrontendOpts().OutputFile = output();

    start();
    const std::unique_ptr<clang::FrontendAction> action = createAction();
    const bool succeeded = action && session->run(*action);
    session->reportTo(step);
    if (!succeeded)
      return llvm::Error::success();
    if (emit == FrontendOutput::Pch && options.side != Side::Plain)
      if (llvm::Error error = completeUserHeader())
        return error;
    return writeDependencies(dependencies->files);
  }

private:
  /// Standard input and bundled text reach Clang from memory.
  llvm::Error loadSource() {
    auto &inputs = invocation.getFrontendOpts().Inputs;
    if (inputs.size() != 1)
      return llvm::createStringError("this step takes exactly one source file");
    const bool isStandardInput = given.standardInput.has_value();
    const std::string name = isStandardInput ? "<stdin>" : inputs[0].getFile().str();
    sourceName = name;
    if (!isStandardInput && !llvm::sys::fs::is_regular_file(name))
      return llvm::Error::success();
    auto contents = readFile(isStandardInput ? *given.standardInput : name);
    if (!contents)
      return contents.takeError();
    llvm::StringRef text = (*contents)->getBuffer();
    clang::InputKind kind = inputs[0].getKind();
    if (isBundle(text)) {
      if (llvm::Error error = partOfBundle(text, given.pass, name).moveInto(text))
        return error;
      kind = kind.getPreprocessed();
      readsOwnText = true;
    } else if (!isStandardInput) {
      return llvm::Error::success();
    }
    source = llvm::MemoryBuffer::getMemBufferCopy(text, name);
    inputs[0] = clang::FrontendInputFile(name, kind);
    invocation.getPreprocessorOpts().addRemappedFile(name, source.get());
    invocation.getPreprocessorOpts().RetainRemappedFileBuffers = true;
    return llvm::Error::success();
  }

  llvm::Error loadUserHeader() {
    std::string &path = invocation.getPreprocessorOpts().ImplicitPCHInclude;
    if (!given.userPch.empty())
      path = given.userPch;
    if (path.empty() || (options.side == Side::Plain && !llvm::sys::fs::is_regular_file(path)))
      return llvm::Error::success();
    if (llvm::Error error = readFile(path).moveInto(userHeaderFile))
      return error;
    if (!isBundle(userHeaderFile->getBuffer()))
      return options.side == Side::Plain
                 ? llvm::Error::success()
                 : llvm::createStringError(
                       "'" + path +
                       "' was not made with -fsycl; make it again with the options of this build");
    llvm::Expected<llvm::StringRef> part =
        partOfBundle(userHeaderFile->getBuffer(), given.pass, path);
    if (!part)
      return part.takeError();
    if (!fromBytes(*part, userHeader))
      return llvm::createStringError("'" + path +
                                     "' is damaged, or from another dpcxx; make it again");
    // Clang needs it aligned.
    userHeaderFile = llvm::MemoryBuffer::getMemBufferCopy(userHeader.precompiled);
    userHeader.precompiled = userHeaderFile->getBuffer();
    return llvm::Error::success();
  }

  llvm::Error completeUserHeader() {
    auto written = readFile(output());
    if (!written)
      return written.takeError();
    // A header that continues another is used only together with it.
    madeTests.add(userHeader.tests);
    return writeFile(output(), toBytes(UserHeader{(*written)->getBuffer(), madeTests}));
  }

  std::string output() const { return given.output ? std::string(*given.output) : "-"; }

  void start() {
    // Taking a compiler apart costs time, and the process is about to end.
    llvm::BuryPointer(std::move(session));
    session = std::make_unique<Session>(invocation);
    if (!userHeader.precompiled.empty())
      session->overlayFile(invocation.getPreprocessorOpts().ImplicitPCHInclude,
                           userHeader.precompiled);
    dependencies = std::make_shared<DependencyRecorder>(
        !invocation.getPreprocessorOpts().ImplicitPCHInclude.empty());
    if (!given.includes)
      return;
    if (!given.standardInput.has_value())
      dependencies->add(sourceName, false);
    for (const auto &[path, kind] : invocation.getDependencyOutputOpts().ExtraDeps)
      dependencies->add(path, false);
    session->compiler().addDependencyCollector(dependencies);
  }

  /// For everything but a pass. Null after an error.
  std::unique_ptr<clang::FrontendAction> createAction() {
    /// With -MG a missing header is a dependency like any other.
    struct ScanAction : clang::PreprocessOnlyAction {
      void ExecuteAction() override {
        clang::CompilerInstance &compiler = getCompilerInstance();
        compiler.getPreprocessor().SetSuppressIncludeNotFoundError(
            compiler.getDependencyOutputOpts().AddMissingHeaderDeps);
        PreprocessOnlyAction::ExecuteAction();
      }
    };
    clang::CompilerInstance &compiler = session->compiler();
    if (emit == FrontendOutput::Dependencies)
      return std::make_unique<ScanAction>();
    if (emit == FrontendOutput::Preprocessed) {
      clang::PreprocessorOutputOptions &output = compiler.getPreprocessorOutputOpts();
      // Only `-E -dM` shows macros alone, and Clang takes both from the action's flag.
      output.ShowCPP = !llvm::is_contained(given.clangArguments, "-dM");
      return std::make_unique<clang::PrintPreprocessedAction>();
    }
    if (emit == FrontendOutput::Pch)
      return createUserHeaderAction(options.side, madeTests);
    compiler.LoadRequestedPlugins();
    return clang::CreateFrontendAction(compiler);
  }

  /// Says whether there was no error.
  bool executePass(PassResult &result, HeaderCache *cache) {
    result = {};
    start();
    options.earlierTests = cache ? cache->targetTests() : std::vector<const TargetTests *>();
    options.earlierTests.push_back(&userHeader.tests);
    std::unique_ptr<clang::FrontendAction> pass = createPassAction(options, result);
    if (cache)
      pass = cache->attach(*session, std::move(pass));
    const bool succeeded = session->run(*pass);
    llvm::BuryPointer(std::move(pass));
    return succeeded;
  }

  bool executeCachedPass(PassResult &result) {
    auto cache = std::make_unique<HeaderCache>(given.cacheFolder, given.clangArguments, invocation,
                                               [&] { step.announceSharedWork(); });
    bool succeeded = false;
    do
      succeeded = executePass(result, cache.get());
    while (!cache->confirm());
    cache->addDependenciesTo(*dependencies);
    explain(cache->use().describe());
    llvm::BuryPointer(std::move(cache));
    return succeeded;
  }

  void explain(std::string message) {
    if (given.verbose)
      step.report({.severity = Severity::Remark,
                   .message = std::move(message),
                   .range = {.file = sourceName}});
  }

  llvm::Error takeOfferOrParse() {
    std::string refusal;
    if (!given.offers.empty())
      refusal = given.pass + " cannot share the parse for another target with this input or flags";
    for (const std::string &path : given.offers) {
      auto contents = readFile(path);
      if (!contents)
        return contents.takeError();
      Offer offer;
      if (!fromBytes((*contents)->getBuffer(), offer))
        return llvm::createStringError("'" + path + "' is not the result of a device pass");
      for (const auto &[pass, result] : llvm::zip(offer.passes, offer.results)) {
        if (pass != given.pass)
          continue;
        if (result.obstacle.empty()) {
          explain(pass + " shares the parse for " + offer.leader);
          return writeResults(result.code, offer.dependencies, {});
        }
        refusal = pass + " cannot share the parse for " + offer.leader + ": " + result.obstacle;
      }
    }
    if (!refusal.empty())
      explain(refusal);
    return parse();
  }

  /// Whether the parse does work that a second code generator would miss.
  bool hasSideEffects() const {
    const clang::CodeGenOptions &codegen = invocation.getCodeGenOpts();
    return codegen.MacroDebugInfo || !codegen.LinkBitcodeFiles.empty() ||
           !invocation.getFrontendOpts().Plugins.empty() ||
           llvm::is_contained(given.clangArguments, "-fmodules");
  }

  llvm::Error parse() {
    Offer offer{.leader = given.pass};
    if (!readsOwnText && !hasSideEffects())
      for (const Options::Follower &follower : given.followers) {
        // The follower's own step reports what is wrong with its arguments.
        std::vector<Diagnostic> complaints;
        Step muted(complaints);
        const auto own = parseArguments(muted, follower.clangArguments);
        if (!own)
          continue;
        configureLanguage(*own, options);
        options.followers.push_back({follower.target, follower.closureLimit, own});
        offer.passes.push_back(follower.pass);
      }

    PassResult result;
    const bool succeeded = !given.cacheFolder.empty() && options.side != Side::Plain
                               ? executeCachedPass(result)
                               : executePass(result, nullptr);
    std::vector<std::string> sharers;
    for (const auto &[pass, follower] : llvm::zip(offer.passes, result.followers))
      if (follower.obstacle.empty())
        sharers.push_back(pass);
    session->reportTo(step, sharers);
    llvm::BuryPointer(std::move(session));
    if (!succeeded)
      return llvm::Error::success();
    offer.results = std::move(result.followers);
    offer.dependencies = dependencies->files;
    return writeResults(result.code, dependencies->files, offer);
  }

  llvm::Error writeResults(const PassCode &code, const std::vector<Dependency> &files,
                           const Offer &offer) const {
    if (given.kernelTable)
      if (llvm::Error error = writeFile(*given.kernelTable, toBytes(code.table)))
        return error;
    if (options.emitsBitcode)
      if (llvm::Error error = writeFile(output(), code.bitcode))
        return error;
    if (given.offer)
      if (llvm::Error error = writeFile(*given.offer, toBytes(offer)))
        return error;
    return writeDependencies(files);
  }

  llvm::Error writeDependencies(const std::vector<Dependency> &files) const {
    return given.includes ? writeFile(*given.includes, toBytes(files)) : llvm::Error::success();
  }

  const Options &given;
  Step &step;
  clang::CompilerInvocation &invocation;
  PassOptions options;
  const FrontendOutput emit;
  std::string sourceName;
  std::unique_ptr<llvm::MemoryBuffer> source, userHeaderFile;
  UserHeader userHeader;
  /// Of the precompiled header that this step makes.
  TargetTests madeTests;
  /// The source is a bundle, with a text for each pass.
  bool readsOwnText = false;
  std::shared_ptr<DependencyRecorder> dependencies;
  std::unique_ptr<Session> session;
};

llvm::Error compile(const Options &given, Step &step) {
  const std::shared_ptr<clang::CompilerInvocation> invocation =
      parseArguments(step, given.clangArguments);
  if (!invocation)
    return llvm::Error::success();
  return withLlvm(step, *invocation, [&] { return Compilation(given, step, *invocation).run(); });
}

const StepRegistration registration(compile);

} // namespace
} // namespace dpcxx::frontend
