// Gives a plan's symbolic files real paths while it runs, and delivers its results.
#pragma once

#include "phases/graph/plan.hpp"
#include "phases/planning/request.hpp"
#include "support/descriptor.hpp"
#include "support/files.hpp"
#include "support/temporary_folder.hpp"

#include <map>

namespace dpcxx {

/// A file that lasts as long as this object.
class Scratch {
public:
  Scratch() = default;
  explicit Scratch(Descriptor memory) : location(memory.path()), memory(std::move(memory)) {}
  explicit Scratch(std::string path) : location(std::move(path)) {}
  Scratch(Scratch &&other) noexcept
      : location(std::exchange(other.location, "")), memory(std::move(other.memory)) {}
  ~Scratch();

  const std::string &path() const { return location; }

private:
  std::string location;
  Descriptor memory;
};

class BuildFiles {
public:
  explicit BuildFiles(const Plan &);
  BuildFiles(const BuildFiles &) = delete;

  /// In memory where that is possible, else in a folder that only this user can read.
  llvm::Expected<Scratch> scratch(const std::string &name, bool onDisk);

  /// Must come before `pathOf` for each of a node's outputs.
  llvm::Error create(FileId);
  const std::string &pathOf(FileId) const;
  llvm::Expected<std::string> read(FileId) const;

  /// Keeps what -save-temps asks for, and frees the inputs that no other node needs.
  llvm::Error complete(const Node &);

  /// Refuses outputs that would overwrite an input or cannot be written, before any work is done.
  llvm::Error checkOutputs(const Request &) const;
  /// Moves the results into place, or none if one cannot be written. Those for standard output go
  /// to `print`.
  llvm::Error deliverResults(llvm::function_ref<void(llvm::StringRef)> print);

  std::string adviceIfFull() const { return folder ? folder->adviceIfFull() : ""; }

private:
  llvm::Error keep(FileId);
  llvm::Expected<StagedFile> stage(FileId) const;

  const Plan &plan;
  std::unique_ptr<TemporaryFolder> folder;
  std::map<FileId, Scratch> files;
  std::vector<bool> needsDisk;
  std::vector<unsigned> remainingReaders;
};

} // namespace dpcxx
