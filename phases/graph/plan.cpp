#include "phases/graph/plan.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace dpcxx {

const char *Node::name() const {
  return std::visit([](const auto &alternative) { return alternative.Name; }, kind);
}

FileId Plan::addFile(FileType type, const std::string &stem, bool isList) {
  const std::string extension = extensionOf(type).str() + (isList ? ".list" : "");
  std::string name = stem + extension;
  if (!fileNames.insert(name).second)
    name = stem + "-" + std::to_string(files.size()) + extension;
  files.push_back({.type = type, .isList = isList, .name = std::move(name)});
  return files.size() - 1;
}

FileId Plan::addPlacedFile(FileType type, FileInfo::Place place, const std::string &path) {
  files.push_back({.type = type, .place = place, .path = path});
  return files.size() - 1;
}

void Plan::add(const Lane &lane, node::Kind kind) {
  Command command = std::visit([](const auto &alternative) { return alternative.command(); }, kind);
  const auto isList = [&](FileId file) { return files[file].isList; };
  const bool perImage =
      llvm::any_of(command.inputs, isList) && llvm::any_of(command.outputs, isList);
  for (const FileId output : command.outputs)
    files[output].producer = nodes.size();
  nodes.push_back({std::move(kind), lane, std::move(command), perImage});
}

void Plan::deliver(FileId file, const std::string &path) {
  results.push_back(file);
  if (path.empty())
    return;
  files[file].place = FileInfo::Place::Output;
  files[file].path = path;
}

void Plan::keepOnly(std::vector<FileId> wanted) {
  for (const FileId file : results)
    if (files[file].place == FileInfo::Place::Output && !llvm::is_contained(wanted, file))
      files[file].place = FileInfo::Place::Intermediate;
  results = std::move(wanted);

  std::vector<bool> needed(nodes.size());
  for (const FileId result : results)
    needed[*files[result].producer] = true;
  for (NodeId id = nodes.size(); id-- > 0;)
    if (needed[id])
      for (const NodeId dependency : dependenciesOf(nodes[id]))
        needed[dependency] = true;

  std::vector<Node> all = std::exchange(nodes, {});
  for (FileInfo &file : files)
    file.producer.reset();
  for (auto [id, node] : llvm::enumerate(all))
    if (needed[id])
      add(node.lane, std::move(node.kind));
}

std::vector<NodeId> Plan::dependenciesOf(const Node &node) const {
  llvm::SetVector<NodeId, std::vector<NodeId>> dependencies;
  for (const FileId input : node.command.inputs)
    if (const std::optional<NodeId> producer = files[input].producer)
      dependencies.insert(*producer);
  return dependencies.takeVector();
}

} // namespace dpcxx
