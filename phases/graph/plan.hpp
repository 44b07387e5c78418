// The phase graph. A node comes after every node that it reads from.
#pragma once

#include "phases/graph/node.hpp"

#include <llvm/ADT/StringSet.h>

#include <cassert>

namespace dpcxx {

class Plan {
public:
  Plan(std::string driver, std::string hostTriple)
      : driver(std::move(driver)), hostTriple(std::move(hostTriple)) {}

  /// Adds an intermediate file, named after `stem`.
  template <const FileType &Type> File<Type> file(const std::string &stem) {
    return as<Type>(file(Type, stem));
  }
  template <const FileType &Type> File<Type> list(const std::string &stem) {
    return as<Type>(file(Type, stem, /*isList=*/true));
  }
  template <const FileType &Type> File<Type> fused() {
    return as<Type>(addFile({.type = &Type, .place = FileInfo::Place::Fused}));
  }
  AnyFile file(const FileType &, const std::string &stem, bool isList = false);
  /// Adds a file of the user's, and the node that stands for it.
  AnyFile input(const Owner &, const FileType &, const std::string &path,
                const std::string &language = "");

  /// Gives a file its type back.
  template <const FileType &Type> File<Type> as(AnyFile file) const {
    assert(files[file].type == &Type && "an edge has the wrong type");
    return File<Type>(FileId{file});
  }

  void add(const Owner &, const Phase &, Command);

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
  AnyFile addFile(FileInfo);

  llvm::StringSet<> fileNames;
};

} // namespace dpcxx
