#include "toolchains/frontend/header_cache/later_declarations.hpp"

#include "toolchains/frontend/header_cache/amendments.hpp"
#include "toolchains/frontend/header_cache/boundary.hpp"
#include "toolchains/frontend/session/diagnostic_recorder.hpp"

#include <clang/AST/ASTMutationListener.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Serialization/ASTDeserializationListener.h>

namespace dpcxx::frontend {
namespace {

using namespace clang;

bool isOld(const Decl &declaration) { return declaration.getCanonicalDecl()->isFromASTFile(); }

bool needsNewClass(const TemplateArgument &);

/// Whether no type that is made of old entities alone can be this one, or match it as a pattern.
bool needsNewClass(QualType type) {
  type = type.getCanonicalType();
  while (type->isPointerType() || type->isReferenceType())
    type = type->getPointeeType();
  const auto anyNeeds = [](llvm::ArrayRef<TemplateArgument> arguments) {
    return llvm::any_of(arguments, [](const auto &argument) { return needsNewClass(argument); });
  };
  if (const auto *pattern = dyn_cast<TemplateSpecializationType>(type)) {
    const auto *primary =
        dyn_cast_or_null<ClassTemplateDecl>(pattern->getTemplateName().getAsTemplateDecl());
    return primary && (!isOld(*primary) || anyNeeds(pattern->template_arguments()));
  }
  const TagDecl *tag = type->getAsTagDecl();
  if (const auto *instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(tag))
    return !isOld(*instance->getSpecializedTemplate()) ||
           anyNeeds(instance->getTemplateArgs().asArray());
  // A member of a class template is new only if the class is.
  return tag && !isOld(*tag) && !tag->getDeclContext()->isRecord() &&
         !tag->getParentFunctionOrMethod();
}

bool needsNewClass(const TemplateArgument &argument) {
  if (argument.getKind() == TemplateArgument::Pack)
    return llvm::any_of(argument.pack_elements(),
                        [](const auto &element) { return needsNewClass(element); });
  return argument.getKind() == TemplateArgument::Type && needsNewClass(argument.getAsType());
}

bool needsNewClass(const TemplateArgumentList &arguments) {
  return llvm::any_of(arguments.asArray(),
                      [](const auto &argument) { return needsNewClass(argument); });
}

bool isInsideNewClass(const Decl &declaration) {
  for (const DeclContext *scope = declaration.getDeclContext(); scope->isRecord();
       scope = scope->getParent())
    if (needsNewClass(declaration.getASTContext().getCanonicalTagType(cast<TagDecl>(scope))))
      return true;
  return false;
}

/// Whether a declaration tells the front end more about an entity than the earlier ones did.
bool addsTo(const NamedDecl &declaration) {
  if (llvm::any_of(declaration.attrs(),
                   [](const Attr *each) { return !each->isInherited() && !each->isImplicit(); }))
    return true;
  if (const FunctionDecl *function = declaration.getAsFunction();
      declaration.getFriendObjectKind() && function)
    return function->isThisDeclarationADefinition() ||
           function->isThisDeclarationInstantiatedFromAFriendDefinition();
  if (declaration.getFriendObjectKind() || isa<TypedefNameDecl, NamespaceAliasDecl>(declaration))
    return false;
  if (const auto *tag = dyn_cast<TagDecl>(&declaration))
    return tag->isThisDeclarationADefinition();
  const auto *function = dyn_cast<FunctionDecl>(&declaration);
  return !function || function->isConstexpr() || function->isTemplated() ||
         function->getDeclaredReturnType()->getContainedAutoType() ||
         !function->getFirstDecl()->isInIdentifierNamespace(Decl::IDNS_Ordinary |
                                                            Decl::IDNS_Member) ||
         llvm::any_of(function->parameters(), [](const ParmVarDecl *parameter) {
           return parameter->hasDefaultArg() && !parameter->hasInheritedDefaultArg();
         });
}

class Check : public ASTConsumer, ASTMutationListener, ASTDeserializationListener {
public:
  Check(CompilerInstance &compiler, const NameSet &mentioned, std::string &obstacle)
      : compiler(compiler), mentioned(mentioned), obstacle(obstacle) {}

private:
  ASTMutationListener *GetASTMutationListener() override { return this; }
  ASTDeserializationListener *GetASTDeserializationListener() override { return this; }

  /// Friends and declarations in blocks come only this way. They are not finished yet.
  void AddedVisibleDecl(const DeclContext *scope, const Decl *declaration) override {
    if (scope->isFileContext())
      unchecked.push_back(declaration);
  }

  /// An explicit instantiation of a function or variable only changes the kind of an instance.
  void DeclRead(GlobalDeclID, const Decl *declaration) override {
    if (specializationKindOf(*declaration) == TSK_ImplicitInstantiation)
      instances.push_back(declaration);
  }

  void HandleInterestingDecl(DeclGroupRef) override {}

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    llvm::append_range(unchecked, group);
    checkAll();
    return obstacle.empty();
  }

  void HandleTranslationUnit(ASTContext &) override {
    checkAll();
    for (const Decl *instance : instances)
      if (isa<FunctionDecl, VarDecl>(instance) &&
          specializationKindOf(*instance) != TSK_ImplicitInstantiation)
        refuse(cast<NamedDecl>(*instance));
    if (hasOpenPragma(compiler.getSema()))
      obstacle = "a pragma is in force at the end of the file";
  }

  void checkAll() {
    while (!unchecked.empty()) {
      const Decl &declaration = *unchecked.pop_back_val();
      if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl>(declaration))
        llvm::append_range(unchecked, cast<DeclContext>(declaration).noload_decls());
      else if (const auto *named = dyn_cast<NamedDecl>(&declaration); named && mayReach(*named))
        refuse(*named);
    }
  }

  bool mayReach(const NamedDecl &declaration) const {
    if (declaration.isFromASTFile() || declaration.isImplicit() || !isMentioned(declaration) ||
        (specializationKindOf(declaration) == TSK_ImplicitInstantiation &&
         !declaration.getFriendObjectKind()) ||
        isInsideNewClass(declaration))
      return false;
    if (const auto *record = dyn_cast<ClassTemplateSpecializationDecl>(&declaration))
      return isOld(*record->getSpecializedTemplate()) && !needsNewClass(record->getTemplateArgs());
    if (const auto *variable = dyn_cast<VarTemplateSpecializationDecl>(&declaration))
      return isOld(*variable->getSpecializedTemplate()) &&
             !needsNewClass(variable->getTemplateArgs());
    const auto *function = dyn_cast<FunctionDecl>(&declaration);
    if (function && function->getPrimaryTemplate() && !function->getFriendObjectKind())
      return isOld(*function->getPrimaryTemplate()) &&
             !needsNewClass(*function->getTemplateSpecializationArgs());
    if (isOld(declaration))
      return addsTo(declaration);
    if (declaration.getFriendObjectKind())
      return false;
    const DeclContext *scope = declaration.getDeclContext()->getRedeclContext();
    // Any other member that is declared outside its class specialises one of a template.
    if (scope->isRecord())
      return true;
    while (scope->isInlineNamespace() && !isOld(*cast<Decl>(scope)))
      scope = scope->getParent()->getRedeclContext();
    return (scope->isTranslationUnit() || isOld(*cast<Decl>(scope))) &&
           (scope->isStdNamespace() || declaration.getAsFunction() || isa<UsingDecl>(declaration));
  }

  /// A special member goes by its class.
  bool isMentioned(const NamedDecl &declaration) const {
    if (const IdentifierInfo *name = declaration.getIdentifier())
      return mentioned.contains(name->getName());
    if (const TemplateDecl *guided = declaration.getDeclName().getCXXDeductionGuideTemplate())
      return isMentioned(*guided);
    if (const auto *record = dyn_cast<CXXRecordDecl>(declaration.getDeclContext()))
      return !record->getIdentifier() || isMentioned(*record);
    return declaration.getDeclName().getNameKind() == DeclarationName::CXXOperatorName;
  }

  void refuse(const NamedDecl &declaration) {
    if (obstacle.empty())
      obstacle = withPlace("'" + declaration.getNameAsString() + "' might change their templates",
                           positionOf(compiler.getSourceManager(), declaration.getLocation()));
  }

  CompilerInstance &compiler;
  const NameSet &mentioned;
  std::string &obstacle;
  llvm::SmallVector<const Decl *> unchecked, instances;
};

class CheckedAction : public WrapperFrontendAction {
public:
  CheckedAction(const NameSet &mentioned, std::string &obstacle,
                std::unique_ptr<FrontendAction> action)
      : WrapperFrontendAction(std::move(action)), mentioned(mentioned), obstacle(obstacle) {}

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 llvm::StringRef file) override {
    std::vector<std::unique_ptr<ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<Check>(compiler, mentioned, obstacle));
    consumers.push_back(WrapperFrontendAction::CreateASTConsumer(compiler, file));
    return consumers.back() ? std::make_unique<MultiplexConsumer>(std::move(consumers)) : nullptr;
  }

  const NameSet &mentioned;
  std::string &obstacle;
};

} // namespace

std::unique_ptr<FrontendAction> checkLaterDeclarations(const NameSet &mentioned,
                                                       std::string &obstacle,
                                                       std::unique_ptr<FrontendAction> action) {
  return std::make_unique<CheckedAction>(mentioned, obstacle, std::move(action));
}

} // namespace dpcxx::frontend
