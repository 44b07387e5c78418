#include "toolchains/frontend/session/session.hpp"

#include "support/c_strings.hpp"
#include "toolchains/frontend/sharing/host_answers.hpp"
#include "toolchains/steps/llvm_setup.hpp"

#include <llvm/Support/TargetSelect.h>
#include <llvm/Support/TimeProfiler.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace dpcxx::frontend {

std::shared_ptr<clang::CompilerInvocation> parseArguments(Step &step,
                                                          llvm::ArrayRef<std::string> arguments) {
  const std::vector<const char *> pointers = cStringsOf(arguments);

  clang::DiagnosticOptions options;
  DiagnosticRecorder recorder(options);
  clang::DiagnosticsEngine engine(clang::DiagnosticIDs::create(), options, &recorder, false);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  const bool valid = clang::CompilerInvocation::CreateFromArgs(*invocation, pointers, engine);
  for (Diagnostic &diagnostic : recorder.take())
    step.report(std::move(diagnostic));
  if (!valid)
    return nullptr;
  // The process ends with the step, and outputs may be files in memory, which cannot be renamed.
  invocation->getFrontendOpts().DisableFree = true;
  invocation->getFrontendOpts().UseTemporary = false;
  return invocation;
}

llvm::Error withLlvm(Step &step, const clang::CompilerInvocation &invocation,
                     llvm::function_ref<llvm::Error()> work) {
  llvm::InitializeAllTargets();
  llvm::InitializeAllTargetMCs();
  llvm::InitializeAllAsmPrinters();
  llvm::InitializeAllAsmParsers();
  const clang::FrontendOptions &options = invocation.getFrontendOpts();
  // Plug-ins come first, as they may add options of their own.
  if (!options.Plugins.empty() || !invocation.getCodeGenOpts().PassPlugins.empty()) {
    Session loader(invocation);
    loader.compiler().LoadRequestedPlugins();
    loader.reportTo(step);
  }
  if (llvm::Error error = applyLlvmOptions(options.LLVMArgs))
    return error;

  // Tools that read Clang's traces take this event for the root of one compilation.
  const llvm::TimeTraceScope scope("ExecuteCompiler");
  return work();
}

Session::Session(const clang::CompilerInvocation &invocation)
    : recorder(invocation.getDiagnosticOpts()),
      instance(std::make_shared<clang::CompilerInvocation>(invocation)) {
  instance.createVirtualFileSystem(llvm::vfs::getRealFileSystem(), &recorder);
  instance.createDiagnostics(&recorder, false);
  // The driver counts the errors of all passes itself.
  instance.setVerboseOutputStream(llvm::nulls());
}

void Session::overlayFile(llvm::StringRef path, llvm::StringRef bytes) {
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  auto overlay =
      llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(instance.getVirtualFileSystemPtr());
  overlay->pushOverlay(memory);
  memory->addFileNoOwn(path, 0, llvm::MemoryBufferRef(bytes, path));
  instance.setVirtualFileSystem(std::move(overlay));
}

bool Session::run(clang::FrontendAction &action) {
  instance.LoadRequestedPlugins();
  return executeWithHostAnswers(instance, action);
}

void Session::reportTo(Step &step, llvm::ArrayRef<std::string> sharers) {
  // Clang does not say which file holds damaged bitcode.
  const auto &inputs = instance.getFrontendOpts().Inputs;
  const bool readsIr = inputs.size() == 1 && inputs[0].isFile() &&
                       inputs[0].getKind().getLanguage() == clang::Language::LLVM_IR;
  for (Diagnostic &diagnostic : recorder.take()) {
    if (readsIr && diagnostic.range.file.empty())
      diagnostic.range.file = inputs[0].getFile();
    diagnostic.origins = sharers;
    step.report(std::move(diagnostic));
  }
}

} // namespace dpcxx::frontend
