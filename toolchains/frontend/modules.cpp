#include "toolchains/frontend/modules.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Serialization/ASTReader.h>

namespace dpcxx::frontend {

using namespace clang;

static void refuse(DiagnosticsEngine &engine, SourceLocation location, const llvm::Twine &what) {
  engine.Report(location,
                engine.getCustomDiagID(
                    DiagnosticsEngine::Fatal,
                    "a SYCL file cannot %0, since a module is not compiled for each device; "
                    "use a header, or compile this file without -fsycl"))
      << what.str();
}

void ModuleRefusal::operator()(const Token &token) {
  const bool startsDeclaration = llvm::is_contained({tok::semi, tok::kw_export}, previous) ||
                                 (previous == tok::r_brace && token.isAtStartOfLine());
  previous = token.getKind();
  braces += token.is(tok::l_brace) - token.is(tok::r_brace);
  if (!startsDeclaration || braces != 0 ||
      !token.isOneOf(tok::identifier, tok::kw_import, tok::kw_module) ||
      !preprocessor.getLangOpts().CPlusPlusModules)
    return;
  const llvm::StringRef word = token.getIdentifierInfo()->getName();
  if (word != "import" && word != "module")
    return;
  // Both words are ordinary names too.
  const std::optional<Token> next = Lexer::findNextToken(
      token.getLocation(), preprocessor.getSourceManager(), preprocessor.getLangOpts());
  if (next && (next->is(tok::raw_identifier) ||
               (word == "import" ? next->isOneOf(tok::less, tok::string_literal, tok::colon)
                                 : next->is(tok::semi))))
    refuse(preprocessor.getDiagnostics(), token.getLocation(),
           word == "import" ? "import a module" : "be a module unit");
}

void refuseLoadedModules(CompilerInstance &compiler) {
  if (const Module *own = compiler.getASTContext().getCurrentNamedModule())
    refuse(compiler.getDiagnostics(), own->DefinitionLoc, "be a module unit");
  if (!compiler.getASTReader())
    return;
  // What -fmodules builds by itself, it builds for each pass.
  for (const serialization::ModuleFile &file : compiler.getASTReader()->getModuleManager())
    if (file.isModule() && file.Kind != serialization::MK_ImplicitModule)
      refuse(compiler.getDiagnostics(), file.ImportLoc, "import '" + file.FileName + "'");
}

} // namespace dpcxx::frontend
