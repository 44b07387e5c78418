#include "toolchains/frontend/session/bundle.hpp"

#include "phases/steps/source_steps.hpp"
#include "support/files.hpp"
#include "support/pack.hpp"
#include "toolchains/steps/step.hpp"

#include <llvm/ADT/StringExtras.h>

namespace dpcxx::frontend {

/// Starts each part of preprocessed text. Tools that read such text pass pragmas through.
constexpr llvm::StringLiteral TextMarker = "#pragma dpcxx pass ";
constexpr llvm::StringLiteral ByteOrderMark = "\xef\xbb\xbf";
/// Followed by a pack of names and precompiled headers in turn.
constexpr llvm::StringLiteral HeaderMagic = "DPCXXPH2";

/// Names and contents in turn.
using Parts = std::vector<llvm::StringRef>;

static Parts splitText(llvm::StringRef text) {
  const std::string boundary = ("\n" + TextMarker).str();
  Parts parts;
  text.consume_front(ByteOrderMark);
  while (text.consume_front(TextMarker)) {
    const llvm::StringRef name = text.take_until([](char character) { return character == '\n'; });
    text = text.drop_front(name.size());
    const size_t end = std::min(text.find(boundary), text.size());
    parts.push_back(name.trim());
    parts.push_back(text.slice(1, end + 1));
    text = text.substr(end + 1);
  }
  return parts;
}

bool isBundle(llvm::StringRef bytes) {
  bytes.consume_front(ByteOrderMark);
  return bytes.starts_with(TextMarker) || bytes.starts_with(HeaderMagic);
}

llvm::Expected<llvm::StringRef> partOfBundle(llvm::StringRef bytes, llvm::StringRef pass,
                                             llvm::StringRef file) {
  llvm::Expected<Parts> parts =
      bytes.consume_front(HeaderMagic) ? readPack(bytes) : splitText(bytes);
  if (!parts)
    return llvm::createFileError(file, parts.takeError());
  std::vector<llvm::StringRef> names;
  for (size_t index = 0; index + 1 < parts->size(); index += 2) {
    if ((*parts)[index] == pass)
      return (*parts)[index + 1];
    names.push_back((*parts)[index]);
  }
  return llvm::createStringError("'" + file + "' was made for " + llvm::join(names, ", ") +
                                 " but not for " +
                                 (pass.empty() ? "a build without -fsycl" : pass) +
                                 "; make it again with the options of this build");
}

static llvm::Error bundle(const step::Bundle<Path> &options, Step &) {
  const bool isText = options.kind == step::BundleKind::Preprocessed;
  std::string text;
  std::vector<std::string> elements;
  for (const auto &[name, path] : options.parts) {
    auto contents = readFile(path);
    if (!contents)
      return contents.takeError();
    const llvm::StringRef bytes = (*contents)->getBuffer();
    if (isText) {
      text += (TextMarker + name + "\n" + bytes + (bytes.ends_with("\n") ? "" : "\n")).str();
    } else {
      elements.push_back(name);
      elements.push_back(bytes.str());
    }
  }
  return writeFile(options.bundle, isText ? text : HeaderMagic.str() + writePack(elements));
}

static const StepRegistration registration(bundle);

} // namespace dpcxx::frontend
