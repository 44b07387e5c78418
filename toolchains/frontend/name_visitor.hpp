#pragma once

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeLoc.h>

namespace dpcxx::frontend {

/// Visits the declaration that each name in a piece of code was resolved to.
class NameVisitor : public clang::ConstDynamicRecursiveASTVisitor {
public:
  /// Returns false to stop.
  virtual bool visitName(const clang::NamedDecl &found, clang::SourceLocation use) = 0;

  bool VisitDeclRefExpr(const clang::DeclRefExpr *use) override {
    return visit(use->getFoundDecl(), use->getLocation());
  }
  bool VisitOverloadExpr(const clang::OverloadExpr *use) override {
    return llvm::all_of(use->decls(), [&](auto *found) { return visit(found, use->getNameLoc()); });
  }
  bool VisitUsingShadowDecl(const clang::UsingShadowDecl *use) override {
    return visit(use->getTargetDecl(), use->getLocation());
  }
  bool VisitUsingDecl(const clang::UsingDecl *use) override {
    return llvm::all_of(use->shadows(), [&](auto *shadow) { return VisitUsingShadowDecl(shadow); });
  }
  bool VisitUsingDirectiveDecl(const clang::UsingDirectiveDecl *use) override {
    return use->getNominatedNamespace()->isStdNamespace() ||
           visit(use->getNominatedNamespaceAsWritten(), use->getLocation());
  }
  bool VisitTypedefTypeLoc(clang::TypedefTypeLoc use) override {
    return visit(use.getDecl(), use.getNameLoc());
  }
  bool VisitUsingTypeLoc(clang::UsingTypeLoc use) override {
    return visit(use.getDecl(), use.getNameLoc());
  }
  bool VisitTagTypeLoc(clang::TagTypeLoc use) override {
    return visit(use.getDecl(), use.getNameLoc());
  }
  bool VisitTemplateSpecializationTypeLoc(clang::TemplateSpecializationTypeLoc use) override {
    return visit(use.getTypePtr()->getTemplateName().getAsTemplateDecl(), use.getTemplateNameLoc());
  }
  // A class that is only declared has no members.
  bool VisitMemberExpr(const clang::MemberExpr *use) override {
    return visit(use->getMemberDecl(), use->getMemberLoc());
  }
  bool VisitCXXConstructExpr(const clang::CXXConstructExpr *use) override {
    return visit(use->getConstructor(), use->getLocation());
  }

private:
  bool visit(const clang::NamedDecl *found, clang::SourceLocation use) {
    return !found || use.isInvalid() || visitName(*found, use);
  }
};

} // namespace dpcxx::frontend
