// A layer may change a declaration of a layer below it, and Clang's format keeps only some such
// changes: those that `ASTMutationListener` reports, and of an instantiated definition only the
// body or initialiser. The others are found by comparing each loaded declaration with what it was.
// The common ones go into the manifest as amendments, and the rest refuse the layer.
#pragma once

#include "toolchains/frontend/header_cache/layer.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Decl.h>
#include <clang/Serialization/ASTDeserializationListener.h>
#include <llvm/ADT/SetVector.h>

namespace clang {
class ASTReader;
class ASTWriter;
namespace serialization {
class ModuleFile;
} // namespace serialization
} // namespace clang

namespace dpcxx::frontend {

/// `TSK_Undeclared` for what cannot be an instance of a template.
clang::TemplateSpecializationKind specializationKindOf(const clang::Decl &);

class AmendmentRecorder : public clang::ASTConsumer, clang::ASTDeserializationListener {
public:
  /// Once the amendments of the layers below are applied.
  void start();
  /// Why the layer cannot be written, or nothing. `written` are its own declarations.
  std::string refusal(llvm::ArrayRef<const clang::Decl *> written) const;
  /// Must come just before the writer runs, which then includes what the amendments refer to.
  Amendments finish(clang::ASTWriter &) const;

private:
  struct Snapshot {
    explicit Snapshot(const clang::Decl &);
    bool hasLostChange() const;

    const clang::Decl *declaration;
    clang::SourceLocation location;
    clang::TemplateSpecializationKind kind;
    size_t attributes;
    bool isImmediate = false, lacksBound = false, isUndefinedClass = false;
  };

  clang::ASTDeserializationListener *GetASTDeserializationListener() override { return this; }
  void DeclRead(clang::GlobalDeclID, const clang::Decl *) override;
  void HandleTagDeclDefinition(clang::TagDecl *) override;
  void HandleTagDeclRequiredDefinition(const clang::TagDecl *) override;

  std::vector<Snapshot> loaded;
  llvm::SetVector<const clang::TagDecl *> defined, required;
};

/// Applies those of the layer in `file`, before anything is parsed or generated.
void amend(const Amendments &, clang::ASTReader &, clang::serialization::ModuleFile &file,
           bool describesTypes);

} // namespace dpcxx::frontend
