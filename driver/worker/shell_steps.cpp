// Steps that stand in for the executor when the lines of -### run in a shell.
#include "phases/steps/for_each_step.hpp"
#include "phases/steps/source_steps.hpp"
#include "support/files.hpp"
#include "support/pack.hpp"
#include "support/process.hpp"
#include "support/temporary_folder.hpp"
#include "toolchains/steps/step.hpp"

#include <llvm/Support/Path.h>

namespace dpcxx {

static llvm::Error saveInput(const step::SaveInput<Path> &options, Step &) {
  const auto input = llvm::MemoryBuffer::getSTDIN();
  if (!input)
    return llvm::createFileError("standard input", input.getError());
  return writeFile(options.output, (*input)->getBuffer());
}

static llvm::Error forEachImage(const step::ForEach<Path> &options, Step &) {
  Arguments lists(options.inputs.begin(), options.inputs.end());
  std::vector<std::vector<std::string>> elements;
  for (const std::string &list : lists)
    if (llvm::Error error = readPackFile(list).moveInto(elements.emplace_back()))
      return error;
  if (elements.empty() || options.command.empty() ||
      !llvm::all_equal(llvm::map_range(elements, [](const auto &each) { return each.size(); })))
    return llvm::createStringError("foreach needs --input lists of one length, and a command");
  lists.push_back(options.output);

  auto folder = TemporaryFolder::create();
  if (!folder)
    return folder.takeError();
  std::vector<std::string> command = options.command, files, results;
  for (const std::string &list : lists) {
    // A list is named like "a.bc.list". Its element gets the name that it has in a build.
    files.push_back(
        ((*folder)->path() + "/image" + llvm::sys::path::extension(llvm::sys::path::stem(list)))
            .str());
    for (std::string &word : command)
      if (word.ends_with(list))
        word.replace(word.size() - list.size(), list.size(), files.back());
  }
  for (size_t index = 0; index < elements.front().size(); ++index) {
    for (const auto [file, own] : llvm::zip(files, elements))
      if (llvm::Error error = writeFile(file, own[index]))
        return error;
    if (llvm::Error error = runProgram(command))
      return error;
    auto result = readFile(files.back());
    if (!result)
      return result.takeError();
    results.push_back((*result)->getBuffer().str());
  }
  return writeFile(options.output, writePack(results));
}

static const StepRegistration SaveInput(saveInput), ForEach(forEachImage);

} // namespace dpcxx
