// Kernel attributes are written after a lambda's parameters, where they belong to the function's
// type, and Clang lets plug-ins add attributes only to declarations. So ours pose as Clang's own
// `annotate_type`, which needs two kinds of help:
//  - Its first argument is a string, so the attribute's name is slipped into the token stream.
//  - Clang does not instantiate its arguments, but does those of `annotate` on a declaration, so
//    it is copied there before a template is first instantiated.
#include "toolchains/frontend/kernels/kernel_attributes.hpp"

#include "toolchains/frontend/session/diagnostic_recorder.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/TemplateInstCallback.h>

namespace dpcxx::frontend {
namespace {

using namespace clang;

constexpr llvm::StringLiteral AnnotationPrefix = "dpcxx.kernel.";

constexpr const char *KernelAttributes[] = {"reqd_work_group_size", "work_group_size_hint",
                                            "reqd_sub_group_size", "device_has"};
constexpr const char *KernelAttributeScopes[] = {"sycl", "intel", "cl"};

/// These only permit or suggest an optimisation.
constexpr const char *IgnoredIntelAttributes[] = {"kernel_args_restrict",
                                                  "max_work_group_size",
                                                  "min_work_groups_per_cu",
                                                  "max_work_groups_per_mp",
                                                  "max_global_work_dim",
                                                  "no_global_work_offset",
                                                  "num_simd_work_items",
                                                  "ivdep",
                                                  "loop_coalesce",
                                                  "initiation_interval",
                                                  "max_concurrency",
                                                  "max_interleaving",
                                                  "speculated_iterations",
                                                  "disable_loop_pipelining",
                                                  "nofusion",
                                                  "loop_count",
                                                  "loop_count_min",
                                                  "loop_count_max",
                                                  "loop_count_avg"};

class AttributeFamily : public ParsedAttrInfo {
protected:
  AttributeFamily(AttributeCommonInfo::Kind kind, llvm::ArrayRef<const char *> scopes,
                  llvm::ArrayRef<const char *> names)
      : ParsedAttrInfo(kind) {
    HasCustomParsing = true;
    AcceptsExprPack = true;
    for (const char *scope : scopes)
      for (const char *name : names)
        fullNames.push_back(std::string(scope) + "::" + name);
    for (const std::string &name : fullNames)
      spellings.push_back({AttributeCommonInfo::AS_CXX11, name.c_str()});
    // Clang asks about an attribute without its scope before it parses the arguments.
    for (const char *name : names)
      spellings.push_back({AttributeCommonInfo::AS_CXX11, name});
    Spellings = spellings;
  }

private:
  std::vector<std::string> fullNames;
  std::vector<Spelling> spellings;
};

struct KernelAttribute : AttributeFamily {
  KernelAttribute()
      : AttributeFamily(AttributeCommonInfo::AT_AnnotateType, KernelAttributeScopes,
                        KernelAttributes) {
    IsType = true;
  }

  AttrHandling handleDeclAttribute(Sema &sema, Decl *declaration,
                                   const ParsedAttr &attribute) const override {
    if (Attr *annotation = sema.CreateAnnotationAttr(attribute))
      declaration->addAttr(annotation);
    return AttributeApplied;
  }
};

struct IgnoredAttribute : AttributeFamily {
  IgnoredAttribute()
      : AttributeFamily(AttributeCommonInfo::IgnoredAttribute, {"intel"}, IgnoredIntelAttributes) {}
};

struct IgnoredHint : AttributeFamily {
  IgnoredHint()
      : AttributeFamily(AttributeCommonInfo::IgnoredAttribute, KernelAttributeScopes,
                        {"vec_type_hint"}) {}
};

/// Turns `sycl::name(a, b)` into `sycl::name("dpcxx.kernel.name", a, b)`.
class NameInserter {
public:
  explicit NameInserter(Preprocessor &preprocessor) : preprocessor(preprocessor) {}

  void operator()(const Token &token) {
    if (token.is(tok::l_paren) && recent[1].is(tok::coloncolon) &&
        isOneOf(recent[2], KernelAttributes) && isOneOf(recent[0], KernelAttributeScopes))
      insertName(recent[2].getIdentifierInfo()->getName(), token.getLocation());
    recent = {recent[1], recent[2], token};
  }

private:
  static bool isOneOf(const Token &token, llvm::ArrayRef<const char *> names) {
    return token.is(tok::identifier) &&
           llvm::is_contained(names, token.getIdentifierInfo()->getName());
  }

  void insertName(llvm::StringRef name, SourceLocation parenthesis) {
    auto tokens = std::make_unique<Token[]>(2);
    tokens[0].setKind(tok::string_literal);
    preprocessor.CreateString(("\"" + AnnotationPrefix + name + "\"").str(), tokens[0], parenthesis,
                              parenthesis);
    tokens[1].setKind(tok::comma);
    tokens[1].setLocation(parenthesis);
    const SourceManager &sources = preprocessor.getSourceManager();
    const std::optional<Token> next = Lexer::findNextToken(sources.getSpellingLoc(parenthesis),
                                                           sources, preprocessor.getLangOpts());
    const bool hasArguments = !next || next->isNot(tok::r_paren);
    preprocessor.EnterTokenStream(std::move(tokens), hasArguments ? 2 : 1,
                                  /*DisableMacroExpansion=*/true, /*IsReinject=*/true);
  }

  Preprocessor &preprocessor;
  std::array<Token, 3> recent = {};
};

/// The kernel attributes on a function's type, as written.
llvm::SmallVector<const AnnotateTypeAttr *> typeAnnotationsOf(const FunctionDecl &function) {
  llvm::SmallVector<const AnnotateTypeAttr *> annotations;
  if (const TypeSourceInfo *written = function.getTypeSourceInfo())
    for (TypeLoc type = written->getTypeLoc(); type && !type.getAs<FunctionTypeLoc>();
         type = type.getNextTypeLoc())
      if (auto attributed = type.getAs<AttributedTypeLoc>())
        if (const auto *annotation = attributed.getAttrAs<AnnotateTypeAttr>();
            annotation && annotation->getAnnotation().starts_with(AnnotationPrefix))
          annotations.push_back(annotation);
  return annotations;
}

void copyAnnotationsToDeclaration(FunctionDecl &function) {
  for (const AnnotateTypeAttr *annotation : typeAnnotationsOf(function)) {
    if (llvm::any_of(function.specific_attrs<AnnotateAttr>(), [&](const AnnotateAttr *existing) {
          return existing->getAnnotation() == annotation->getAnnotation();
        }))
      continue;
    function.addAttr(AnnotateAttr::Create(function.getASTContext(), annotation->getAnnotation(),
                                          annotation->args_begin(), annotation->args_size(),
                                          annotation->getRange()));
  }
}

class AnnotationCopier : public TemplateInstantiationCallback {
  void atTemplateBegin(const Sema &, const Sema::CodeSynthesisContext &step) override {
    if (step.Kind == Sema::CodeSynthesisContext::DeducedTemplateArgumentSubstitution) {
      if (auto *pattern = dyn_cast_or_null<FunctionTemplateDecl>(step.Entity);
          pattern && pattern->getTemplatedDecl()->getOverloadedOperator() == OO_Call)
        visit(pattern);
    } else if (step.Kind == Sema::CodeSynthesisContext::TemplateInstantiation) {
      if (auto *function = dyn_cast_or_null<FunctionDecl>(step.Entity))
        visit(function->getTemplateInstantiationPattern());
      else if (auto *record = dyn_cast_or_null<CXXRecordDecl>(step.Entity))
        visit(record->getTemplateInstantiationPattern());
    }
  }

  void visit(Decl *declaration) {
    if (auto *pattern = dyn_cast_or_null<TemplateDecl>(declaration))
      declaration = pattern->getTemplatedDecl();
    if (!isa_and_nonnull<FunctionDecl, CXXRecordDecl>(declaration) ||
        declaration->isInStdNamespace() || !visited.insert(declaration).second)
      return;
    if (auto *function = dyn_cast<FunctionDecl>(declaration);
        function && function->getOverloadedOperator() == OO_Call)
      copyAnnotationsToDeclaration(*function);
    for (Decl *member : cast<DeclContext>(declaration)->decls())
      if (isa<CXXRecordDecl>(member) ||
          (member->getAsFunction() && member->getAsFunction()->getOverloadedOperator() == OO_Call))
        visit(member);
  }

  void initialize(const Sema &) override {}
  void finalize(const Sema &) override {}
  void atTemplateEnd(const Sema &, const Sema::CodeSynthesisContext &) override {}

  llvm::DenseSet<const Decl *> visited;
};

/// Reports an argument that is not an integer from `lowest` to `highest`, and leaves it out. A size
/// too large to record is still valid, and becomes one that every device refuses at launch.
std::vector<uint32_t> evaluateArguments(const ASTContext &context, const AnnotateAttr &attribute,
                                        llvm::StringRef name, int64_t lowest, uint64_t highest) {
  std::vector<uint32_t> values;
  for (const Expr *argument : attribute.args()) {
    Expr::EvalResult result;
    if (!argument->isValueDependent() && argument->EvaluateAsInt(result, context) &&
        llvm::APSInt::compareValues(result.Val.getInt(), llvm::APSInt::get(lowest)) >= 0 &&
        result.Val.getInt().ule(highest))
      values.push_back(result.Val.getInt().getLimitedValue(INT32_MAX));
    else
      reportError(context.getDiagnostics(), argument->getExprLoc(),
                  "an argument of '" + name + "' must be " +
                      (lowest == 0 ? "a constant sycl::aspect" : "a positive constant integer"));
  }
  return values;
}

/// No device has bit 0, so it stands for all the aspects that have no bit.
uint64_t maskOf(uint64_t aspect) { return uint64_t(1) << (aspect < 64 ? aspect : 0); }

} // namespace

void registerKernelAttributes() {
  static const ParsedAttrInfoRegistry::Add<KernelAttribute> kernel("sycl-kernel", "");
  static const ParsedAttrInfoRegistry::Add<IgnoredAttribute> ignored("sycl-ignored", "");
  static const ParsedAttrInfoRegistry::Add<IgnoredHint> hint("sycl-hint", "");
}

std::function<void(const Token &)> enableKernelAttributes(CompilerInstance &compiler) {
  if (!compiler.hasSema())
    compiler.createSema(compiler.getASTContext().TUKind, nullptr);
  compiler.getSema().TemplateInstCallbacks.push_back(std::make_unique<AnnotationCopier>());
  return NameInserter(compiler.getPreprocessor());
}

void readKernelAttributes(const FunctionDecl &callOperator, KernelRecord &record) {
  const ASTContext &context = callOperator.getASTContext();
  for (FunctionDecl *declaration : callOperator.redecls()) {
    copyAnnotationsToDeclaration(*declaration);
    for (const AnnotateAttr *attribute : declaration->specific_attrs<AnnotateAttr>()) {
      llvm::StringRef name = attribute->getAnnotation();
      if (!name.consume_front(AnnotationPrefix))
        continue;
      if (name == "device_has") {
        for (const uint32_t aspect : evaluateArguments(context, *attribute, name, 0, 127))
          record.requiredAspects |= maskOf(aspect);
        continue;
      }
      const auto require = [&]<typename T>(T &field, const T &value) {
        if (const T before = std::exchange(field, value); before != T() && before != value)
          reportError(context.getDiagnostics(), attribute->getLocation(),
                      "the kernel '" + record.displayName + "' is given two values of '" + name +
                          "'");
      };
      const size_t mostArguments = name == "reqd_sub_group_size" ? 1 : 3;
      const std::vector<uint32_t> sizes =
          evaluateArguments(context, *attribute, name, 1, UINT64_MAX);
      if (attribute->args_size() == 0 || attribute->args_size() > mostArguments) {
        reportError(context.getDiagnostics(), attribute->getLocation(),
                    "'" + name + "' takes " +
                        (mostArguments == 1 ? "one argument" : "one to three arguments"));
      } else if (name == "reqd_work_group_size") {
        std::array<uint32_t, 3> byAxis = {1, 1, 1};
        llvm::copy(llvm::reverse(sizes), byAxis.begin());
        require(record.requiredWorkGroupSize, byAxis);
        record.requiredWorkGroupDimensions = sizes.size();
      } else if (name == "reqd_sub_group_size" && !sizes.empty()) {
        require(record.requiredSubGroupSize, sizes.front());
      }
    }
  }
}

} // namespace dpcxx::frontend
