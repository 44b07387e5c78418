// Names for types and variables that the host and every device pass compute alike, each alone.
// Mangled names will not do: they number lambdas, so one that only the host sees shifts the rest.
// Here a lambda or local class is known by where it is written.
#pragma once

#include <clang/AST/ASTContext.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

#include <string>

namespace dpcxx::frontend {

class Identities {
public:
  /// Lines survive preprocessing, which columns do not.
  enum class Precision { Line, Column };

  Identities(const clang::ASTContext &context, Precision precision)
      : context(context), precision(precision) {}

  std::string of(clang::QualType);
  std::string of(const clang::Decl *);
  std::string of(llvm::ArrayRef<clang::TemplateArgument>);

private:
  std::string of(const clang::APValue &);
  std::string partsOf(const clang::Type &);
  std::string partsOf(const clang::TemplateArgument &);
  std::string partsOf(const clang::APValue &);
  std::string partsOf(const clang::NamedDecl &);
  std::string parametersOf(const clang::FunctionProtoType &);
  std::string addressOf(const clang::APValue &);
  std::string referenceTo(const clang::ValueDecl *);
  std::string nameOf(const clang::NamedDecl &);
  std::string placeOf(const clang::Decl &) const;
  std::string ordinalOf(const clang::Decl &);
  std::string ordinalIn(const clang::VarDecl &, const clang::Decl &lambda) const;

  const clang::ASTContext &context;
  Precision precision;
  llvm::DenseMap<const clang::Decl *, std::string> known;
  /// The declarations being encoded, outermost first.
  llvm::SmallVector<const clang::Decl *> active;
  unsigned cycles = 0;
  /// For a scope and a kind of declaration, those at each place.
  llvm::DenseMap<std::pair<const clang::DeclContext *, unsigned>,
                 llvm::StringMap<llvm::SmallVector<const clang::Decl *, 1>>>
      siblings;
};

/// A C identifier of bounded length: a hint for people, then a hash of the identity.
std::string makeSymbol(llvm::StringRef hint, llvm::StringRef identity);

/// The name of the outermost namespace around the declaration, if any.
llvm::StringRef outermostNamespaceOf(const clang::Decl &);

/// Looks up a qualified name, such as {"sycl", "detail", "kernel_entry"}. Null if there is none.
clang::NamedDecl *lookUp(clang::ASTContext &, llvm::ArrayRef<llvm::StringRef> path);

/// For messages; holds no path.
std::string displayName(const clang::ASTContext &, clang::QualType);

} // namespace dpcxx::frontend
