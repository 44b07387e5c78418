// How a node runs. Its edges are the files that its command reads and writes.
#pragma once

#include "phases/graph/file.hpp"
#include "phases/planning/request.hpp"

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
  std::vector<FileId> inputs;
  /// The first is the node's result in the phase dump.
  std::vector<FileId> outputs;
  /// Its files cannot be in memory.
  bool needsDisk = false;

  static Command step(std::string name) {
    return {.runs = Runs::Step, .words = {{std::move(name), {}}}};
  }
  static Command program(std::string path) {
    return {.runs = Runs::Program, .words = {{std::move(path), {}}}, .needsDisk = true};
  }

  Command &add(std::string text) {
    words.push_back({std::move(text), {}});
    return *this;
  }
  Command &addIf(bool condition, std::string text) {
    return condition ? add(std::move(text)) : *this;
  }
  /// Adds nothing for an empty value.
  Command &addValue(const std::string &prefix, const std::string &value) {
    return addIf(!value.empty(), prefix + value);
  }
  Command &addEach(const std::string &prefix, llvm::ArrayRef<std::string> values) {
    for (const std::string &value : values)
      add(prefix + value);
    return *this;
  }
  Command &read(std::string prefix, std::optional<FileId> file) {
    return use(std::move(prefix), file, inputs);
  }
  Command &write(std::string prefix, std::optional<FileId> file) {
    return use(std::move(prefix), file, outputs);
  }
  /// An edge whose path is not among the words.
  Command &after(FileId file) {
    inputs.push_back(file);
    return *this;
  }
  Command &yield(FileId file) {
    outputs.push_back(file);
    return *this;
  }

  Arguments resolve(llvm::function_ref<std::string(FileId)> pathOf) const {
    Arguments arguments;
    for (const Word &word : words)
      arguments.push_back(word.file ? word.text + pathOf(*word.file) : word.text);
    return arguments;
  }

private:
  Command &use(std::string prefix, std::optional<FileId> file, std::vector<FileId> &edges) {
    if (file) {
      words.push_back({std::move(prefix), file});
      edges.push_back(*file);
    }
    return *this;
  }
};

} // namespace dpcxx
