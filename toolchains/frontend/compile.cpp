// The `compile` step: Clang's front end, once for each side and target of a source file.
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
      return runPass();
    if (emit != FrontendOutput::Native)
      invocation.getFrontendOpts().OutputFile = output();

    start();
    const std::unique_ptr<clang::FrontendAction> action = createAction();
    const bool succeeded = action && session->run(*action);
    session->reportTo(step);
    return succeeded ? writeDependencies() : llvm::Error::success();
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
    if (llvm::Error error =
            partOfBundle(userHeaderFile->getBuffer(), given.pass, path).moveInto(userHeader))
      return error;
    // Clang needs it aligned.
    userHeaderFile = llvm::MemoryBuffer::getMemBufferCopy(userHeader);
    userHeader = userHeaderFile->getBuffer();
    return llvm::Error::success();
  }

  std::string output() const { return given.output ? std::string(*given.output) : "-"; }

  void start() {
    // Taking a compiler apart costs time, and the process is about to end.
    llvm::BuryPointer(std::move(session));
    session = std::make_unique<Session>(invocation);
    if (!userHeader.empty())
      session->overlayFile(invocation.getPreprocessorOpts().ImplicitPCHInclude, userHeader);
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
      return createUserHeaderAction(options.side);
    compiler.LoadRequestedPlugins();
    return clang::CreateFrontendAction(compiler);
  }

  /// Says whether there was no error.
  bool executePass(PassResult &result, HeaderCache *cache) {
    result = {};
    start();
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
    if (given.verbose)
      step.report({.severity = Severity::Remark,
                   .message = cache->use().describe(),
                   .range = {.file = sourceName}});
    llvm::BuryPointer(std::move(cache));
    return succeeded;
  }

  llvm::Error runPass() {
    PassResult result;
    const bool succeeded = !given.cacheFolder.empty() && options.side != Side::Plain
                               ? executeCachedPass(result)
                               : executePass(result, nullptr);
    session->reportTo(step);
    llvm::BuryPointer(std::move(session));
    if (!succeeded)
      return llvm::Error::success();
    if (given.kernelTable)
      if (llvm::Error error = writeFile(*given.kernelTable, toBytes(result.table)))
        return error;
    if (options.emitsBitcode)
      if (llvm::Error error = writeFile(output(), result.bitcode))
        return error;
    return writeDependencies();
  }

  llvm::Error writeDependencies() const {
    return given.includes ? writeFile(*given.includes, toBytes(dependencies->files))
                          : llvm::Error::success();
  }

  const Options &given;
  Step &step;
  clang::CompilerInvocation &invocation;
  const PassOptions options;
  const FrontendOutput emit;
  std::string sourceName;
  std::unique_ptr<llvm::MemoryBuffer> source, userHeaderFile;
  llvm::StringRef userHeader;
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
