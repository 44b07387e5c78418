#include "toolchains/frontend/header_cache/directives.hpp"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace dpcxx::frontend {

using namespace clang;

/// Each layer is searched for every name that a pass looks up.
constexpr size_t MostSegments = 12;

/// <execution> is left out, as it brings in whatever threading library is installed.
constexpr llvm::StringLiteral CxxHeaders =
    "algorithm any array atomic barrier bit bitset charconv chrono codecvt compare complex "
    "concepts condition_variable coroutine deque exception expected filesystem flat_map flat_set "
    "format forward_list fstream functional future generator initializer_list iomanip ios iosfwd "
    "iostream istream iterator latch limits list locale map mdspan memory memory_resource mutex "
    "new numbers numeric optional ostream print queue random ranges ratio regex scoped_allocator "
    "semaphore set shared_mutex source_location span spanstream sstream stack stacktrace stdexcept "
    "stdfloat stop_token streambuf string string_view syncstream system_error thread tuple "
    "type_traits typeindex typeinfo unordered_map unordered_set utility valarray variant vector "
    "version";
/// Each is a header as <cname> and as <name.h>.
constexpr llvm::StringLiteral CHeaders =
    "assert ctype errno fenv float inttypes limits locale math "
    "setjmp signal stdarg stdbool stddef stdint stdio stdlib "
    "string time uchar wchar wctype";

bool isStandardHeader(llvm::StringRef name) {
  return llvm::is_contained(llvm::split(CxxHeaders, ' '), name) ||
         ((name.consume_back(".h") || name.consume_front("c")) &&
          llvm::is_contained(llvm::split(CHeaders, ' '), name));
}

std::vector<Directive> leadingDirectives(llvm::StringRef source, const LangOptions &language) {
  Lexer lexer(SourceLocation(), language, source.begin(), source.begin(), source.end());
  Token token;
  const auto spelling = [&] {
    return llvm::StringRef(lexer.getBufferLocation() - token.getLength(), token.getLength());
  };
  std::vector<Directive> directives;
  for (lexer.LexFromRawLexer(token); token.is(tok::hash); lexer.LexFromRawLexer(token)) {
    const size_t begin = spelling().begin() - source.begin();
    Directive directive;
    lexer.setParsingPreprocessorDirective(true);
    lexer.LexFromRawLexer(token);
    directive.keyword = spelling();
    if (directive.keyword == "include") {
      lexer.LexIncludeFilename(token);
      directive.header = token.is(tok::header_name) ? spelling() : "";
    }
    while (token.isNot(tok::eod))
      lexer.LexFromRawLexer(token);
    directive.text = source.slice(begin, lexer.getCurrentBufferOffset());
    if (!directive.text.ends_with("\n"))
      break;
    directives.push_back(directive);
  }
  return directives;
}

std::vector<Segment> splitPreamble(llvm::StringRef source, const LangOptions &language,
                                   llvm::function_ref<bool(llvm::StringRef)> isKnown) {
  std::vector<Segment> segments;
  // `whole` is the longest start of `open` that could end a segment and is worth one.
  Segment open, whole;
  const auto cut = [&] {
    if (segments.size() < MostSegments)
      segments.emplace_back();
    Segment &last = segments.back();
    last = {last.text + whole.text, whole.end, last.searchesFolder || whole.searchesFolder};
    open = {.end = whole.end};
    whole = {};
  };
  unsigned depth = 0;
  bool hasNewHeader = false, hasOtherHeader = false;
  for (const Directive &directive : leadingDirectives(source, language)) {
    const llvm::StringRef keyword = directive.keyword;
    const bool opens = llvm::is_contained({"if", "ifdef", "ifndef"}, keyword);
    // What any other directive does may depend on its line or on being in the main file.
    if (!opens && !llvm::is_contained({"include", "define", "undef"}, keyword) &&
        !(depth != 0 && llvm::is_contained({"elif", "else", "endif", "error"}, keyword)))
      break;
    open.text += directive.text;
    open.end = directive.text.end() - source.begin();
    depth = depth + opens - (keyword == "endif");
    if (keyword == "include") {
      open.searchesFolder |= !directive.isAngled();
      hasNewHeader |= !isKnown(directive.name());
      hasOtherHeader |= !isKnown(directive.name()) && !isStandardHeader(directive.name());
    }
    // `__has_include` may hide in any macro.
    open.searchesFolder |= keyword == "if" || keyword == "elif";
    if (depth == 0 && std::exchange(hasNewHeader, false))
      whole = open;
    if (depth == 0 && std::exchange(hasOtherHeader, false))
      cut();
  }
  if (!whole.text.empty())
    cut();
  return segments;
}

unsigned lineInSource(llvm::StringRef source, const LangOptions &language, const Segment &segment,
                      unsigned offset) {
  const std::vector<Directive> directives = leadingDirectives(source, language);
  auto directive = llvm::find_if(directives, [&](const Directive &each) {
    return each.text.end() == source.begin() + segment.end;
  });
  assert(directive != directives.end() && offset < segment.text.size());
  size_t fromEnd = segment.text.size() - offset;
  for (; fromEnd > directive->text.size(); --directive)
    fromEnd -= directive->text.size();
  // Clang has its own rules for what breaks a line.
  llvm::BumpPtrAllocator memory;
  const llvm::StringRef before(source.begin(), directive->text.end() - fromEnd - source.begin());
  return SrcMgr::LineOffsetMapping::get({before, ""}, memory).size();
}

std::string gapsOfPreamble(llvm::StringRef source, const LangOptions &language) {
  std::string gaps;
  const char *end = source.begin();
  for (const Directive &directive : leadingDirectives(source, language)) {
    gaps.append(end, directive.text.begin());
    end = directive.text.end();
  }
  return gaps;
}

bool isPredefined(const Preprocessor &preprocessor, SourceLocation location) {
  return preprocessor.getSourceManager().getFileID(location) == preprocessor.getPredefinesFileID();
}

std::array<std::string, 3> wordsOfPragma(const Preprocessor &preprocessor) {
  std::array<std::string, 3> words;
  const auto *current = static_cast<const Lexer *>(preprocessor.getCurrentLexer());
  if (!current)
    return words;
  const llvm::StringRef buffer = current->getBuffer();
  Lexer lexer(SourceLocation(), preprocessor.getLangOpts(), buffer.begin(),
              current->getBufferLocation(), buffer.end());
  lexer.setParsingPreprocessorDirective(true);
  for (std::string &word : words) {
    Token token;
    lexer.LexFromRawLexer(token);
    if (token.isOneOf(tok::eod, tok::eof))
      break;
    word.assign(lexer.getBufferLocation() - token.getLength(), token.getLength());
  }
  return words;
}

} // namespace dpcxx::frontend
