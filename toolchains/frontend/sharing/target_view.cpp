#include "toolchains/frontend/sharing/target_view.hpp"

#include <clang/Basic/Builtins.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace dpcxx::frontend {
namespace {

using namespace clang;

class ReadAction : public PreprocessorFrontendAction {
public:
  explicit ReadAction(std::function<void(Preprocessor &)> read) : read(std::move(read)) {}

private:
  void ExecuteAction() override { read(getCompilerInstance().getPreprocessor()); }

  std::function<void(Preprocessor &)> read;
};

std::string textOf(const MacroInfo &macro, const Preprocessor &preprocessor) {
  std::string text = macro.isFunctionLike() ? "(" : "";
  for (const IdentifierInfo *parameter : macro.params())
    text += parameter->getName().str() + ",";
  for (const Token &token : macro.tokens())
    text += " " + preprocessor.getSpelling(token);
  return text;
}

/// The name of the first option that differs, or null.
const char *differenceIn(const LangOptions &a, const LangOptions &b) {
#define LANGOPT(Name, ...)                                                                         \
  if (a.Name != b.Name)                                                                            \
    return #Name;
#define ENUM_LANGOPT(Name, ...)                                                                    \
  if (a.get##Name() != b.get##Name())                                                              \
    return #Name;
#include <clang/Basic/LangOptions.def>
  return a.Sanitize.Mask != b.Sanitize.Mask ? "Sanitize" : nullptr;
}

/// All that decides the types of literals and operators, and the layout of types.
auto layoutOf(const TargetInfo &target) {
  return std::tuple(
      target.getCXXABI().getKind(), target.isBigEndian(), target.getFPEvalMethod(),
      target.getSizeType(), target.getPtrDiffType(LangAS::Default), target.getIntMaxType(),
      target.getWCharType(), target.getWIntType(), target.getChar16Type(), target.getChar32Type(),
      target.getPointerWidth(LangAS::Default), target.getPointerAlign(LangAS::Default),
      target.getBoolWidth(), target.getBoolAlign(), target.getShortAlign(), target.getIntWidth(),
      target.getIntAlign(), target.getLongWidth(), target.getLongAlign(), target.getLongLongAlign(),
      target.getInt128Align(), target.getBitIntMaxAlign(), target.getHalfAlign(),
      target.getFloatAlign(), target.getDoubleAlign(), target.getLongDoubleWidth(),
      target.getLongDoubleAlign(), &target.getLongDoubleFormat(), target.getFloat128Align(),
      target.getMaxVectorAlign(), target.getNewAlign(), target.getDefaultAlignForAttributeAligned(),
      target.useBitFieldTypeAlignment(), target.useZeroLengthBitfieldAlignment(),
      target.useExplicitBitFieldAlignment(), target.getZeroLengthBitfieldBoundary(),
      target.getMaxAtomicInlineWidth());
}

} // namespace

TargetView::TargetView(const CompilerInvocation &invocation, Tests tests)
    : session(std::make_unique<Session>(invocation)) {
  for (const TargetTests *each : tests)
    for (const std::string &query : each->queries)
      answers.try_emplace(query);
  std::string text;
  for (const auto &[query, answer] : answers)
    text += query + ";\n";

  PreprocessorOptions &options = compiler().getPreprocessorOpts();
  options.Includes.clear();
  options.MacroIncludes.clear();
  options.ImplicitPCHInclude.clear();
  options.clearRemappedFiles();
  compiler().getFrontendOpts().Inputs = {
      FrontendInputFile(llvm::MemoryBufferRef(text, "<queries>"), Language::CXX)};
  ReadAction action([&](Preprocessor &preprocessor) { read(preprocessor); });
  // A query may be in error, as it then is for every target.
  session->run(action);
}

void TargetView::read(Preprocessor &preprocessor) {
  preprocessor.EnterMainSourceFile();
  auto answer = answers.begin();
  Token token;
  for (preprocessor.Lex(token); token.isNot(tok::eof); preprocessor.Lex(token))
    if (token.is(tok::semi))
      ++answer;
    else if (!token.isAnnotation() && answer != answers.end())
      answer->second += preprocessor.getSpelling(token);
  for (const auto &[name, state] : preprocessor.macros())
    if (const MacroInfo *macro = preprocessor.getMacroInfo(name))
      macros[name->getName().str()] = textOf(*macro, preprocessor);
  isValid = answer == answers.end();
}

std::string TargetView::differenceInNames(const TargetView &leader, Tests tests) const {
  const auto mentions = [&](llvm::StringRef name) {
    return llvm::any_of(tests, [&](const auto *each) { return each->mentioned.contains(name); });
  };
  // The leader's own macros are always mentioned, by their definitions.
  for (const auto &[name, text] : leader.macros)
    if (const auto own = macros.find(name); own == macros.end() || own->second != text)
      for (const TargetTests *each : tests)
        if (each->usedMacros.contains(name))
          return "the code uses the macro " + name;
  for (const auto &[name, text] : macros)
    if (!leader.macros.contains(name) && mentions(name))
      return "the code uses the macro " + name;

  const IdentifierTable &known = leader.compiler().getPreprocessor().getIdentifierTable();
  for (const auto &[name, identifier] : compiler().getPreprocessor().getIdentifierTable())
    if (identifier->getBuiltinID() != 0)
      if (const auto other = known.find(name);
          (other == known.end() || other->second->getBuiltinID() == 0) && mentions(name))
        return "the code uses the built-in function " + name.str();
  return "";
}

std::string TargetView::differenceFrom(const TargetView &leader, Tests tests) const {
  if (!isValid || !leader.isValid)
    return "its options are in error";
  if (const char *option = differenceIn(compiler().getLangOpts(), leader.compiler().getLangOpts()))
    return std::string("Clang's language option ") + option + " differs";
  const TargetInfo &own = compiler().getTarget(), &other = leader.compiler().getTarget();
  if (layoutOf(own) != layoutOf(other))
    return "its basic types have another layout";
  if (own.getMaxAtomicPromoteWidth() != other.getMaxAtomicPromoteWidth() &&
      llvm::any_of(tests, [](const TargetTests *each) { return each->hasAtomicTypes; }))
    return "the code uses _Atomic types, whose layout differs";
  for (const auto &[query, answer] : answers)
    if (answer != leader.answers.at(query))
      return query + " differs";
  return differenceInNames(leader, tests);
}

} // namespace dpcxx::frontend
