#include "phases/views/print.hpp"

#include "phases/steps/command_writer.hpp"
#include "phases/steps/for_each_step.hpp"

namespace dpcxx {

Arguments shellCommandOf(const Plan &plan, const Node &node, llvm::StringRef intermediatePrefix) {
  const auto pathOf = [&](FileId id) {
    const FileInfo &file = plan.files[id];
    if (file.place != FileInfo::Place::Intermediate)
      return file.path;
    return file.keptPath.empty() ? intermediatePrefix.str() + file.name : file.keptPath;
  };
  const auto wordsOf = [&](const Command &command) {
    Arguments words = command.resolve(pathOf);
    if (command.runs == Command::Runs::Step)
      words.insert(words.begin(), {plan.driver, "--step"});
    return words;
  };
  const Command &own = node.command;
  if (!node.perImage)
    return wordsOf(own);
  return wordsOf(commandOf(step::ForEach<File>{own.inputs, own.outputs.front(), wordsOf(own)}));
}

std::string quoteForShell(llvm::ArrayRef<std::string> arguments) {
  std::string line;
  for (const std::string &argument : arguments) {
    line += " \"";
    for (const char character : argument) {
      if (llvm::StringRef("\"\\$`").contains(character))
        line += '\\';
      line += character;
    }
    line += '"';
  }
  return line;
}

} // namespace dpcxx
