#include "toolchains/frontend/kernels/captures.hpp"

#include "toolchains/frontend/kernels/identity.hpp"
#include "toolchains/frontend/session/diagnostic_recorder.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Sema/Sema.h>

namespace dpcxx::frontend {
namespace {

using namespace clang;

/// A data member, or a lambda's capture.
struct Field {
  const FieldDecl *declaration;
  std::string name;
  SourceLocation location;
  bool isImplicitThis = false;
};

std::vector<Field> fieldsOf(const CXXRecordDecl &record) {
  std::vector<Field> fields;
  for (const FieldDecl *field : record.fields())
    fields.push_back({field, field->getNameAsString(), field->getLocation()});
  if (!record.isLambda())
    return fields;
  for (auto &&[field, capture] : llvm::zip(fields, record.captures())) {
    field.name = capture.capturesVariable() ? capture.getCapturedVar()->getNameAsString() : "this";
    field.isImplicitThis = capture.getCaptureKind() == LCK_This && capture.isImplicit();
    if (capture.getLocation().isValid())
      field.location = capture.getLocation();
  }
  return fields;
}

const CXXRecordDecl *definitionOf(const Type &type) {
  const CXXRecordDecl *record = type.getAsCXXRecordDecl();
  return record && record->hasDefinition() && !record->isInvalidDecl() ? record->getDefinition()
                                                                       : nullptr;
}

class CaptureChecker {
public:
  explicit CaptureChecker(Sema &sema) : sema(sema), context(sema.getASTContext()) {}

  void check(const Kernel &kernel) {
    const CXXRecordDecl *object = definitionOf(*kernel.function);
    if (object && object->isLambda())
      checkLambda(*object, kernel);
    else if (!isCopyable(kernel.function))
      refuseType(kernel.location, "the kernel's function object", kernel.function);
  }

private:
  void checkLambda(const CXXRecordDecl &lambda, const Kernel &kernel) {
    for (const Field &field : fieldsOf(lambda)) {
      const QualType type = field.declaration->getType();
      const CXXRecordDecl *inner = definitionOf(*type);
      if (field.isImplicitThis && lambda.getLocation() == kernel.location) {
        reportError(context.getDiagnostics(), field.location,
                    "a kernel cannot capture 'this' implicitly, as it points to host memory; copy "
                    "the member into a local variable, or capture '*this'");
      } else if (type->isReferenceType()) {
        reportError(context.getDiagnostics(), field.location,
                    "a kernel cannot capture '" + field.name +
                        "' by reference; capture by value, with [=]");
        if (lambda.getLocation() != kernel.location)
          reportNote(context.getDiagnostics(), kernel.location, "this kernel holds the lambda");
      } else if (inner && inner->isLambda()) {
        checkLambda(*inner, kernel);
      } else if (!isCopyable(type)) {
        refuseType(field.location, "the capture '" + field.name + "'", type);
      }
    }
  }

  void refuseType(SourceLocation location, const llvm::Twine &subject, QualType type) {
    reportError(context.getDiagnostics(), location,
                subject + " has type '" + displayName(context, type.getUnqualifiedType()) +
                    "', which is not device-copyable; pass its data through USM or an accessor");
  }

  bool isCopyable(QualType type) {
    const CXXRecordDecl *record = definitionOf(*type->getBaseElementTypeUnsafe());
    if (!record || (record->hasTrivialCopyConstructor() && record->hasTrivialDestructor()))
      return true;
    if (const auto known = verdicts.find(record); known != verdicts.end())
      return known->second;
    const bool verdict = hasOnlyCopyableParts(*record) || isDeclaredCopyable(*record);
    verdicts[record] = verdict;
    return verdict;
  }

  bool hasOnlyCopyableParts(const CXXRecordDecl &record) {
    const CXXDestructorDecl *destructor = record.getDestructor();
    if (record.isDynamicClass() || (destructor && destructor->isUserProvided()) ||
        llvm::any_of(record.ctors(), [](const CXXConstructorDecl *constructor) {
          return constructor->isCopyConstructor() && constructor->isUserProvided();
        }))
      return false;
    return llvm::all_of(record.bases(), [&](auto &base) { return isCopyable(base.getType()); }) &&
           llvm::all_of(record.fields(), [&](auto *field) { return isCopyable(field->getType()); });
  }

  /// Evaluates `sycl::is_device_copyable<T>::value`.
  bool isDeclaredCopyable(const CXXRecordDecl &record) {
    auto *trait =
        dyn_cast_or_null<ClassTemplateDecl>(lookUp(context, {"sycl", "is_device_copyable"}));
    if (!trait)
      return false;
    const SourceLocation location = record.getLocation();
    TemplateArgumentListInfo arguments(location, location);
    arguments.addArgument(sema.getTrivialTemplateArgumentLoc(
        TemplateArgument(context.getCanonicalTagType(&record)), QualType(), location));
    const QualType answer =
        sema.CheckTemplateIdType(ElaboratedTypeKeyword::None, TemplateName(trait), location,
                                 arguments, nullptr, /*ForNestedNameSpecifier=*/false);
    return !answer.isNull() && sema.isCompleteType(location, answer) && holdsTrue(*answer);
  }

  bool holdsTrue(const Type &type) {
    const CXXRecordDecl *record = definitionOf(type);
    if (!record)
      return false;
    if (auto *value = record->lookup(&context.Idents.get("value")).find_first<VarDecl>()) {
      bool result = false;
      return sema.BuildDeclRefExpr(value, value->getType(), VK_LValue, value->getLocation())
                 ->EvaluateAsBooleanCondition(result, context) &&
             result;
    }
    return llvm::any_of(record->bases(), [&](auto &base) { return holdsTrue(*base.getType()); });
  }

  Sema &sema;
  ASTContext &context;
  llvm::DenseMap<const CXXRecordDecl *, bool> verdicts;
};

class LayoutRecorder {
public:
  LayoutRecorder(const ASTContext &context, KernelTable &table) : context(context), table(table) {}

  KernelTable::RecordIndex add(const Type &type) {
    const CXXRecordDecl *record = definitionOf(type);
    if (!record)
      return KernelTable::NoRecord;
    const auto [entry, isNew] = indices.try_emplace(record, table.records.size());
    const KernelTable::RecordIndex index = entry->second;
    if (isNew) {
      table.records.emplace_back();
      KernelTable::Record layout = describe(*record);
      table.records[index] = std::move(layout);
    }
    return index;
  }

private:
  KernelTable::Member member(std::string name, uint64_t bitOffset, uint64_t bitSize,
                             QualType type) {
    const Type *element = type->getBaseElementTypeUnsafe();
    while (element->isPointerType() || element->isReferenceType())
      element = element->getPointeeType()->getBaseElementTypeUnsafe();
    const uint64_t scalarSize =
        element->isArithmeticType() || (element->isEnumeralType() && !element->isIncompleteType())
            ? context.getTypeSizeInChars(element).getQuantity()
            : 0;
    // Hosts commonly keep the bits of a 16-bit float in an integer.
    const bool isFloatingPoint = element->isFloatingType() && scalarSize > 2;
    return {std::move(name), bitOffset, bitSize, scalarSize, isFloatingPoint, add(*element)};
  }

  KernelTable::Record describe(const CXXRecordDecl &record) {
    const ASTRecordLayout &layout = context.getASTRecordLayout(&record);
    KernelTable::Record result{.size = static_cast<uint64_t>(layout.getSize().getQuantity())};
    if (!record.isLambda())
      result.name = displayName(context, context.getCanonicalTagType(&record));
    for (const CXXBaseSpecifier &base : record.bases())
      if (const CXXRecordDecl *parent = definitionOf(*base.getType());
          parent && !base.isVirtual() && !parent->isEmpty())
        result.members.push_back(member(displayName(context, base.getType()),
                                        context.toBits(layout.getBaseClassOffset(parent)),
                                        context.getTypeSize(base.getType()), base.getType()));
    for (const auto &[field, name, location, isImplicitThis] : fieldsOf(record)) {
      if (field->isUnnamedBitField())
        continue;
      const uint64_t size =
          field->isBitField() ? field->getBitWidthValue() : context.getTypeSize(field->getType());
      result.members.push_back(
          member(name, layout.getFieldOffset(field->getFieldIndex()), size, field->getType()));
    }
    // An accessor's element type is shared too, however the accessor holds its pointer.
    const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(&record);
    if (instance && outermostNamespaceOf(record) == "sycl" &&
        instance->getTemplateArgs()[0].getKind() == TemplateArgument::Type)
      result.members.push_back(member("<>", 0, 0, instance->getTemplateArgs()[0].getAsType()));
    return result;
  }

  const ASTContext &context;
  KernelTable &table;
  llvm::DenseMap<const CXXRecordDecl *, KernelTable::RecordIndex> indices;
};

} // namespace

void checkCaptures(Sema &sema, llvm::ArrayRef<Kernel> kernels) {
  CaptureChecker checker(sema);
  // The instantiations of one template would repeat its errors.
  llvm::DenseSet<SourceLocation> refused;
  for (const Kernel &kernel : kernels) {
    if (refused.contains(kernel.location))
      continue;
    const DiagnosticErrorTrap trap(sema.getDiagnostics());
    checker.check(kernel);
    if (trap.hasErrorOccurred())
      refused.insert(kernel.location);
  }
}

KernelTable tabulate(const ASTContext &context, llvm::ArrayRef<Kernel> kernels) {
  KernelTable table;
  LayoutRecorder layouts(context, table);
  for (const Kernel &kernel : kernels)
    table.kernels.push_back({kernel.symbol, kernel.record.displayName, kernel.record.name,
                             kernel.record.definitionHash,
                             positionOf(context.getSourceManager(), kernel.location),
                             layouts.add(*kernel.function), layouts.add(*kernel.closure)});
  return table;
}

} // namespace dpcxx::frontend
