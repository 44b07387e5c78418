#include "toolchains/frontend/header_cache/precompile.hpp"

#include "toolchains/frontend/kernels/kernel_attributes.hpp"
#include "toolchains/frontend/session/dependencies.hpp"
#include "toolchains/frontend/session/session.hpp"

#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Serialization/ASTWriter.h>
#include <llvm/Support/TimeProfiler.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace dpcxx::frontend {
namespace {

using namespace clang;

/// Notes each path before Clang reads it, so that a header that changes meanwhile is caught later.
class ProbingFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  explicit ProbingFileSystem(Manifest &manifest)
      : ProxyFileSystem(llvm::vfs::getRealFileSystem()), manifest(manifest) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override {
    note(path.str());
    return ProxyFileSystem::status(path);
  }
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const llvm::Twine &path) override {
    note(path.str());
    return ProxyFileSystem::openFileForRead(path);
  }

  void addInclusion(FileEntryRef includer, FileEntryRef included) {
    std::vector<uint32_t> &includes =
        manifest.probes[files.lookup(includer.getUniqueID())].includes;
    if (const uint32_t index = files.lookup(included.getUniqueID());
        !llvm::is_contained(includes, index))
      includes.push_back(index);
  }

private:
  void note(const std::string &path) {
    if (!seen.insert(path).second)
      return;
    llvm::sys::fs::UniqueID identity;
    manifest.probes.push_back(Probe::of(path, &identity));
    if (manifest.probes.back().size >= 0)
      files.try_emplace(identity, manifest.probes.size() - 1);
  }

  Manifest &manifest;
  llvm::StringSet<> seen;
  llvm::DenseMap<llvm::sys::fs::UniqueID, uint32_t> files;
};

class IncludeRecorder : public PPCallbacks {
public:
  IncludeRecorder(const SourceManager &sources, ProbingFileSystem &files, Manifest &manifest)
      : sources(sources), files(files), manifest(manifest) {}

  void InclusionDirective(SourceLocation hash, const Token &, llvm::StringRef name, bool,
                          CharSourceRange, OptionalFileEntryRef file, llvm::StringRef,
                          llvm::StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    manifest.includedNames.push_back(name.str());
    if (const auto includer = sources.getFileEntryRefForID(sources.getFileID(hash));
        includer && file)
      files.addInclusion(*includer, *file);
  }
  void HasInclude(SourceLocation, llvm::StringRef name, bool, OptionalFileEntryRef,
                  SrcMgr::CharacteristicKind) override {
    manifest.includedNames.push_back(name.str());
  }

private:
  const SourceManager &sources;
  ProbingFileSystem &files;
  Manifest &manifest;
};

class PrecompileAction : public ASTFrontendAction {
public:
  PrecompileAction(ProbingFileSystem &files, Manifest &manifest)
      : files(files), manifest(manifest) {}

  const std::shared_ptr<PCHBuffer> buffer = std::make_shared<PCHBuffer>();

private:
  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 llvm::StringRef) override {
    return std::make_unique<PCHGenerator>(compiler.getPreprocessor(), compiler.getModuleCache(), "",
                                          "", buffer, compiler.getCodeGenOpts(),
                                          compiler.getFrontendOpts().ModuleFileExtensions);
  }

  void ExecuteAction() override {
    CompilerInstance &compiler = getCompilerInstance();
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<IncludeRecorder>(compiler.getSourceManager(), files, manifest));
    enableKernelAttributes(compiler);
    ASTFrontendAction::ExecuteAction();
    for (const auto &identifier : compiler.getPreprocessor().getIdentifierTable())
      manifest.words.push_back(Manifest::hashOf(identifier.getKey()));
  }

  ProbingFileSystem &files;
  Manifest &manifest;
};

} // namespace

llvm::Expected<std::string> precompileSyclHeader(const CompilerInvocation &flags,
                                                 Manifest &manifest) {
  const llvm::TimeTraceScope scope("PrecompileHeaders");
  auto session = std::make_unique<Session>(flags);
  CompilerInstance &compiler = session->compiler();
  compiler.getFrontendOpts().Inputs = {FrontendInputFile(
      llvm::MemoryBufferRef("#include <sycl/sycl.hpp>\n", "<header cache>"), Language::CXX)};
  compiler.getLangOpts().CompilingPCH = true;
  compiler.getLangOpts().PCHInstantiateTemplates = true;
  const auto files = llvm::makeIntrusiveRefCnt<ProbingFileSystem>(manifest);
  compiler.setVirtualFileSystem(files);
  const auto dependencies = std::make_shared<DependencyRecorder>(false);
  compiler.addDependencyCollector(dependencies);

  PrecompileAction action(*files, manifest);
  const bool succeeded = session->run(action) && action.buffer->IsComplete;
  const std::vector<Diagnostic> diagnostics = session->diagnostics().take();
  llvm::BuryPointer(std::move(session));
  // Even a warning rules the entry out: a compile that used it would not repeat the warning.
  if (!succeeded || !diagnostics.empty())
    return llvm::createStringError(
        "the headers do not compile cleanly by themselves" +
        (diagnostics.empty() ? "" : " (" + diagnostics.front().message + ")"));

  manifest.dependencies = dependencies->records();
  llvm::sort(manifest.words);
  llvm::sort(manifest.includedNames);
  manifest.includedNames.erase(llvm::unique(manifest.includedNames), manifest.includedNames.end());
  return std::string(action.buffer->Data.begin(), action.buffer->Data.end());
}

} // namespace dpcxx::frontend
