#include "toolchains/frontend/kernels/identity.hpp"

#include "support/digest.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Path.h>

namespace dpcxx::frontend {

using namespace clang;

std::string Identities::of(llvm::ArrayRef<QualType> types) {
  std::string text = "(";
  for (const QualType type : types)
    text += of(type) + ",";
  return text + ")";
}

std::string Identities::of(QualType written) {
  const SplitQualType split = written.getCanonicalType().split();
  const Type *type = split.Ty;
  const std::string qualifiers = std::to_string(split.Quals.getCVRQualifiers());
  if (const TagDecl *tag = type->getAsTagDecl())
    return qualifiers + of(tag);
  if (const auto *member = dyn_cast<MemberPointerType>(type))
    return qualifiers + of(member->getMostRecentCXXRecordDecl()) + of(member->getPointeeType());
  if (type->isPointerType() || type->isReferenceType())
    return qualifiers + type->getTypeClassName() + of(type->getPointeeType());
  if (const auto *array = dyn_cast<ArrayType>(type)) {
    const auto *sized = dyn_cast<ConstantArrayType>(array);
    return qualifiers + "[" + std::to_string(sized ? sized->getZExtSize() : 0) + "]" +
           of(array->getElementType());
  }
  if (const auto *function = dyn_cast<FunctionProtoType>(type))
    return of(function->getReturnType()) + of(function->getParamTypes()) +
           function->getMethodQuals().getAsString() + std::to_string(function->getRefQualifier()) +
           (function->isNothrow() ? "noexcept" : "");
  return qualifiers + QualType(type, 0).getAsString();
}

std::string Identities::of(llvm::ArrayRef<TemplateArgument> arguments) {
  std::string text = "<";
  for (const TemplateArgument &argument : arguments) {
    switch (argument.getKind()) {
    case TemplateArgument::Type:
      text += of(argument.getAsType());
      break;
    case TemplateArgument::Integral:
      text += of(argument.getIntegralType()) + llvm::toString(argument.getAsIntegral(), 10);
      break;
    case TemplateArgument::Declaration:
      text += of(argument.getAsDecl());
      break;
    case TemplateArgument::Pack:
      text += of(argument.getPackAsArray());
      break;
    default:
      llvm::raw_string_ostream stream(text);
      argument.print(PrintingPolicy(LangOptions()), stream, /*IncludeType=*/true);
    }
    text += ",";
  }
  return text + ">";
}

std::string Identities::of(const Decl *declaration) {
  if (isa<TranslationUnitDecl>(declaration))
    return "";
  const auto *named = dyn_cast<NamedDecl>(declaration->getCanonicalDecl());
  if (!named)
    return of(cast<Decl>(declaration->getDeclContext()));
  // The empty entry ends the recursion of a lambda that is part of its own context's type.
  if (const auto [entry, isNew] = known.try_emplace(named); !isNew)
    return entry->second;
  const std::string identity = digest(describe(*named));
  known[named] = identity;
  return identity;
}

std::string Identities::describe(const NamedDecl &declaration) {
  std::string text = of(cast<Decl>(declaration.getDeclContext())) + "::";
  if (declaration.getIdentifier())
    text += declaration.getName();

  if (const auto *function = dyn_cast<FunctionDecl>(&declaration)) {
    if (const auto *prototype = function->getType()->getAs<FunctionProtoType>())
      text += of(prototype->getParamTypes());
    text += std::to_string(function->getOverloadedOperator());
    if (const TemplateArgumentList *arguments = function->getTemplateSpecializationArgs())
      text += of(arguments->asArray());
  } else if (const auto *record = dyn_cast<ClassTemplateSpecializationDecl>(&declaration)) {
    text += of(record->getTemplateArgs().asArray());
  } else if (const auto *variable = dyn_cast<VarTemplateSpecializationDecl>(&declaration)) {
    text += of(variable->getTemplateArgs().asArray());
  } else if (const auto *object = dyn_cast<TemplateParamObjectDecl>(&declaration)) {
    text += of(object->getType()) + object->getValue().getAsString(context, object->getType());
  } else if (const auto *tag = dyn_cast<TagDecl>(&declaration)) {
    const auto *lambda = dyn_cast<CXXRecordDecl>(tag);
    if (lambda && lambda->isLambda() && lambda->getLambdaContextDecl())
      text += of(lambda->getLambdaContextDecl());
    if (!tag->getIdentifier() || tag->getDeclContext()->isFunctionOrMethod())
      text += placeOf(*tag) + "#" + std::to_string(ordinalOf(*tag));
  } else if (declaration.getDeclContext()->isFunctionOrMethod()) {
    text += placeOf(declaration);
  }
  return text;
}

/// Folders are left out, as include paths and checkouts spell them in many ways.
std::string Identities::placeOf(const Decl &declaration) const {
  const SourceManager &sources = context.getSourceManager();
  const SourceLocation location = declaration.getLocation();
  const PresumedLoc place = sources.getPresumedLoc(location);
  if (place.isInvalid())
    return "";
  std::string text =
      llvm::sys::path::filename(place.getFilename()).str() + ":" + std::to_string(place.getLine());
  if (precision == Precision::Line)
    return text;
  text += ":" + std::to_string(place.getColumn());
  // Within a macro, a lambda's closing brace tells more than its `[=]`, which may come from a
  // macro that each side defines for itself.
  const auto *record = dyn_cast<CXXRecordDecl>(&declaration);
  const SourceLocation token = record && record->isLambda() && record->getLambdaCallOperator()
                                   ? record->getLambdaCallOperator()->getEndLoc()
                                   : location;
  const SourceLocation spelling = sources.getSpellingLoc(token);
  if (token.isMacroID() && sources.getFileEntryRefForID(sources.getFileID(spelling)))
    text += "@" + std::to_string(sources.getFileOffset(spelling));
  return text;
}

/// Tells apart types that are written at one place, as a pack expansion makes them.
unsigned Identities::ordinalOf(const TagDecl &tag) {
  const DeclContext *scope = tag.getLexicalDeclContext();
  if (precision == Precision::Line || scope->getRedeclContext()->isFileContext())
    return 0;
  if (numberedScopes.insert(scope).second) {
    llvm::StringMap<unsigned> counts;
    for (const Decl *member : scope->decls())
      if (isa<TagDecl>(member))
        ordinals[member] = counts[placeOf(*member)]++;
  }
  return ordinals.lookup(&tag);
}

std::string makeSymbol(llvm::StringRef hint, llvm::StringRef identity) {
  constexpr size_t LongestHint = 40;
  std::string symbol;
  for (const char character : hint.take_front(LongestHint))
    if (llvm::isAlpha(character) || (!symbol.empty() && llvm::isDigit(character)))
      symbol += character;
    else if (!symbol.empty() && symbol.back() != '_')
      symbol += '_';
  if (symbol.empty())
    symbol = "unnamed";
  return symbol + (symbol.back() == '_' ? "" : "_") + digest(identity);
}

llvm::StringRef outermostNamespaceOf(const Decl &declaration) {
  llvm::StringRef name;
  for (const DeclContext *scope = declaration.getDeclContext(); scope; scope = scope->getParent())
    if (const auto *space = dyn_cast<NamespaceDecl>(scope))
      name = space->getName();
  return name;
}

NamedDecl *lookUp(ASTContext &context, llvm::ArrayRef<llvm::StringRef> path) {
  DeclContext *scope = context.getTranslationUnitDecl();
  NamedDecl *found = nullptr;
  for (const llvm::StringRef name : path) {
    if (!scope)
      return nullptr;
    const DeclContextLookupResult result = scope->lookup(&context.Idents.get(name));
    found = result.empty() ? nullptr : result.front();
    scope = dyn_cast_or_null<NamespaceDecl>(found);
  }
  return found;
}

std::string displayName(const ASTContext &context, QualType type) {
  PrintingPolicy policy = context.getPrintingPolicy();
  policy.AnonymousTagLocations = false;
  policy.SuppressTagKeyword = true;
  return type.getCanonicalType().getAsString(policy);
}

} // namespace dpcxx::frontend
