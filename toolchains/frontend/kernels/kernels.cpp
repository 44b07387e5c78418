#include "toolchains/frontend/kernels/kernels.hpp"

#include "support/digest.hpp"
#include "toolchains/frontend/kernels/identity.hpp"
#include "toolchains/frontend/kernels/kernel_table.hpp"
#include "toolchains/frontend/session/diagnostic_recorder.hpp"

#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Path.h>

#include <tuple>

namespace dpcxx::frontend {

using namespace clang;

/// Null unless the type is a specialisation of the template of that name in the SYCL headers.
static const ClassTemplateSpecializationDecl *asSyclTemplate(QualType type, llvm::StringRef name) {
  const auto *record =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  return record && record->getName() == name && outermostNamespaceOf(*record) == "sycl" ? record
                                                                                        : nullptr;
}

/// Also true of the names that the headers derive from such a name for their helper kernels.
static bool isUnnamed(QualType name) {
  if (asSyclTemplate(name, "unnamed_kernel"))
    return true;
  const auto *record =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(name->getAsCXXRecordDecl());
  return record && llvm::any_of(record->getTemplateArgs().asArray(), [](const auto &argument) {
           return argument.getKind() == TemplateArgument::Type && isUnnamed(argument.getAsType());
         });
}

static bool isLambda(QualType type) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return record && record->isLambda();
}

/// The type's own name, or for a lambda that of the function around it.
static llvm::StringRef hintFor(QualType type) {
  for (const DeclContext *scope = type->getAsTagDecl(); scope; scope = scope->getParent())
    if (const auto *named = dyn_cast<NamedDecl>(scope); named && named->getIdentifier())
      return named->getName();
  return "kernel";
}

static std::vector<FunctionDecl *> instantiationsOf(ASTContext &context, llvm::StringRef name) {
  std::vector<FunctionDecl *> instances;
  if (const auto *pattern =
          dyn_cast_or_null<FunctionTemplateDecl>(lookUp(context, {"sycl", "detail", name})))
    for (FunctionDecl *instance : pattern->specializations())
      if (FunctionDecl *definition = instance->getDefinition())
        instances.push_back(definition);
  return instances;
}

static QualType typeArgument(const FunctionDecl &instance, unsigned index) {
  return instance.getTemplateSpecializationArgs()->get(index).getAsType();
}

/// The headers wrap a function object to give it the properties of a launch.
static QualType withoutProperties(QualType function) {
  const auto *wrapper = asSyclTemplate(function, "kernel_with_properties");
  return wrapper ? wrapper->getTemplateArgs()[0].getAsType() : function;
}

/// An unnamed kernel goes by the type of its function object.
static QualType nameTypeOf(const FunctionDecl &instance) {
  const QualType name = typeArgument(instance, 0);
  const auto *unnamed = asSyclTemplate(name, "unnamed_kernel");
  return unnamed ? withoutProperties(unnamed->getTemplateArgs()[0].getAsType()) : name;
}

/// Whether it is `[] {}`, which is the same kernel wherever it is written. Programs submit such
/// kernels to have a name to ask for, and DPC++ lets several files do so with one name.
static bool isEmptyLambda(QualType type) {
  if (!isLambda(type))
    return false;
  const CXXRecordDecl *lambda = type->getAsCXXRecordDecl();
  const CXXMethodDecl *call = lambda->getLambdaCallOperator();
  const auto *body = dyn_cast_or_null<CompoundStmt>(call->getBody());
  return lambda->field_empty() && call->param_empty() && !call->hasAttrs() && body &&
         body->body_empty();
}

static Kernel namedKernel(FunctionDecl &instance, Identities &identities) {
  const QualType name = nameTypeOf(instance);
  Kernel kernel{.instance = &instance};
  kernel.record.name = makeSymbol(hintFor(name), identities.of(name));
  kernel.record.fileLocalName = !isExternallyVisible(name->getLinkage());
  return kernel;
}

static Kernel describeKernel(FunctionDecl &instance, Identities &exact, Identities &byLine) {
  const ASTContext &context = instance.getASTContext();
  const QualType name = nameTypeOf(instance);
  Kernel kernel = namedKernel(instance, exact);
  kernel.closure = typeArgument(instance, 2);
  kernel.function = withoutProperties(typeArgument(instance, 3));
  kernel.isUnnamedLambda = isLambda(name);
  const CXXRecordDecl *object = kernel.function->getAsCXXRecordDecl();
  kernel.location = object ? object->getLocation() : instance.getPointOfInstantiation();

  KernelRecord &record = kernel.record;
  // One function object may be launched in several ways, and each is a kernel.
  kernel.symbol =
      isUnnamed(typeArgument(instance, 0))
          ? makeSymbol(hintFor(name), exact.of(instance.getTemplateSpecializationArgs()->asArray()))
          : record.name;
  const dpcxx::SourceRange position = positionOf(context.getSourceManager(), kernel.location);
  record.file = recordedFileName(context, position.file);
  record.line = position.line;
  record.column = position.column;
  record.displayName = kernel.isUnnamedLambda ? ("lambda in " + hintFor(name) + " (" +
                                                 llvm::sys::path::filename(position.file) + ":" +
                                                 llvm::Twine(position.line) + ")")
                                                    .str()
                                              : displayName(context, name);
  // Files that use one symbol must also launch it alike.
  record.definitionHash = digest(
      kernel.symbol == record.name ? byLine.of(instance.getTemplateSpecializationArgs()->asArray())
                                   : byLine.of(kernel.function));
  record.fileLocal = !instance.isExternallyVisible();
  if (kernel.symbol == record.name && isEmptyLambda(kernel.closure)) {
    record.definitionHash = EmptyLambdaHash;
    record.fileLocal = record.fileLocalName;
  }
  record.closureSize = context.getTypeSizeInChars(kernel.closure).getQuantity();
  record.closureAlignment = context.getTypeAlignInChars(kernel.closure).getQuantity();
  return kernel;
}

std::vector<Kernel> findKernels(ASTContext &context, llvm::StringRef templateName) {
  Identities exact(context, Identities::Precision::Column);
  Identities byLine(context, Identities::Precision::Line);
  std::vector<Kernel> kernels;
  for (FunctionDecl *instance : instantiationsOf(context, templateName))
    kernels.push_back(describeKernel(*instance, exact, byLine));
  llvm::sort(kernels, [](const Kernel &a, const Kernel &b) {
    return std::tie(a.record.file, a.record.line, a.record.column, a.symbol) <
           std::tie(b.record.file, b.record.line, b.record.column, b.symbol);
  });

  llvm::StringMap<const Kernel *> bySymbol;
  for (const Kernel &kernel : kernels) {
    const auto [first, isNew] = bySymbol.try_emplace(kernel.symbol, &kernel);
    if (isNew)
      continue;
    reportError(context.getDiagnostics(), kernel.location,
                "two different kernels have the name '" + kernel.record.displayName + "'");
    reportNote(context.getDiagnostics(), first->second->location,
               first->second->location == kernel.location
                   ? "both are made from this code; a name must depend on every template argument"
                   : "the other kernel is here");
  }
  return kernels;
}

std::vector<Kernel> findKernelNames(ASTContext &context) {
  Identities identities(context, Identities::Precision::Column);
  std::vector<Kernel> names;
  for (FunctionDecl *instance : instantiationsOf(context, "kernel_name_handle"))
    names.push_back(namedKernel(*instance, identities));
  return names;
}

bool isSharedVariable(const VarDecl &variable) {
  return variable.hasGlobalStorage() && (asSyclTemplate(variable.getType(), "specialization_id") ||
                                         asSyclTemplate(variable.getType(), "device_global"));
}

std::string symbolOf(const VarDecl &variable) {
  Identities identities(variable.getASTContext(), Identities::Precision::Column);
  return makeSymbol(variable.getName(), identities.of(&variable));
}

std::string recordedFileName(const ASTContext &context, llvm::StringRef path) {
  llvm::SmallString<128> remapped(path);
  context.getLangOpts().remapPathPrefix(remapped);
  return remapped.str().str();
}

} // namespace dpcxx::frontend
