#include "driver/run/build_files.hpp"

#include "support/pack.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <set>

#include <fcntl.h>
#include <unistd.h>

namespace dpcxx {

namespace fs = llvm::sys::fs;
using Place = FileInfo::Place;

/// Files in memory hold a descriptor each, and a process may have only 1,024.
constexpr size_t MaximumFilesInMemory = 256;

Scratch::~Scratch() {
  if (!location.empty() && memory.get() < 0)
    std::ignore = fs::remove(location);
}

BuildFiles::BuildFiles(const Plan &plan)
    : plan(plan), needsDisk(plan.files.size()), remainingReaders(plan.files.size()) {
  for (const Node &node : plan.nodes) {
    for (const FileId input : node.command.inputs) {
      ++remainingReaders[input];
      if (node.command.needsDisk && !node.perImage)
        needsDisk[input] = true;
    }
    for (const FileId output : node.command.outputs)
      needsDisk[output] = node.command.needsDisk && !node.perImage;
  }
}

llvm::Expected<Scratch> BuildFiles::scratch(const std::string &name, bool onDisk) {
  if (!onDisk && files.size() < MaximumFilesInMemory)
    if (auto memory = llvm::expectedToOptional(Descriptor::inMemory());
        memory && fs::exists(memory->path()))
      return Scratch(std::move(*memory));
  if (!folder)
    if (llvm::Error error = TemporaryFolder::create().moveInto(folder))
      return error;
  const std::string path = folder->path() + "/" + name;
  if (const std::error_code error = fs::create_directories(llvm::sys::path::parent_path(path)))
    return llvm::createFileError(path, error);
  return Scratch(path);
}

llvm::Error BuildFiles::create(FileId id) {
  const FileInfo &file = plan.files[id];
  if (file.place == Place::Existing || file.place == Place::Fused)
    return llvm::Error::success();
  // GNU ld names a library's base version after the output, so that keeps its file name.
  const bool keepsName = file.place == Place::Output && file.type == &type::Image;
  llvm::Expected<Scratch> made =
      scratch(keepsName ? "output/" + llvm::sys::path::filename(file.path).str() : file.name,
              needsDisk[id]);
  if (!made)
    return made.takeError();
  files.emplace(id, std::move(*made));
  return llvm::Error::success();
}

const std::string &BuildFiles::pathOf(FileId id) const {
  const auto found = files.find(id);
  return found == files.end() ? plan.files[id].path : found->second.path();
}

llvm::Expected<std::string> BuildFiles::read(FileId id) const {
  auto buffer = readFile(pathOf(id));
  if (!buffer)
    return buffer.takeError();
  return (*buffer)->getBuffer().str();
}

llvm::Error BuildFiles::keep(FileId id) {
  const FileInfo &file = plan.files[id];
  llvm::Expected<std::string> bytes = read(id);
  if (!bytes)
    return bytes.takeError();
  std::ignore = fs::create_directories(llvm::sys::path::parent_path(file.keptPath));
  if (!file.isList)
    return replaceFile(file.keptPath, *bytes);

  auto images = readPack(*bytes);
  if (!images)
    return images.takeError();
  const llvm::StringRef extension = file.type->extension;
  const llvm::StringRef stem = llvm::StringRef(file.keptPath).rsplit(extension).first;
  for (const auto [index, image] : llvm::enumerate(*images))
    if (llvm::Error error =
            replaceFile((stem + "-image" + llvm::Twine(index) + extension).str(), image))
      return error;
  // The commands that -### prints read the whole list.
  return replaceFile(file.keptPath, *bytes);
}

llvm::Error BuildFiles::complete(const Node &node) {
  for (const FileId output : node.command.outputs)
    if (!plan.files[output].keptPath.empty())
      if (llvm::Error error = keep(output))
        return error;
  for (const FileId input : node.command.inputs)
    if (--remainingReaders[input] == 0 && plan.files[input].place == Place::Intermediate)
      files.erase(input);
  return llvm::Error::success();
}

/// Whether a path names a stream or a device, which is written and not replaced.
static bool isSpecial(const std::string &path) {
  // /dev/stdout is a link, and may lead to a regular file.
  return path == "-" || (fs::exists(path) && !fs::is_regular_file(path)) ||
         path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/");
}

static llvm::Error checkWritable(const std::string &path) {
  const auto refusal = [&](const std::string &reason) {
    return llvm::createStringError("cannot write '" + path + "': " + reason);
  };
  if (fs::is_directory(path))
    return refusal("it is a folder");
  if (isSpecial(path))
    return llvm::Error::success();
  const std::string parent =
      llvm::sys::path::has_parent_path(path) ? llvm::sys::path::parent_path(path).str() : ".";
  if (!fs::is_directory(parent))
    return refusal("there is no folder '" + parent + "'");
  if (faccessat(AT_FDCWD, parent.c_str(), W_OK | X_OK, AT_EACCESS) != 0)
    return refusal(llvm::errnoAsErrorCode().message());
  return llvm::Error::success();
}

llvm::Error BuildFiles::checkOutputs(const Request &request) const {
  Arguments read = request.otherInputs, written = request.otherOutputs;
  for (const FileInfo &file : plan.files) {
    if (file.place == Place::Existing)
      read.push_back(file.path);
    else
      written.push_back(file.place == Place::Output ? file.path : file.keptPath);
  }
  std::set<fs::UniqueID> inputs;
  fs::UniqueID identity;
  for (const std::string &path : read)
    if (fs::is_regular_file(path) && !fs::getUniqueID(path, identity))
      inputs.insert(identity);
  for (const std::string &path : written)
    if (!path.empty() && path != "-" && !fs::getUniqueID(path, identity) &&
        inputs.contains(identity))
      return llvm::createStringError("the output '" + path + "' would overwrite an input");

  for (const FileId result : plan.results)
    if (const FileInfo &file = plan.files[result]; file.place == Place::Output)
      if (llvm::Error error = checkWritable(file.path))
        return error;
  return llvm::Error::success();
}

llvm::Expected<StagedFile> BuildFiles::stage(FileId id) const {
  if (needsDisk[id])
    return StagedFile::move(plan.files[id].path, pathOf(id));
  auto bytes = readFile(pathOf(id));
  if (!bytes)
    return bytes.takeError();
  return StagedFile::write(plan.files[id].path, (*bytes)->getBuffer());
}

llvm::Error BuildFiles::deliverResults(llvm::function_ref<void(llvm::StringRef)> print) {
  std::vector<StagedFile> staged;
  std::vector<FileId> streams;
  for (const FileId id : plan.results) {
    // A linker that only answers a question, as for -Wl,--version, writes nothing.
    if (plan.files[id].place != Place::Output || (needsDisk[id] && !fs::exists(pathOf(id))))
      continue;
    if (isSpecial(plan.files[id].path)) {
      streams.push_back(id);
      continue;
    }
    llvm::Expected<StagedFile> file = stage(id);
    if (!file)
      return file.takeError();
    staged.push_back(std::move(*file));
  }
  for (const FileId id : streams) {
    auto bytes = readFile(pathOf(id));
    if (!bytes)
      return bytes.takeError();
    if (plan.files[id].path == "-")
      print((*bytes)->getBuffer());
    else if (llvm::Error error = writeFile(plan.files[id].path, (*bytes)->getBuffer()))
      return error;
  }
  for (StagedFile &file : staged)
    if (llvm::Error error = file.commit())
      return error;
  return llvm::Error::success();
}

} // namespace dpcxx
