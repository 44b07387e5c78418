// The phase graph. A node comes after every node that it reads from.
#pragma once

#include "phases/graph/nodes.hpp"

#include <llvm/ADT/StringSet.h>

namespace dpcxx {

enum class Side { Plain, Host, Device };

/// Whose work a node is.
struct Lane {
  Side side = Side::Plain;
  /// Set for device nodes, except those that serve all targets.
  std::optional<Target> target;
  /// Each source file is one group, and the link is the last. Diagnostics come group by group.
  unsigned group = 0;

  /// "host", or the target's pass name.
  std::string name() const { return target ? target->passName() : "host"; }
};

struct Node {
  node::Kind kind;
  Lane lane;
  Command command;
  /// Runs once for each element of its input lists.
  bool perImage = false;

  const char *name() const;
};

class Plan {
public:
  Plan(std::string driver, std::string hostTriple)
      : driver(std::move(driver)), hostTriple(std::move(hostTriple)) {}

  /// Adds an intermediate file, named after `stem`.
  template <FileType Type> File<Type> file(const std::string &stem) {
    return {addFile(Type, stem, false)};
  }
  template <FileType Type> File<Type> list(const std::string &stem) {
    return {addFile(Type, stem, true)};
  }
  template <FileType Type> File<Type> fused() {
    return {addPlacedFile(Type, FileInfo::Place::Fused, "")};
  }
  template <FileType Type> File<Type> existing(const std::string &path) {
    return {addPlacedFile(Type, FileInfo::Place::Existing, path)};
  }
  FileId addFile(FileType, const std::string &stem, bool isList);

  void add(const Lane &, node::Kind);

  /// Makes a file one of the build's results. An empty path asks only that its node runs.
  void deliver(FileId, const std::string &path);

  /// Drops every node that none of the given results needs.
  void keepOnly(std::vector<FileId> results);

  /// The nodes whose outputs this one reads, in the order of its inputs.
  std::vector<NodeId> dependenciesOf(const Node &) const;

  std::string driver, hostTriple;
  std::vector<Node> nodes;
  std::vector<FileInfo> files;
  std::vector<FileId> results;

private:
  FileId addPlacedFile(FileType, FileInfo::Place, const std::string &path);

  llvm::StringSet<> fileNames;
};

} // namespace dpcxx
