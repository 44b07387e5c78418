// How a node runs. Its edges are the files that its command reads and writes. The command of a step
// follows from its options (phases/steps/); that of an outside tool is built word by word.
#pragma once

#include "phases/graph/file.hpp"
#include "support/arguments.hpp"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace dpcxx {

struct Command {
  enum class Runs {
    /// The node is an input, or is fused into its consumer.
    Nothing,
    /// The first word names a step of dpcxx.
    Step,
    /// The first word is an outside program.
    Program,
  };
  /// `text`, and then the path of `file`.
  struct Word {
    std::string text;
    std::optional<FileId> file;
  };

  Runs runs = Runs::Nothing;
  std::vector<Word> words;
  std::vector<AnyFile> inputs;
  /// The first is the node's result in the phase dump.
  std::vector<AnyFile> outputs;
  /// The programs and libraries that the result depends on, beside the words and the inputs.
  Arguments installedFiles;
  /// False if a word of the user's may name a file that the result depends on, or ask for one.
  bool isCacheable = true;
  /// Its files cannot be in memory.
  bool needsDisk = false;

  static Command program(const std::string &path) {
    return {
        .runs = Runs::Program, .words = {{path, {}}}, .installedFiles = {path}, .needsDisk = true};
  }

  Command &add(std::string text) {
    words.push_back({std::move(text), {}});
    return *this;
  }
  Command &addEach(llvm::ArrayRef<std::string> texts) {
    for (const std::string &text : texts)
      add(text);
    return *this;
  }
  Command &read(std::string prefix, AnyFile file) {
    words.push_back({std::move(prefix), file});
    return after(file);
  }
  Command &write(std::string prefix, AnyFile file) {
    words.push_back({std::move(prefix), file});
    outputs.push_back(file);
    return *this;
  }
  /// An input whose path is not among the words.
  Command &after(AnyFile file) {
    inputs.push_back(file);
    return *this;
  }
  /// A result whose path is not among the words.
  Command &yield(AnyFile file) {
    outputs.insert(outputs.begin(), file);
    return *this;
  }

  Arguments resolve(llvm::function_ref<std::string(FileId)> pathOf) const {
    Arguments arguments;
    for (const Word &word : words)
      arguments.push_back(word.file ? word.text + pathOf(*word.file) : word.text);
    return arguments;
  }
};

} // namespace dpcxx
