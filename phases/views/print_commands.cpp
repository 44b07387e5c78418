#include "phases/views/print.hpp"

namespace dpcxx {

Arguments shellCommandOf(const Plan &plan, const Node &node, llvm::StringRef intermediatePrefix) {
  const auto pathOf = [&](FileId id) {
    const FileInfo &file = plan.files[id];
    if (file.place != FileInfo::Place::Intermediate)
      return file.path;
    return file.keptPath.empty() ? intermediatePrefix.str() + file.name : file.keptPath;
  };
  Arguments command;
  if (node.perImage) {
    command = {plan.driver, "--step", "foreach"};
    for (const FileId input : node.command.inputs)
      command.push_back("--input=" + pathOf(input));
    llvm::append_values(command, "--output=" + pathOf(node.command.outputs.front()), "--");
  }
  if (node.command.runs == Command::Runs::Step)
    llvm::append_values(command, plan.driver, "--step");
  llvm::append_range(command, node.command.resolve(pathOf));
  return command;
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
