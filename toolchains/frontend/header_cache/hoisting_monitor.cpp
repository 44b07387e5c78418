#include "toolchains/frontend/header_cache/hoisting_monitor.hpp"

#include "toolchains/frontend/header_cache/prelude.hpp"
#include "toolchains/frontend/name_visitor.hpp"
#include "toolchains/frontend/session/diagnostic_recorder.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>

namespace dpcxx::frontend {
namespace {

using namespace clang;

/// Words of the pragmas that change how the declarations after them are compiled.
constexpr const char *LastingPragmas[] = {
    "pack",      "visibility", "STDC",    "fp",         "float_control", "attribute", "optimize",
    "ms_struct", "section",    "options", "push_macro", "pop_macro",     "poison",    "declare"};

class DirectiveMonitor : public PPCallbacks {
public:
  DirectiveMonitor(Prelude &prelude, Preprocessor &preprocessor)
      : prelude(prelude), preprocessor(preprocessor) {}

  void InclusionDirective(SourceLocation hash, const Token &, llvm::StringRef, bool,
                          CharSourceRange, OptionalFileEntryRef file, llvm::StringRef,
                          llvm::StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    if (file)
      prelude.include(hash, *file);
  }

  void MacroDefined(const Token &name, const MacroDirective *directive) override {
    if (!reachesHeaders(name))
      return;
    const llvm::StringRef text = name.getIdentifierInfo()->getName();
    const MacroInfo *cached = nullptr;
    for (const MacroDirective *earlier = directive; earlier && !cached;
         earlier = earlier->getPrevious())
      if (isa<DefMacroDirective>(earlier) && prelude.isCached(earlier->getLocation()))
        cached = earlier->getMacroInfo();
    // Standard headers define each other's macros, and tell each other so with reserved names.
    const bool isHarmless =
        prelude.isInToolchain(name.getLocation()) &&
        (isLibrarySetting(text) ? cached && isSame(*cached, *directive->getMacroInfo())
                                : cached || text.starts_with("_"));
    if (!isHarmless)
      objectToChange(name);
  }

  void MacroUndefined(const Token &name, const MacroDefinition &definition,
                      const MacroDirective *) override {
    if (definition && reachesHeaders(name) && !prelude.isInToolchain(name.getLocation()))
      objectToChange(name);
  }

  void MacroExpands(const Token &name, const MacroDefinition &, clang::SourceRange,
                    const MacroArgs *) override {
    checkUse(name);
  }
  void Defined(const Token &name, const MacroDefinition &, clang::SourceRange) override {
    checkUse(name);
  }
  void Ifdef(SourceLocation, const Token &name, const MacroDefinition &) override {
    checkUse(name);
  }
  void Ifndef(SourceLocation, const Token &name, const MacroDefinition &) override {
    checkUse(name);
  }
  using PPCallbacks::Elifdef, PPCallbacks::Elifndef;
  void Elifdef(SourceLocation, const Token &name, const MacroDefinition &) override {
    checkUse(name);
  }
  void Elifndef(SourceLocation, const Token &name, const MacroDefinition &) override {
    checkUse(name);
  }

  void PragmaDirective(SourceLocation location, PragmaIntroducerKind) override {
    auto *lexer = static_cast<Lexer *>(preprocessor.getCurrentLexer());
    if (prelude.hasEnded() || !lexer || prelude.isInToolchain(location))
      return;
    const llvm::StringRef rest = lexer->getBuffer().drop_front(lexer->getCurrentBufferOffset());
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(rest.take_front(rest.find('\n')), words, " \t\r(");
    for (const llvm::StringRef word : llvm::ArrayRef(words).take_front(2))
      if (llvm::is_contained(LastingPragmas, word))
        prelude.object(location, "a '" + word + "' pragma comes before the headers");
  }

private:
  bool reachesHeaders(const Token &name) const {
    return !prelude.hasEnded() &&
           prelude.headers.entry.manifest.mentions(name.getIdentifierInfo()->getName());
  }

  void objectToChange(const Token &name) {
    prelude.object(name.getLocation(), "the macro '" + name.getIdentifierInfo()->getName() +
                                           "' is set before the headers, which use that name");
  }

  bool isSame(const MacroInfo &a, const MacroInfo &b) const {
    return a.isIdenticalTo(b, preprocessor, /*Syntactically=*/true);
  }

  void checkUse(const Token &name) {
    if (prelude.hasEnded())
      return;
    const IdentifierInfo *identifier = name.getIdentifierInfo();
    const SourceLocation use = name.getLocation();
    const MacroDirective *latest = preprocessor.getLocalMacroDirectiveHistory(identifier);
    if (!latest || (!identifier->getName().contains("SYCL") && prelude.isInToolchain(use)))
      return;
    // The last directive that the prelude would have seen must mean what the latest does.
    const MacroDirective *seen = latest;
    while (seen && !prelude.isVisible(seen->getLocation(), use))
      seen = seen->getPrevious();
    const auto meaning = [](const MacroDirective *directive) {
      return isa_and_nonnull<DefMacroDirective>(directive) ? directive->getMacroInfo() : nullptr;
    };
    if (meaning(seen) != meaning(latest) &&
        !(meaning(seen) && meaning(latest) && isSame(*meaning(seen), *meaning(latest))))
      prelude.object(use, "the macro '" + identifier->getName() +
                              "' is used before the header that defines it");
  }

  Prelude &prelude;
  Preprocessor &preprocessor;
};

bool runsCodeAtStartup(const VarDecl &variable) {
  return variable.isFileVarDecl() && !variable.isTemplated() && variable.hasInit() &&
         (variable.needsDestruction(variable.getASTContext()) ||
          !variable.hasConstantInitialization());
}

/// Finds the names in the prelude that resolved to a header that it has not included.
class NameChecker : public NameVisitor {
public:
  explicit NameChecker(Prelude &prelude) : prelude(prelude) {}

  /// The cached variables whose constructors run at start-up.
  std::vector<const VarDecl *> startupVariables;

  bool VisitVarDecl(const VarDecl *variable) override {
    if (runsCodeAtStartup(*variable))
      for (const VarDecl *cached : startupVariables)
        if (!prelude.isVisible(cached->getLocation(), variable->getLocation()))
          prelude.object(variable->getLocation(),
                         "'" + variable->getNameAsString() + "' is initialised before the headers");
    return !prelude.hasObjection();
  }

private:
  bool visitName(const NamedDecl &found, SourceLocation use) override {
    if (!isVisible(found, use))
      prelude.object(use, "'" + found.getQualifiedNameAsString() +
                              "' is used before the header that declares it");
    return !prelude.hasObjection();
  }

  bool isVisible(const NamedDecl &found, SourceLocation use) const {
    // An instantiation is located where its template is defined, which may be a later header.
    if (const auto *function = dyn_cast<FunctionDecl>(&found))
      if (const FunctionDecl *pattern = function->getTemplateInstantiationPattern(false);
          pattern && pattern != function)
        return isVisible(*pattern, use);
    return llvm::any_of(found.redecls(), [&](const Decl *declaration) {
      return prelude.isVisible(declaration->getLocation(), use);
    });
  }

  Prelude &prelude;
};

class DeclarationMonitor : public ASTConsumer {
public:
  explicit DeclarationMonitor(Prelude &prelude) : prelude(prelude), names(prelude) {}

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (const Decl *declaration : group)
      if (!isPast && !prelude.hasObjection())
        check(*declaration);
    return !prelude.hasObjection();
  }

  void HandleInterestingDecl(DeclGroupRef group) override {
    for (const Decl *declaration : group)
      if (const auto *variable = dyn_cast<VarDecl>(declaration);
          variable && !variable->isInline() && !variable->isStaticDataMember() &&
          !variable->isConstexpr() && runsCodeAtStartup(*variable))
        names.startupVariables.push_back(variable);
  }

  void HandleTranslationUnit(ASTContext &) override {
    if (!prelude.hasEnded())
      prelude.object({}, "the file does not include <sycl/sycl.hpp>");
  }

private:
  void check(const Decl &declaration) {
    const SourceLocation start = declaration.getBeginLoc();
    // Instantiations arrive here too, at any time.
    const auto *function = dyn_cast<FunctionDecl>(&declaration);
    const auto *variable = dyn_cast<VarDecl>(&declaration);
    if (start.isInvalid() || prelude.isCached(start) ||
        (function && function->isTemplateInstantiation()) ||
        (variable && isTemplateInstantiation(variable->getTemplateSpecializationKind())))
      return;
    isPast = !prelude.contains(start);
    if (isPast || prelude.isInToolchain(start))
      return;
    if (!isa<LinkageSpecDecl>(declaration) && prelude.includesWithin(declaration.getSourceRange()))
      prelude.object(start, "a header is included inside a declaration");
    else if (const auto *block = dyn_cast<LinkageSpecDecl>(&declaration))
      llvm::for_each(block->decls(), [&](const Decl *member) { check(*member); });
    else
      names.TraverseDecl(&declaration);
  }

  Prelude &prelude;
  NameChecker names;
  bool isPast = false;
};

class MonitoredAction : public WrapperFrontendAction {
public:
  MonitoredAction(std::unique_ptr<FrontendAction> pass, const CachedHeaders &headers,
                  DiagnosticRecorder &diagnostics, std::string &objection)
      : WrapperFrontendAction(std::move(pass)), headers(headers), objection(objection) {
    diagnostics.observers.emplace_back(std::bind_front(&MonitoredAction::observe, this));
  }

private:
  bool BeginSourceFileAction(CompilerInstance &compiler) override {
    prelude.emplace(headers, compiler.getSourceManager(), objection);
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<DirectiveMonitor>(*prelude, compiler.getPreprocessor()));
    return WrapperFrontendAction::BeginSourceFileAction(compiler);
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 llvm::StringRef file) override {
    std::vector<std::unique_ptr<ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<DeclarationMonitor>(*prelude));
    consumers.push_back(WrapperFrontendAction::CreateASTConsumer(compiler, file));
    return consumers.back() ? std::make_unique<MultiplexConsumer>(std::move(consumers)) : nullptr;
  }

  /// A diagnostic in a cached header would show the wrong chain of includes, and one in the
  /// prelude may be caused by the headers being there.
  void observe(DiagnosticsEngine::Level level, SourceLocation location) {
    if (!prelude)
      return;
    if (level == DiagnosticsEngine::Note) {
      if (subject.isValid() && !prelude->isVisible(location, subject))
        prelude->object(subject, "a diagnostic before the headers refers to them");
      return;
    }
    subject = prelude->contains(location) ? location : SourceLocation();
    if (prelude->isCached(location))
      prelude->object(location, "there is a diagnostic inside the headers");
    else if (level >= DiagnosticsEngine::Error && (subject.isValid() || location.isInvalid()))
      prelude->object(location, "there is an error before the headers");
  }

  const CachedHeaders &headers;
  std::string &objection;
  std::optional<Prelude> prelude;
  /// The place of the last diagnostic, if it is in the prelude.
  SourceLocation subject;
};

} // namespace

std::unique_ptr<FrontendAction> monitorHoisting(std::unique_ptr<FrontendAction> pass,
                                                const CachedHeaders &headers,
                                                DiagnosticRecorder &diagnostics,
                                                std::string &objection) {
  return std::make_unique<MonitoredAction>(std::move(pass), headers, diagnostics, objection);
}

} // namespace dpcxx::frontend
