#include "toolchains/frontend/header_cache/precompile.hpp"

#include "toolchains/frontend/header_cache/amendments.hpp"
#include "toolchains/frontend/header_cache/boundary.hpp"
#include "toolchains/frontend/header_cache/directives.hpp"
#include "toolchains/frontend/header_cache/kept_warnings.hpp"
#include "toolchains/frontend/header_cache/loading.hpp"
#include "toolchains/frontend/kernels/device_module.hpp"
#include "toolchains/frontend/lambda_numbers.hpp"
#include "toolchains/frontend/pass.hpp"
#include "toolchains/frontend/session/dependencies.hpp"
#include "toolchains/frontend/session/session.hpp"
#include "toolchains/frontend/sharing/test_recorder.hpp"

#include <clang/AST/DeclFriend.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Sema.h>
#include <clang/Serialization/ASTReader.h>
#include <clang/Serialization/ASTWriter.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/TimeProfiler.h>

namespace dpcxx::frontend {
namespace {

using namespace clang;

class NameRecorder : public PPCallbacks {
public:
  NameRecorder(const Preprocessor &preprocessor, Manifest &manifest)
      : preprocessor(preprocessor), manifest(manifest) {}

private:
  void InclusionDirective(SourceLocation, const Token &, llvm::StringRef name, bool,
                          CharSourceRange, OptionalFileEntryRef, llvm::StringRef, llvm::StringRef,
                          const Module *, bool, SrcMgr::CharacteristicKind) override {
    manifest.includedNames.push_back(name.str());
  }
  void HasInclude(SourceLocation, llvm::StringRef name, bool, OptionalFileEntryRef,
                  SrcMgr::CharacteristicKind) override {
    manifest.includedNames.push_back(name.str());
  }
  void MacroDefined(const Token &name, const MacroDirective *) override { change(name); }
  void MacroUndefined(const Token &name, const MacroDefinition &old,
                      const MacroDirective *) override {
    if (old)
      change(name);
  }
  void PragmaDirective(SourceLocation, PragmaIntroducerKind) override {
    manifest.poisonsNames |= llvm::is_contained(wordsOfPragma(preprocessor), "poison");
  }

  void change(const Token &name) {
    if (!isPredefined(preprocessor, name.getLocation()))
      manifest.changedMacros.insert(name.getIdentifierInfo()->getName());
  }

  const Preprocessor &preprocessor;
  Manifest &manifest;
};

/// Whether the code generator or a pass acts on it, even if nothing refers to it.
bool isActedOn(const Decl &declaration) {
  ASTContext &context = declaration.getASTContext();
  if (const auto *function = dyn_cast<FunctionDecl>(&declaration))
    return context.DeclMustBeEmitted(function) ||
           (function->doesThisDeclarationHaveABody() && isExported(*function));
  // A dynamic initialiser keeps its turn, even that of a variable that is only emitted on use.
  if (const auto *variable = dyn_cast<VarDecl>(&declaration))
    return context.DeclMustBeEmitted(variable) ||
           (variable->isThisDeclarationADefinition() &&
            (isSharedVariable(*variable) ||
             (variable->hasInit() && !variable->hasConstantInitialization())));
  return isa<FileScopeAsmDecl>(declaration);
}

bool runsAtStartUp(const VarDecl &variable) {
  return variable.isThisDeclarationADefinition() &&
         ((variable.hasInit() && !variable.hasConstantInitialization()) ||
          variable.needsDestruction(variable.getASTContext()));
}

/// Clang instantiates such a constant only at the end of the file, and folds it where it can.
bool isFoldedOnceDefined(const VarDecl &variable) {
  const ASTContext &context = variable.getASTContext();
  return variable.hasInit() && variable.getType().isConstant(context) &&
         !variable.mightBeUsableInConstantExpressions(context);
}

bool addsDebugInfo(const Decl &declaration) {
  if (const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(&declaration))
    return instance->getSpecializationKind() == TSK_ExplicitInstantiationDefinition;
  return isa<BaseUsingDecl, UsingDirectiveDecl, NamespaceAliasDecl>(declaration) &&
         !declaration.getDeclContext()->isRecord();
}

class LayerWriter : public PCHGenerator {
public:
  LayerWriter(CompilerInstance &compiler, std::shared_ptr<PCHBuffer> buffer, Manifest &manifest,
              const AmendmentRecorder &amendments, bool isInstanceLayer)
      // The probes see more than the times of files do.
      : PCHGenerator(compiler.getPreprocessor(), compiler.getModuleCache(), "", "",
                     std::move(buffer), compiler.getCodeGenOpts(), {}, /*AllowASTWithErrors=*/false,
                     /*IncludeTimestamps=*/false),
        compiler(compiler), manifest(manifest), amendments(amendments),
        isInstanceLayer(isInstanceLayer) {
    Preprocessor &preprocessor = compiler.getPreprocessor();
    auto check = std::make_unique<BoundaryCheck>(preprocessor);
    boundary = check.get();
    preprocessor.addPPCallbacks(std::move(check));
    preprocessor.addPPCallbacks(std::make_unique<NameRecorder>(preprocessor, manifest));
  }

private:
  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (const Decl *declaration : group)
      collect(*declaration);
    return true;
  }
  void HandleCXXStaticMemberVarInstantiation(VarDecl *variable) override { collect(*variable); }
  /// Later code could tell that such a friend has a body.
  void HandleTagDeclDefinition(TagDecl *tag) override {
    if (const auto *record = dyn_cast<CXXRecordDecl>(tag); record && isInstanceLayer)
      for (const FriendDecl *each : record->friends())
        if (const FunctionDecl *function =
                each->getFriendDecl() ? each->getFriendDecl()->getAsFunction() : nullptr;
            function && function->getPreviousDecl() &&
            function->isThisDeclarationInstantiatedFromAFriendDefinition() &&
            (function->isConstexpr() || function->getDeclaredReturnType()->getContainedAutoType()))
          manifest.refusal = "one defines '" + function->getNameAsString() + "' as a friend";
  }
  /// Those of the layers below.
  void HandleInterestingDecl(DeclGroupRef) override {}

  void collect(const Decl &declaration) {
    if (declaration.isTemplated())
      return;
    declarations.insert(&declaration);
    if (const auto *named = dyn_cast<FriendDecl>(&declaration))
      if (const auto *function = dyn_cast_or_null<FunctionDecl>(named->getFriendDecl()))
        collect(*function);
    if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(declaration))
      for (const Decl *member : cast<DeclContext>(declaration).noload_decls())
        collect(*member);
  }

  void HandleTranslationUnit(ASTContext &context) override {
    recordNames();
    LambdaNumbers lambdas;
    lambdas.update(context);
    for (const Decl *declaration : declarations)
      if (const auto *variable = dyn_cast<VarDecl>(declaration);
          variable && isInstanceLayer &&
          (runsAtStartUp(*variable) || isFoldedOnceDefined(*variable)))
        manifest.refusal = "'" + variable->getNameAsString() + "' would be initialised earlier";
    if (manifest.refusal.empty())
      manifest.refusal = boundary->refusal(compiler.getSema());
    if (manifest.refusal.empty())
      manifest.refusal = amendments.refusal(declarations.getArrayRef());
    if (!manifest.refusal.empty() || compiler.getDiagnostics().hasErrorOccurred())
      return;
    manifest.amendments = amendments.finish(getWriter());
    PCHGenerator::HandleTranslationUnit(context);
    if (!hasEmittedPCH())
      return;
    for (const Decl *declaration : declarations)
      if (const bool isNeeded = isActedOn(*declaration); isNeeded || addsDebugInfo(*declaration))
        manifest.replayed.push_back({idOf(declaration), !isNeeded});
    for (const NamedDecl *field : compiler.getSema().UnusedPrivateFields)
      manifest.unusedFields.push_back(idOf(field));
    for (const CXXRecordDecl *lambda : lambdas.inOpenScopes)
      if (getWriter().wasDeclEmitted(lambda))
        manifest.numberedLambdas.push_back(idOf(lambda));
  }

  uint64_t idOf(const Decl *declaration) {
    return getWriter().getDeclID(declaration).getRawValue();
  }

  bool isGuarded(FileEntryRef file) const {
    Preprocessor &preprocessor = compiler.getPreprocessor();
    HeaderSearch &search = preprocessor.getHeaderSearchInfo();
    if (!search.isFileMultipleIncludeGuarded(file))
      return false;
    HeaderFileInfo header = *search.getExistingFileInfo(file);
    const IdentifierInfo *guard = header.getControllingMacro(search.getExternalLookup());
    return header.isPragmaOnce || (guard && preprocessor.isMacroDefined(guard));
  }

  /// A project may undefine the guards of its own headers.
  bool mayBeReadAgain(FileEntryRef file) const {
    return !isGuarded(file) || compiler.getPreprocessor().getHeaderSearchInfo().getFileDirFlavor(
                                   file) == SrcMgr::C_User;
  }

  void recordNames() {
    Preprocessor &preprocessor = compiler.getPreprocessor();
    for (const auto &identifier : preprocessor.getIdentifierTable())
      manifest.mentioned.insert(identifier.getKey());
    if (preprocessor.getCounterValue() != 0)
      manifest.changedMacros.insert("__COUNTER__");
    const SourceManager &sources = compiler.getSourceManager();
    for (const auto &[file, contents] :
         llvm::make_range(sources.fileinfo_begin(), sources.fileinfo_end())) {
      if (!contents->BufferOverridden &&
          (!survivesPrecompiling(file.getName()) || mayBeReadAgain(file)))
        manifest.spelledPaths.emplace_back(file.getName());
      if (isGuarded(file))
        manifest.guardedPaths.insert(file.getName());
    }
    for (NameSet *names : {&manifest.mentioned, &manifest.changedMacros, &manifest.guardedPaths})
      names->sort();
    llvm::sort(manifest.includedNames);
    manifest.includedNames.erase(llvm::unique(manifest.includedNames),
                                 manifest.includedNames.end());
  }

  CompilerInstance &compiler;
  Manifest &manifest;
  const AmendmentRecorder &amendments;
  const bool isInstanceLayer;
  const BoundaryCheck *boundary;
  llvm::SetVector<const Decl *> declarations;
};

/// Clang would leave those of the layers below to the end of the file.
void takeOverPendingInstantiations(CompilerInstance &compiler) {
  llvm::SmallVector<Sema::PendingImplicitInstantiation> pending;
  compiler.getASTReader()->ReadPendingInstantiations(pending);
  for (const auto &[declaration, place] : pending) {
    if (auto *function = dyn_cast<FunctionDecl>(declaration))
      function->setInstantiationIsPending(true);
    compiler.getSema().PendingInstantiations.emplace_back(declaration, place);
  }
}

class PrecompileAction : public ASTFrontendAction {
public:
  PrecompileAction(std::shared_ptr<PCHBuffer> buffer, Manifest &manifest, bool isInstanceLayer)
      : buffer(std::move(buffer)), manifest(manifest), isInstanceLayer(isInstanceLayer) {}

private:
  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 llvm::StringRef) override {
    auto recorder = std::make_unique<AmendmentRecorder>();
    amendments = recorder.get();
    std::vector<std::unique_ptr<ASTConsumer>> consumers;
    consumers.push_back(std::move(recorder));
    consumers.push_back(
        std::make_unique<LayerWriter>(compiler, buffer, manifest, *amendments, isInstanceLayer));
    return std::make_unique<MultiplexConsumer>(std::move(consumers));
  }

  void ExecuteAction() override {
    const TestRecorder *recorder = enableSycl(getCompilerInstance());
    amendments->start();
    if (isInstanceLayer)
      takeOverPendingInstantiations(getCompilerInstance());
    ASTFrontendAction::ExecuteAction();
    if (recorder)
      manifest.targetTests = recorder->tests();
  }

  std::shared_ptr<PCHBuffer> buffer;
  Manifest &manifest;
  const bool isInstanceLayer;
  AmendmentRecorder *amendments = nullptr;
};

} // namespace

std::string precompile(const CompilerInvocation &flags, llvm::ArrayRef<Layer> below,
                       llvm::StringRef folder, llvm::StringRef directives, bool keepsWarnings,
                       Manifest &manifest) {
  const llvm::TimeTraceScope scope("PrecompileHeaders", directives);
  auto session = std::make_unique<Session>(flags);
  // The pass repeats what is wrong with the options.
  session->diagnostics().take();
  WarningKeeper warnings(*session);
  CompilerInstance &compiler = session->compiler();
  llvm::SmallString<128> path(folder);
  llvm::sys::path::append(path, LayerFileName + " " + llvm::Twine(below.size()) + ">");
  compiler.getFrontendOpts().Inputs = {FrontendInputFile(path, Language::CXX)};
  compiler.getPreprocessorOpts().RetainRemappedFileBuffers = false;
  compiler.getPreprocessorOpts().addRemappedFile(
      path, llvm::MemoryBuffer::getMemBufferCopy(directives, path).release());
  compiler.getLangOpts().CompilingPCH = true;
  const auto files = llvm::makeIntrusiveRefCnt<ProbingFileSystem>();
  compiler.setVirtualFileSystem(files);
  const auto dependencies = std::make_shared<DependencyRecorder>(false);
  compiler.addDependencyCollector(dependencies);

  const auto buffer = std::make_shared<PCHBuffer>();
  session->run(*startFromLayers(
      *session, below, 0,
      std::make_unique<PrecompileAction>(buffer, manifest, directives.empty() && !below.empty())));
  warnings.finish(keepsWarnings, manifest);
  llvm::BuryPointer(std::move(session));

  manifest.parent = below.empty() ? 0 : below.back().entry.checksum;
  manifest.probes = std::move(files->probes);
  manifest.dependencies = dependencies->files;
  llvm::erase_if(manifest.dependencies, [](const Dependency &file) {
    return llvm::sys::path::filename(file.path).starts_with(LayerFileName);
  });
  if (manifest.refusal.empty() && !buffer->IsComplete)
    manifest.refusal = "Clang did not precompile the headers";
  return manifest.refusal.empty() ? std::string(buffer->Data.begin(), buffer->Data.end()) : "";
}

} // namespace dpcxx::frontend
