#include "toolchains/frontend/header_cache/amendments.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/Serialization/ASTReader.h>
#include <clang/Serialization/ASTWriter.h>

namespace dpcxx::frontend {

using namespace clang;

TemplateSpecializationKind specializationKindOf(const Decl &declaration) {
  if (const auto *function = dyn_cast<FunctionDecl>(&declaration))
    return function->getTemplateSpecializationKind();
  if (const auto *variable = dyn_cast<VarDecl>(&declaration))
    return variable->getTemplateSpecializationKind();
  if (const auto *record = dyn_cast<CXXRecordDecl>(&declaration))
    return record->getTemplateSpecializationKind();
  return TSK_Undeclared;
}

AmendmentRecorder::Snapshot::Snapshot(const Decl &declaration)
    : declaration(&declaration), location(declaration.getLocation()),
      kind(specializationKindOf(declaration)), attributes(llvm::range_size(declaration.attrs())) {
  if (const auto *function = dyn_cast<FunctionDecl>(&declaration))
    isImmediate = function->BodyContainsImmediateEscalatingExpressions();
  // A deduced type is read after its variable.
  if (const auto *variable = dyn_cast<VarDecl>(&declaration))
    lacksBound = !variable->getType().isNull() && variable->getType()->isIncompleteArrayType();
  if (const auto *record = dyn_cast<CXXRecordDecl>(&declaration))
    isUndefinedClass = !record->isCompleteDefinition();
}

bool AmendmentRecorder::Snapshot::hasLostChange() const {
  // Clang keeps the kind that a class is instantiated with, and may not have applied that yet.
  if (isUndefinedClass)
    return false;
  const Snapshot now(*declaration);
  const bool isInstance = isTemplateInstantiation(now.kind) && !declaration->isTemplated();
  return (now.kind != kind && now.kind != TSK_ImplicitInstantiation) ||
         now.isImmediate != isImmediate || (isInstance && now.attributes != attributes);
}

void AmendmentRecorder::DeclRead(GlobalDeclID, const Decl *declaration) {
  if (isa<FunctionDecl, VarDecl, CXXRecordDecl>(declaration) && !isa<ParmVarDecl>(declaration))
    loaded.emplace_back(*declaration);
}

void AmendmentRecorder::HandleTagDeclDefinition(TagDecl *tag) {
  if (tag->isFromASTFile())
    defined.insert(tag);
}

void AmendmentRecorder::HandleTagDeclRequiredDefinition(const TagDecl *tag) {
  if (tag->isFromASTFile())
    required.insert(tag);
}

void AmendmentRecorder::start() {
  for (Snapshot &snapshot : loaded)
    snapshot = Snapshot(*snapshot.declaration);
}

std::string AmendmentRecorder::refusal(llvm::ArrayRef<const Decl *> written) const {
  const auto describe = [](const Decl *changed) {
    return "a header changes an earlier one's instance of '" +
           cast<NamedDecl>(changed)->getNameAsString() + "'";
  };
  for (const Decl *declaration : written)
    if (const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(declaration);
        instance && isTemplateInstantiation(instance->getSpecializationKind()))
      if (const CXXRecordDecl *definition = instance->getDefinition();
          definition && definition->isFromASTFile() && !defined.contains(definition))
        return describe(instance);
  // Looking at a declaration may load more.
  for (size_t index = 0; index < loaded.size(); ++index)
    if (const Snapshot before = loaded[index]; before.hasLostChange())
      return describe(before.declaration);
  return "";
}

Amendments AmendmentRecorder::finish(ASTWriter &writer) const {
  Amendments found;
  const auto idOf = [&](const Decl *each) { return writer.GetDeclRef(each).getRawValue(); };
  const auto restate = [&](const VarDecl *variable) {
    found.variables.push_back(
        {idOf(variable), writer.GetOrCreateTypeID(variable->getASTContext(), variable->getType()),
         variable->getName().str()});
  };
  for (const TagDecl *tag : required)
    found.requiredClasses.push_back(idOf(tag));
  for (const Snapshot &before : std::vector(loaded)) {
    if (before.lacksBound && !Snapshot(*before.declaration).lacksBound)
      restate(cast<VarDecl>(before.declaration));
    const auto *function = dyn_cast<FunctionDecl>(before.declaration);
    if (!function)
      continue;
    if (function->getLocation() != before.location && function->isTemplateInstantiation()) {
      found.movedFunctions.push_back(idOf(function));
      llvm::for_each(function->parameters(), restate);
    }
    for (const Decl *local : function->noload_decls())
      if (const auto *variable = dyn_cast<VarDecl>(local);
          !local->isFromASTFile() && (variable ? variable->isStaticLocal() : isa<TagDecl>(local)))
        found.locals.push_back(idOf(local));
  }
  return found;
}

void amend(const Amendments &amendments, ASTReader &reader, serialization::ModuleFile &file,
           bool describesTypes) {
  const auto load = [&](uint64_t id) {
    return reader.GetLocalDecl(file, LocalDeclID::get(reader, file, id));
  };
  if (describesTypes)
    for (const uint64_t id : amendments.requiredClasses)
      cast<TagDecl>(load(id))->setCompleteDefinitionRequired();
  for (const auto &[id, type, name] : amendments.variables) {
    auto *variable = cast<VarDecl>(load(id));
    variable->setType(reader.getLocalType(file, type));
    variable->setDeclName(name.empty() ? nullptr : &reader.getContext().Idents.get(name));
  }
  for (const uint64_t id : amendments.movedFunctions) {
    auto *function = cast<FunctionDecl>(load(id));
    const FunctionDecl *pattern = function->getTemplateInstantiationPattern();
    function->setLocation(pattern->getLocation());
    function->setRangeEnd(pattern->getEndLoc());
  }
  for (const uint64_t id : amendments.locals) {
    Decl *local = load(id);
    local->getLexicalDeclContext()->addHiddenDecl(local);
  }
}

} // namespace dpcxx::frontend
