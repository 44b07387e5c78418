#include "toolchains/frontend/sharing/test_recorder.hpp"

#include "toolchains/frontend/header_cache/directives.hpp"

#include <clang/Basic/Builtins.h>
#include <clang/Lex/Preprocessor.h>

namespace dpcxx::frontend {

using namespace clang;

/// Whether this built-in macro asks about a name. The others that begin alike ask about a file or
/// a warning, which is the same for all targets.
static bool isQuery(llvm::StringRef macro) {
  return (macro.starts_with("__has_") || macro.starts_with("__is_")) &&
         !llvm::is_contained(
             {"__has_include", "__has_include_next", "__has_embed", "__has_warning"}, macro);
}

TestRecorder::TestRecorder(Preprocessor &preprocessor)
    : preprocessor(preprocessor), parserTokens(preprocessor.getTokenCount()) {}

TestRecorder &TestRecorder::attachTo(Preprocessor &preprocessor) {
  auto *recorder = new TestRecorder(preprocessor);
  preprocessor.addPPCallbacks(std::unique_ptr<PPCallbacks>(recorder));
  return *recorder;
}

void TestRecorder::use(const Token &name) { usedMacros.insert(name.getIdentifierInfo()); }

void TestRecorder::MacroExpands(const Token &name, const Definition &definition, clang::SourceRange,
                                const MacroArgs *) {
  use(name);
  if (!definition.getMacroInfo()->isBuiltinMacro() || !isQuery(name.getIdentifierInfo()->getName()))
    return;
  openQueries.push_back(name.getIdentifierInfo()->getName());
  preprocessor.setPreprocessToken(true);
}

void TestRecorder::MacroDefined(const Token &name, const MacroDirective *directive) {
  if (directive->getPrevious() && !isPredefined(preprocessor, name.getLocation()))
    use(name);
}

void TestRecorder::MacroUndefined(const Token &name, const Definition &, const MacroDirective *) {
  if (!isPredefined(preprocessor, name.getLocation()))
    use(name);
}

/// Macros in an operand show their arguments too, so every name in it counts as asked about.
void TestRecorder::readOperand(const Token &token) {
  parentheses += token.is(tok::l_paren) - token.is(tok::r_paren);
  if (parentheses <= 0 || token.isOneOf(tok::eod, tok::eof)) {
    openQueries.clear();
    parentheses = 0;
    lastName = scope = "";
    preprocessor.setPreprocessToken(false);
  } else if (token.is(tok::coloncolon)) {
    scope = lastName;
  } else if (const IdentifierInfo *name = token.getIdentifierInfo()) {
    lastName = name->getName();
    for (const llvm::StringRef query : openQueries) {
      queries.insert((query + "(" + lastName + ")").str());
      if (!scope.empty())
        queries.insert((query + "(" + scope + "::" + lastName + ")").str());
    }
  }
}

bool TestRecorder::watch(const Token &token) {
  const bool isForParser =
      std::exchange(parserTokens, preprocessor.getTokenCount()) != preprocessor.getTokenCount();
  if (token.isAnnotation() || token.is(tok::raw_identifier))
    return isForParser;
  if (!openQueries.empty())
    readOperand(token);
  hasAtomicTypes |= token.is(tok::kw__Atomic);
  // The host's built-in functions are known to every device pass; the target's own are not.
  if (token.is(tok::identifier))
    if (const unsigned builtin = token.getIdentifierInfo()->getBuiltinID();
        builtin >= Builtin::FirstTSBuiltin &&
        !preprocessor.getBuiltinInfo().isAuxBuiltinID(builtin))
      queries.insert(("__has_builtin(" + token.getIdentifierInfo()->getName() + ")").str());
  return isForParser;
}

TargetTests TestRecorder::tests() const {
  TargetTests tests{.queries = {queries.begin(), queries.end()}, .hasAtomicTypes = hasAtomicTypes};
  for (const auto &identifier : preprocessor.getIdentifierTable())
    tests.mentioned.insert(identifier.getKey());
  for (const IdentifierInfo *macro : usedMacros)
    tests.usedMacros.insert(macro->getName());
  tests.mentioned.sort();
  tests.usedMacros.sort();
  return tests;
}

} // namespace dpcxx::frontend
