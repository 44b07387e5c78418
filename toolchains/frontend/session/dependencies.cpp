#include "toolchains/frontend/session/dependencies.hpp"

#include "phases/steps/source_steps.hpp"
#include "support/files.hpp"
#include "toolchains/steps/step.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <set>

namespace dpcxx::frontend {

void DependencyRecorder::add(llvm::StringRef path, bool isSystem) {
  path = llvm::sys::path::remove_leading_dotslash(path);
  if (seen.insert(path).second)
    bytes += (isSystem ? 'S' : 'U') + path.str() + '\0';
}

void DependencyRecorder::addRecords(llvm::StringRef records) {
  for (const llvm::StringRef record : llvm::split(records, '\0'))
    if (!record.empty())
      add(record.drop_front(), record.front() == 'S');
}

void DependencyRecorder::attachToASTReader(clang::ASTReader &reader) {
  if (looksIntoPrecompiledHeader)
    DependencyCollector::attachToASTReader(reader);
}

void DependencyRecorder::maybeAddDependency(llvm::StringRef path, bool, bool isSystem,
                                            bool isModuleFile, bool) {
  if (!isModuleFile && !(path.starts_with("<") && path.ends_with(">")))
    add(path, isSystem);
}

static llvm::Error depfile(const step::Depfile<Path> &options, Step &) {
  // Sorted, because the order of inclusion differs between passes and with the header cache.
  std::set<std::string> headers;
  std::string source;
  for (const std::string &input : options.includes) {
    auto contents = readFile(input);
    if (!contents)
      return contents.takeError();
    for (const llvm::StringRef record : llvm::split((*contents)->getBuffer(), '\0')) {
      if (record.empty() || (record.front() == 'S' && !options.systemHeaders))
        continue;
      const std::string path = quoteForMake(record.drop_front());
      if (source.empty())
        source = path;
      if (path != source)
        headers.insert(path);
    }
  }

  // Clang's driver has quoted the targets, but for line breaks.
  std::string text = llvm::join(options.ruleTargets, " ") + ": " + source;
  std::ranges::replace(text, '\n', '?');
  for (const std::string &header : headers)
    text += " \\\n  " + header;
  text += '\n';
  if (options.phonyRules)
    for (const std::string &header : headers)
      text += header + ":\n";
  return writeFile(options.rule, text);
}

static const StepRegistration registration(depfile);

} // namespace dpcxx::frontend
