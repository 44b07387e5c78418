#include "toolchains/frontend/session/diagnostic_recorder.hpp"

#include "toolchains/frontend/session/advice.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/TextDiagnostic.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/Regex.h>

namespace dpcxx::frontend {

using Level = clang::DiagnosticsEngine::Level;

static Severity severityOf(Level level) {
  switch (level) {
  case Level::Error:
  case Level::Fatal:
    return Severity::Error;
  case Level::Warning:
    return Severity::Warning;
  case Level::Remark:
    return Severity::Remark;
  default:
    return Severity::Note;
  }
}

/// The first highlighted range that starts at the diagnostic's place, or else the token there.
static clang::CharSourceRange primaryRange(const clang::Diagnostic &info) {
  for (const clang::CharSourceRange &range : info.getRanges())
    if (range.isValid() && range.getBegin() == info.getLocation())
      return range;
  return clang::CharSourceRange::getTokenRange(info.getLocation());
}

/// LLVM's own diagnostics about a module give their position as part of the text.
static void takePositionFromMessage(Diagnostic &diagnostic) {
  llvm::SmallVector<llvm::StringRef> parts;
  SourceRange range;
  if (!llvm::Regex("^([^:]+):([0-9]+):([0-9]+): (.*)$").match(diagnostic.message, &parts) ||
      parts[2].getAsInteger(10, range.line) || parts[3].getAsInteger(10, range.column))
    return;
  if (range.line != 0)
    diagnostic.range = {parts[1].str(), range.line, range.column, range.line, range.column};
  diagnostic.message = parts[4].str();
}

static bool isInBitcode(const clang::Diagnostic &info) {
  const clang::SourceManager &sources = info.getSourceManager();
  return llvm::identify_magic(
             sources.getBufferOrFake(sources.getFileID(sources.getFileLoc(info.getLocation())))
                 .getBuffer()) == llvm::file_magic::bitcode;
}

SourceRange positionOf(const clang::SourceManager &sources, clang::SourceLocation location) {
  if (location.isInvalid())
    return {};
  const clang::PresumedLoc place = sources.getPresumedLoc(sources.getFileLoc(location));
  if (place.isInvalid())
    return {};
  return {place.getFilename(), place.getLine(), place.getColumn(), place.getLine(),
          place.getColumn()};
}

std::string withPlace(const llvm::Twine &text, const SourceRange &place) {
  return place.line == 0 ? text.str()
                         : (text + " (" + place.file + ":" + llvm::Twine(place.line) + ")").str();
}

DiagnosticRecorder::DiagnosticRecorder(const clang::DiagnosticOptions &options) : options(options) {
  stream.enable_colors(options.ShowColors);
}

/// Clang colours a snippet's keywords and literals only if no precompiled header is loaded, which
/// it would disturb by looking names up. Another preprocessor, with keywords alone, serves for it.
static const clang::Preprocessor *highlighterFor(const clang::Preprocessor *own) {
  if (!own || own->getPreprocessorOpts().ImplicitPCHInclude.empty())
    return own;
  auto *other = new clang::Preprocessor(own->getPreprocessorOpts(), own->getDiagnostics(),
                                        own->getLangOpts(), own->getSourceManager(),
                                        own->getHeaderSearchInfo(), own->getModuleLoader());
  other->getIdentifierTable().AddKeywords(own->getLangOpts());
  llvm::BuryPointer(other);
  return other;
}

void DiagnosticRecorder::BeginSourceFile(const clang::LangOptions &languageOptions,
                                         const clang::Preprocessor *preprocessor) {
  language = &languageOptions;
  printer.BeginSourceFile(languageOptions,
                          options.ShowColors ? highlighterFor(preprocessor) : preprocessor);
}

void DiagnosticRecorder::EndSourceFile() {
  language = nullptr;
  printer.EndSourceFile();
}

SourceRange DiagnosticRecorder::rangeOf(const clang::SourceManager &sources,
                                        clang::CharSourceRange characters) const {
  SourceRange range = positionOf(sources, characters.getBegin());
  const SourceRange end = positionOf(sources, characters.getEnd());
  if (range.line == 0 || end.file != range.file)
    return range;
  range.endLine = end.line;
  range.endColumn = end.column;
  if (characters.isTokenRange())
    range.endColumn += clang::Lexer::MeasureTokenLength(sources.getFileLoc(characters.getEnd()),
                                                        sources, *language);
  return range;
}

std::string DiagnosticRecorder::renderAt(const clang::Diagnostic &place, Level level,
                                         llvm::StringRef message) {
  clang::TextDiagnostic(stream, *language, options)
      .emitDiagnostic(clang::FullSourceLoc(place.getLocation(), place.getSourceManager()), level,
                      message, place.getRanges(), {});
  return std::exchange(text, {});
}

void DiagnosticRecorder::HandleDiagnostic(Level level, const clang::Diagnostic &info) {
  DiagnosticConsumer::HandleDiagnostic(level, info);
  for (const auto &observer : observers)
    observer(level, info);

  llvm::SmallString<128> message;
  info.FormatDiagnostic(message);
  Diagnostic diagnostic{
      .severity = severityOf(level),
      .message = message.str().str(),
      .flag = info.getDiags()->getDiagnosticIDs()->getWarningOptionForDiag(info.getID()).str()};
  // Template differences are highlighted with this byte.
  llvm::erase(diagnostic.message, clang::ToggleHighlight);

  std::string rendered;
  if (language && info.getLocation().isValid() && isInBitcode(info)) {
    diagnostic.range.file = positionOf(info.getSourceManager(), info.getLocation()).file;
  } else if (language && info.getLocation().isValid()) {
    const clang::SourceManager &sources = info.getSourceManager();
    diagnostic.range = rangeOf(sources, primaryRange(info));
    for (const clang::FixItHint &hint : info.getFixItHints())
      if (!hint.isNull())
        diagnostic.fixIts.push_back({rangeOf(sources, hint.RemoveRange), hint.CodeToInsert});
    printer.HandleDiagnostic(level, info);
    rendered = std::exchange(text, {});
    if (const std::string remedy = remedyFor(info); !remedy.empty())
      rendered = renderAt(info, level, diagnostic.message += "; " + remedy);
  } else {
    takePositionFromMessage(diagnostic);
  }

  if (level != Level::Note || recorded.empty()) {
    diagnostic.text = std::move(rendered);
    assertion = {.text = libraryAssertionOf(info)};
    recorded.push_back(std::move(diagnostic));
    return;
  }
  Diagnostic &parent = recorded.back();
  if (!assertion.text.empty()) {
    const bool isUsers =
        !rendered.empty() && !info.getSourceManager().isInSystemHeader(info.getLocation());
    if (isUsers && !std::exchange(assertion.isMoved, true)) {
      parent = {.message = assertion.text,
                .range = diagnostic.range,
                .text = renderAt(info, Level::Error, assertion.text)};
      return;
    }
    if (!isUsers && assertion.isMoved)
      return;
  }
  parent.text = render(parent) + (rendered.empty() ? render(diagnostic) : rendered);
  parent.notes.push_back(std::move(diagnostic));
}

void reportError(clang::DiagnosticsEngine &engine, clang::SourceLocation location,
                 const llvm::Twine &message) {
  engine.Report(location, engine.getCustomDiagID(Level::Error, "%0")) << message.str();
}

void reportNote(clang::DiagnosticsEngine &engine, clang::SourceLocation location,
                const llvm::Twine &message) {
  engine.Report(location, engine.getCustomDiagID(Level::Note, "%0")) << message.str();
}

} // namespace dpcxx::frontend
