#include "toolchains/frontend/header_cache/loading.hpp"

#include "toolchains/frontend/header_cache/amendments.hpp"
#include "toolchains/frontend/lambda_numbers.hpp"
#include "toolchains/frontend/session/session.hpp"

#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Sema.h>
#include <clang/Serialization/ASTReader.h>

namespace dpcxx::frontend {
namespace {

using namespace clang;

/// Where the compiler finds a layer, in memory. A layer names the one below it by this path.
std::string mountPointOf(size_t index) {
  return "/<header cache>/" + std::to_string(index) + ".pch";
}

/// Clang hands over a precompiled header's definitions in the order in which it stored them, which
/// would change the order of initialisation. Those that were replayed are kept from coming again.
class ReplayFilter : public MultiplexConsumer {
public:
  using MultiplexConsumer::MultiplexConsumer;

  void replay(Decl *definition) {
    replayed.insert(definition);
    MultiplexConsumer::HandleInterestingDecl(DeclGroupRef(definition));
  }

  void HandleInterestingDecl(DeclGroupRef group) override {
    if (!replayed.contains(group.getSingleDecl()))
      MultiplexConsumer::HandleInterestingDecl(group);
  }

private:
  llvm::DenseSet<const Decl *> replayed;
};

class LayeredAction : public WrapperFrontendAction {
public:
  LayeredAction(std::unique_ptr<FrontendAction> action, llvm::ArrayRef<Layer> layers,
                unsigned skippedBytes)
      : WrapperFrontendAction(std::move(action)), layers(layers), skippedBytes(skippedBytes) {}

private:
  /// Runs before the layers are loaded.
  bool BeginSourceFileAction(CompilerInstance &compiler) override {
    for (const llvm::StringRef line : llvm::split(compiler.getPreprocessor().getPredefines(), '\n'))
      if (line.starts_with("#pragma"))
        predefinedPragmas += line.str() + "\n";
    // A file goes by the name under which it is first opened. The layers hold absolute ones,
    // and open a file only when it is needed.
    for (const Layer &layer : layers)
      for (const std::string &path : layer.manifest.spelledPaths)
        if (const OptionalFileEntryRef file = compiler.getFileManager().getOptionalFileRef(path))
          compiler.getSourceManager().getMemoryBufferForFileOrNone(*file);
    return WrapperFrontendAction::BeginSourceFileAction(compiler);
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 llvm::StringRef file) override {
    std::unique_ptr<ASTConsumer> consumer =
        WrapperFrontendAction::CreateASTConsumer(compiler, file);
    if (!consumer)
      return nullptr;
    auto result = std::make_unique<ReplayFilter>(std::move(consumer));
    filter = result.get();
    return result;
  }

  void ExecuteAction() override {
    CompilerInstance &compiler = getCompilerInstance();
    Preprocessor &preprocessor = compiler.getPreprocessor();
    preprocessor.setPredefines(predefinedPragmas + preprocessor.getPredefines());
    preprocessor.setSkipMainFilePreamble(skippedBytes, /*StartOfLine=*/true);
    compiler.createSema(getTranslationUnitKind(), nullptr);
    for (const auto &[index, layer] : llvm::enumerate(layers))
      amend(layer.manifest.amendments, *compiler.getASTReader(), fileOf(index),
            compiler.getCodeGenOpts().hasReducedDebugInfo());
    for (const auto &[index, layer] : llvm::enumerate(layers))
      for (const uint64_t id : layer.manifest.numberedLambdas)
        LambdaNumbers::countAgain(*cast<CXXRecordDecl>(declaration(index, id)));
    for (const auto &[index, layer] : llvm::enumerate(layers))
      for (const auto &[id, isForDebugInfo] : layer.manifest.replayed)
        if (!isForDebugInfo || compiler.getCodeGenOpts().hasReducedDebugInfo())
          filter->replay(declaration(index, id));
    for (const uint64_t id : layers.back().manifest.unusedFields)
      compiler.getSema().UnusedPrivateFields.insert(
          cast<NamedDecl>(declaration(layers.size() - 1, id)));
    WrapperFrontendAction::ExecuteAction();
  }

  serialization::ModuleFile &fileOf(size_t index) const {
    return *getCompilerInstance().getASTReader()->getModuleManager().lookupByFileName(
        mountPointOf(index));
  }

  Decl *declaration(size_t index, uint64_t id) const {
    ASTReader &reader = *getCompilerInstance().getASTReader();
    serialization::ModuleFile &file = fileOf(index);
    return reader.GetLocalDecl(file, LocalDeclID::get(reader, file, id));
  }

  llvm::ArrayRef<Layer> layers;
  unsigned skippedBytes;
  std::string predefinedPragmas;
  ReplayFilter *filter = nullptr;
};

} // namespace

std::unique_ptr<FrontendAction> startFromLayers(Session &session, llvm::ArrayRef<Layer> layers,
                                                unsigned skippedBytes,
                                                std::unique_ptr<FrontendAction> action) {
  if (layers.empty())
    return action;
  for (const auto &[index, layer] : llvm::enumerate(layers)) {
    assert(!layer.precompiled.empty());
    assert(layer.manifest.parent == (index == 0 ? 0 : layers[index - 1].entry.checksum));
    session.overlayFile(mountPointOf(index), layer.precompiled);
  }
  session.compiler().getPreprocessorOpts().ImplicitPCHInclude = mountPointOf(layers.size() - 1);
  return std::make_unique<LayeredAction>(std::move(action), layers, skippedBytes);
}

size_t layerOf(const CompilerInstance &compiler, SourceLocation loaded) {
  assert(loaded.isFileID() && compiler.getSourceManager().isLoadedSourceLocation(loaded));
  // Each layer's locations lie below those of the layer before it.
  return llvm::count_if(compiler.getASTReader()->getModuleManager(), [&](const auto &file) {
    return loaded.getRawEncoding() < file.SLocEntryBaseOffset;
  });
}

} // namespace dpcxx::frontend
