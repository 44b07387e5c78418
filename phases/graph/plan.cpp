#include "phases/graph/plan.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SetVector.h>

namespace dpcxx {

AnyFile Plan::addFile(FileInfo file) {
  files.push_back(std::move(file));
  return AnyFile(static_cast<FileId>(files.size() - 1));
}

AnyFile Plan::file(const FileType &type, const std::string &stem, bool isList) {
  const std::string extension = type.extension.str() + (isList ? ".list" : "");
  std::string name = stem + extension;
  if (!fileNames.insert(name).second)
    name = stem + "-" + std::to_string(files.size()) + extension;
  return addFile({.type = &type, .isList = isList, .name = std::move(name)});
}

AnyFile Plan::input(const Owner &owner, const FileType &type, const std::string &path,
                    const std::string &language) {
  const AnyFile file = addFile(
      {.type = &type, .place = FileInfo::Place::Existing, .path = path, .language = language});
  add(owner, phase::Input, Command().yield(file));
  return file;
}

void Plan::add(const Owner &owner, const Phase &phase, Command command) {
  assert(!command.outputs.empty() && "a node has a result");
  assert(llvm::all_of(command.inputs, [&](FileId file) { return files[file].producer; }) &&
         "a node comes after those that it reads from");
  const auto isList = [&](FileId file) { return files[file].isList; };
  const bool perImage =
      llvm::any_of(command.inputs, isList) && llvm::any_of(command.outputs, isList);
  for (const FileId output : command.outputs) {
    assert(!files[output].producer && "a file has one producer");
    files[output].producer = nodes.size();
  }
  nodes.push_back({&phase, owner, std::move(command), perImage});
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
      add(node.owner, *node.phase, std::move(node.command));
}

std::vector<NodeId> Plan::dependenciesOf(const Node &node) const {
  llvm::SetVector<NodeId, std::vector<NodeId>> dependencies;
  for (const FileId input : node.command.inputs)
    if (const std::optional<NodeId> producer = files[input].producer)
      dependencies.insert(*producer);
  return dependencies.takeVector();
}

} // namespace dpcxx
