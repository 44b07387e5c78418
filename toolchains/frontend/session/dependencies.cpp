#include "toolchains/frontend/session/dependencies.hpp"

#include "phases/steps/source_steps.hpp"
#include "support/files.hpp"
#include "support/message.hpp"
#include "toolchains/steps/step.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <set>

namespace dpcxx::frontend {

void DependencyRecorder::add(llvm::StringRef path, bool isSystem) {
  path = llvm::sys::path::remove_leading_dotslash(path);
  const auto [entry, isNew] = indices.try_emplace(path, files.size());
  if (isNew)
    files.push_back({path.str(), isSystem});
  // A project's header stays one even if a system header includes it too.
  files[entry->second].isSystem &= isSystem;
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
    std::vector<Dependency> files;
    if (!fromBytes((*contents)->getBuffer(), files))
      return llvm::createStringError("'" + input + "' is not a list of dependencies");
    for (const Dependency &file : files) {
      if (file.isSystem && !options.systemHeaders)
        continue;
      const std::string path = quoteForMake(file.path);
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
