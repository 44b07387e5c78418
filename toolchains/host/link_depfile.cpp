// The step `link-depfile`: gives the linker's rule for make its real target, and takes the build's
// temporary files out of it.
#include "phases/steps/link_steps.hpp"
#include "support/files.hpp"
#include "toolchains/steps/step.hpp"

namespace dpcxx {

/// lld quotes paths, and GNU ld does not.
static void replacePath(std::string &rule, const std::string &path, const std::string &before,
                        const std::string &after, const std::string &replacement) {
  for (const std::string &spelling : {quoteForMake(path), path}) {
    const std::string part = (llvm::Twine(before) + spelling + after).str();
    for (size_t at = rule.find(part); at != std::string::npos;
         at = rule.find(part, at + replacement.size()))
      rule.replace(at, part.size(), replacement);
  }
}

static llvm::Error runLinkDepfile(const step::LinkDepfile<Path> &options, Step &) {
  auto input = readFile(options.linkersRule);
  if (!input)
    return input.takeError();
  // With this line break, every target starts after one.
  std::string rule = "\n" + (*input)->getBuffer().str();
  replacePath(rule, options.image, "\n", ":", "\n" + quoteForMake(options.ruleTarget) + ":");
  for (const std::string &path : options.temporaryInputs) {
    replacePath(rule, path, "\n", ":\n", "");
    for (const char *separator : {" \\\n  ", " \\\n ", " "})
      replacePath(rule, path, separator, "", "");
  }
  return writeFile(options.rule, llvm::StringRef(rule).drop_front());
}

static const StepRegistration LinkDepfile(runLinkDepfile);

} // namespace dpcxx
