// Two files that give different kernels one identity would run one kernel for both, so the encoding
// is injective. It follows the structure of types and values and never prints them, since printers
// round and abbreviate. Every node is a sequence of fields that each carry their length, and the
// first says what kind of node it is. A declaration stands in other nodes as a 128-bit hash.
//
// Only what differs between host and device for one and the same source is left out: calling
// conventions, address spaces, layout, and folders.
#include "toolchains/frontend/kernels/identity.hpp"

#include "support/digest.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/ODRHash.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Path.h>

namespace dpcxx::frontend {

using namespace clang;

static std::string field(llvm::StringRef bytes) {
  return std::to_string(bytes.size()) + ":" + bytes.str();
}

static std::string field(uint64_t number) { return field(std::to_string(number)); }
static std::string field(const llvm::APSInt &number) { return field(llvm::toString(number, 10)); }
static std::string field(const llvm::APFloat &number) {
  return field(llvm::APSInt(number.bitcastToAPInt()));
}

static std::string node(const auto &...fields) { return (field(fields) + ...); }

static std::string list(const auto &elements, auto encode) {
  std::string bytes;
  for (const auto &element : elements)
    bytes += field(encode(element));
  return bytes;
}

std::string Identities::of(QualType written) {
  const SplitQualType split = written.getCanonicalType().split();
  return node(split.Ty->getTypeClass(), split.Quals.getCVRQualifiers(), partsOf(*split.Ty));
}

std::string Identities::partsOf(const Type &type) {
  if (const auto *builtin = dyn_cast<BuiltinType>(&type))
    return builtin->getName(context.getPrintingPolicy()).str();
  if (const TagDecl *tag = type.getAsTagDecl())
    return of(tag);
  if (const auto *member = dyn_cast<MemberPointerType>(&type))
    return node(of(member->getMostRecentCXXRecordDecl()), of(member->getPointeeType()));
  if (!type.getPointeeType().isNull())
    return of(type.getPointeeType());
  if (const auto *array = dyn_cast<ArrayType>(&type)) {
    const auto *sized = dyn_cast<ConstantArrayType>(array);
    return node(sized ? sized->getZExtSize() : 0, of(array->getElementType()));
  }
  if (const auto *function = dyn_cast<FunctionProtoType>(&type))
    return node(of(function->getReturnType()), parametersOf(*function), function->isNothrow(),
                function->getNoReturnAttr());
  if (const auto *vector = dyn_cast<VectorType>(&type))
    return node(of(vector->getElementType()), vector->getNumElements(),
                llvm::to_underlying(vector->getVectorKind()));
  if (const auto *matrix = dyn_cast<ConstantMatrixType>(&type))
    return node(of(matrix->getElementType()), matrix->getNumRows(), matrix->getNumColumns());
  if (const auto *complex = dyn_cast<ComplexType>(&type))
    return of(complex->getElementType());
  if (const auto *atomic = dyn_cast<AtomicType>(&type))
    return of(atomic->getValueType());
  if (const auto *integer = dyn_cast<BitIntType>(&type))
    return node(integer->isUnsigned(), integer->getNumBits());
  assert((type.isDependentType() || type.isUndeducedType()) && "a kind of type has no encoding");
  return "";
}

std::string Identities::parametersOf(const FunctionProtoType &function) {
  return node(list(function.getParamTypes(),
                   [&](QualType type) { return of(context.getCanonicalParamType(type)); }),
              function.isVariadic(), function.getMethodQuals().getCVRQualifiers(),
              function.getRefQualifier());
}

std::string Identities::of(llvm::ArrayRef<TemplateArgument> arguments) {
  return list(arguments, [&](const TemplateArgument &argument) {
    return node(argument.getKind(), partsOf(argument));
  });
}

std::string Identities::partsOf(const TemplateArgument &argument) {
  switch (argument.getKind()) {
  case TemplateArgument::Type:
    return of(argument.getAsType());
  case TemplateArgument::Integral:
    return node(of(argument.getIntegralType()), argument.getAsIntegral());
  case TemplateArgument::NullPtr:
    return of(argument.getNullPtrType());
  case TemplateArgument::Declaration:
    return node(of(argument.getParamTypeForDecl()), referenceTo(argument.getAsDecl()));
  case TemplateArgument::StructuralValue:
    return node(of(argument.getStructuralValueType()), of(argument.getAsStructuralValue()));
  case TemplateArgument::Template:
    return of(argument.getAsTemplate().getAsTemplateDecl());
  case TemplateArgument::Pack:
    return of(argument.getPackAsArray());
  case TemplateArgument::Null:
  case TemplateArgument::TemplateExpansion:
  case TemplateArgument::Expression:
    break; // No instantiation has these.
  }
  return "";
}

std::string Identities::of(const APValue &value) { return node(value.getKind(), partsOf(value)); }

std::string Identities::partsOf(const APValue &value) {
  const auto each = [&](unsigned count, auto element) {
    return list(llvm::seq(count), [&](unsigned index) { return of(element(index)); });
  };
  switch (value.getKind()) {
  case APValue::Int:
    return node(value.getInt());
  case APValue::Float:
    return node(value.getFloat());
  case APValue::FixedPoint:
    return node(value.getFixedPoint().getValue());
  case APValue::ComplexInt:
    return node(value.getComplexIntReal(), value.getComplexIntImag());
  case APValue::ComplexFloat:
    return node(value.getComplexFloatReal(), value.getComplexFloatImag());
  case APValue::Vector:
    return each(value.getVectorLength(), [&](unsigned at) { return value.getVectorElt(at); });
  case APValue::Array:
    // `{1}` and `{1, 0}` are one value, though only the first is kept with a filler.
    return each(value.getArraySize(), [&](unsigned at) {
      return at < value.getArrayInitializedElts() ? value.getArrayInitializedElt(at)
                                                  : value.getArrayFiller();
    });
  case APValue::Struct:
    return node(
        each(value.getStructNumBases(), [&](unsigned at) { return value.getStructBase(at); }),
        each(value.getStructNumFields(), [&](unsigned at) { return value.getStructField(at); }));
  case APValue::Union:
    return node(of(value.getUnionField()), of(value.getUnionValue()));
  case APValue::LValue:
    return addressOf(value);
  case APValue::MemberPointer:
    return node(referenceTo(value.getMemberPointerDecl()), value.isMemberPointerToDerivedMember(),
                list(value.getMemberPointerPath(), [&](const Decl *step) { return of(step); }));
  case APValue::None:
  case APValue::Indeterminate:
  case APValue::AddrLabelDiff:
    break;
  }
  return "";
}

/// A template argument can point only into a declared object, or to none.
std::string Identities::addressOf(const APValue &value) {
  const auto *object = value.getLValueBase().dyn_cast<const ValueDecl *>();
  if (!object || !value.hasLValuePath())
    return node(referenceTo(object), value.isNullPointer(), value.getLValueOffset().getQuantity());
  std::string path;
  QualType type = object->getType().getNonReferenceType();
  for (const APValue::LValuePathEntry step : value.getLValuePath()) {
    if (!type->isRecordType()) {
      path += field(step.getAsArrayIndex());
      if (const ArrayType *array = context.getAsArrayType(type))
        type = array->getElementType();
      continue;
    }
    const Decl *part = step.getAsBaseOrMember().getPointer();
    path += field(of(part));
    const auto *member = dyn_cast<FieldDecl>(part);
    type = member ? member->getType() : context.getCanonicalTagType(cast<TagDecl>(part));
  }
  return node(referenceTo(object), value.isLValueOnePastTheEnd(), path);
}

/// Instances of function templates may differ in nothing but their result or their constraints.
/// Where such an instance is only a scope, the place of what it holds tells them apart.
std::string Identities::referenceTo(const ValueDecl *target) {
  const auto *function = dyn_cast_or_null<FunctionDecl>(target);
  if (!function || !function->isTemplateInstantiation())
    return node(of(target));
  llvm::SmallVector<AssociatedConstraint> constraints;
  if (const FunctionTemplateDecl *pattern = function->getPrimaryTemplate())
    pattern->getAssociatedConstraints(constraints);
  else
    function->getAssociatedConstraints(constraints);
  ODRHash hash;
  for (const AssociatedConstraint &constraint : constraints)
    hash.AddStmt(constraint.ConstraintExpr);
  return node(of(target), of(function->getReturnType()), hash.CalculateHash());
}

std::string Identities::of(const Decl *declaration) {
  if (!declaration || isa<TranslationUnitDecl>(declaration))
    return "";
  const auto *named = dyn_cast<NamedDecl>(declaration->getCanonicalDecl());
  if (!named)
    return of(cast<Decl>(declaration->getDeclContext()));
  if (const auto found = known.find(named); found != known.end())
    return found->second;
  // A lambda may be part of its own context's type. What is on such a cycle is not remembered, or
  // its identity would depend on where the walk came in.
  if (const auto *again = llvm::find(active, named); again != active.end()) {
    ++cycles;
    return field(active.end() - again);
  }
  const unsigned cyclesBefore = cycles;
  active.push_back(named);
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(
      node(of(cast<Decl>(named->getDeclContext())), nameOf(*named), partsOf(*named))));
  active.pop_back();
  const std::string identity = node(hash.high64, hash.low64);
  if (cycles == cyclesBefore)
    known[named] = identity;
  return identity;
}

std::string Identities::nameOf(const NamedDecl &declaration) {
  const DeclarationName name = declaration.getDeclName();
  const IdentifierInfo *word =
      name.isIdentifier() ? name.getAsIdentifierInfo() : name.getCXXLiteralIdentifier();
  const auto *conversion = dyn_cast<CXXConversionDecl>(&declaration);
  const auto *tags = declaration.getAttr<AbiTagAttr>();
  return node(name.getNameKind(), word ? word->getName() : "", name.getCXXOverloadedOperator(),
              conversion ? of(conversion->getConversionType()) : "",
              tags ? list(tags->tags(), std::identity()) : "");
}

std::string Identities::partsOf(const NamedDecl &declaration) {
  if (const auto *function = dyn_cast<FunctionDecl>(&declaration)) {
    const TemplateArgumentList *arguments = function->getTemplateSpecializationArgs();
    return node("function", parametersOf(*function->getType()->castAs<FunctionProtoType>()),
                arguments != nullptr, arguments ? of(arguments->asArray()) : "");
  }
  if (const auto *record = dyn_cast<ClassTemplateSpecializationDecl>(&declaration))
    return node("class instance", of(record->getTemplateArgs().asArray()));
  if (const auto *variable = dyn_cast<VarTemplateSpecializationDecl>(&declaration))
    return node("variable instance", of(variable->getTemplateArgs().asArray()));
  if (const auto *object = dyn_cast<TemplateParamObjectDecl>(&declaration))
    return node("value", of(object->getType()), of(object->getValue()));
  if (const auto *member = dyn_cast<FieldDecl>(&declaration); member && !member->getIdentifier())
    return node("unnamed member", member->getFieldIndex());

  const auto *tag = dyn_cast<TagDecl>(&declaration);
  const auto *lambda = dyn_cast<CXXRecordDecl>(&declaration);
  const Decl *owner = lambda && lambda->isLambda() ? lambda->getLambdaContextDecl() : nullptr;
  const bool isLocal = declaration.getDeclContext()->isFunctionOrMethod();
  if (tag && !isLocal && tag->getTypedefNameForAnonDecl())
    return node("typedef", nameOf(*tag->getTypedefNameForAnonDecl()));
  if (!isLocal && (declaration.getIdentifier() || isa<NamespaceDecl>(declaration)))
    return node(tag ? "type" : "name");
  if (const auto *variable = dyn_cast_or_null<VarDecl>(owner);
      variable && !isLocal && !isa<ParmVarDecl>(variable))
    return node("initialiser", of(owner), placeOf(declaration), ordinalIn(*variable, declaration));
  // Numbering among the namespace's other lambdas would differ between the files that share it.
  const bool isNumbered = !owner || !declaration.getDeclContext()->isFileContext();
  return node("placed", of(owner), placeOf(declaration), isNumbered ? ordinalOf(declaration) : "");
}

std::string Identities::placeOf(const Decl &declaration) const {
  const SourceManager &sources = context.getSourceManager();
  const PresumedLoc place = sources.getPresumedLoc(declaration.getLocation());
  if (place.isInvalid())
    return "";
  // Include paths and checkouts spell folders in many ways.
  std::string bytes = node(llvm::sys::path::filename(place.getFilename()), place.getLine());
  if (precision == Precision::Line)
    return bytes;
  bytes += field(place.getColumn());

  // Within a macro, a lambda's closing brace tells more than its `[=]`, which may come from a macro
  // that each side defines for itself. So may a macro that only hands its argument on.
  const auto *record = dyn_cast<CXXRecordDecl>(&declaration);
  SourceLocation token = record && record->isLambda() && record->getLambdaCallOperator()
                             ? record->getLambdaCallOperator()->getEndLoc()
                             : declaration.getLocation();
  if (!token.isMacroID())
    return bytes;
  for (; token.isMacroID(); token = sources.getImmediateMacroCallerLoc(token))
    if (!sources.isMacroArgExpansion(token))
      bytes += field(sources.getFileOffset(token));
  const PresumedLoc call = sources.getPresumedLoc(token);
  return bytes + node(call.getLine(), call.getColumn());
}

/// Tells apart what is written at one place, as by a pack expansion or in files of one name. The
/// count is part of it, so a side that lacks one of them cannot take the next for it.
std::string Identities::ordinalOf(const Decl &declaration) {
  if (precision == Precision::Line)
    return "";
  auto *scope = const_cast<DeclContext *>(declaration.getLexicalDeclContext());
  const auto isAlike = [&](const Decl *other) { return other->getKind() == declaration.getKind(); };
  const auto [entry, isNew] =
      siblings.try_emplace({scope->getPrimaryContext(), declaration.getKind()});
  if (isNew) {
    llvm::SmallVector<DeclContext *> blocks;
    scope->collectAllContexts(blocks);
    for (const DeclContext *block : blocks)
      for (const Decl *member : llvm::make_filter_range(block->decls(), isAlike))
        entry->second[placeOf(*member)].push_back(member);
  }
  const auto &rivals = entry->second[placeOf(declaration)];
  // A class gains the lambdas of its default arguments and initialisers only as they are used.
  return node(llvm::find(rivals, &declaration) - rivals.begin(),
              scope->isRecord() ? 0 : rivals.size());
}

/// The same for a lambda in a variable's initialiser. Its scope will not do, as that also holds the
/// lambdas of whichever other instances of the variable a file happens to use.
std::string Identities::ordinalIn(const VarDecl &variable, const Decl &lambda) const {
  if (precision == Precision::Line)
    return "";
  llvm::SmallSetVector<const Decl *, 4> rivals;
  llvm::SmallVector<const Stmt *> pending = {variable.getAnyInitializer()};
  while (!pending.empty()) {
    const Stmt *part = pending.pop_back_val();
    if (!part)
      continue;
    if (const auto *found = dyn_cast<LambdaExpr>(part);
        found && placeOf(*found->getLambdaClass()) == placeOf(lambda))
      rivals.insert(found->getLambdaClass());
    llvm::append_range(pending, part->children());
  }
  return node(llvm::find(rivals, &lambda) - rivals.begin(), rivals.size());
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
