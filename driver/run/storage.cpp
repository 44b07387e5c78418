#include "driver/run/storage.hpp"

#include "phases/files.hpp"
#include "phases/pack.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <set>

namespace dpcxx {

namespace fs = llvm::sys::fs;
using Place = FileInfo::Place;

/// Files in memory hold a descriptor each, and a process may have only 1,024.
constexpr size_t MaximumFilesInMemory = 256;

Scratch::~Scratch() {
  if (!location.empty() && memory.get() < 0)
    std::ignore = fs::remove(location);
}

/// Whether the linker puts its output's path into another file, which a rename would make wrong.
static bool recordsOutputPath(const Command &command) {
  return command.runs == Command::Runs::Program &&
         llvm::any_of(command.words, [](const Command::Word &word) {
           return llvm::StringRef(word.text).ltrim('-').starts_with("dependency-file");
         });
}

Storage::Storage(const Plan &plan)
    : plan(plan), needsDisk(plan.files.size()), writtenInPlace(plan.files.size()),
      remainingReaders(plan.files.size()) {
  for (const Node &node : plan.nodes) {
    for (const FileId input : node.command.inputs) {
      ++remainingReaders[input];
      if (node.command.needsDisk && !node.perImage)
        needsDisk[input] = true;
    }
    for (const FileId output : node.command.outputs) {
      needsDisk[output] = node.command.needsDisk && !node.perImage;
      writtenInPlace[output] = plan.files[output].place == Place::Output &&
                               !plan.files[output].path.empty() && recordsOutputPath(node.command);
    }
  }
}

Storage::~Storage() {
  files.clear();
  if (!folder.empty())
    std::ignore = fs::remove_directories(folder);
}

llvm::Expected<Scratch> Storage::scratch(const std::string &name, bool onDisk) {
  if (!onDisk && files.size() < MaximumFilesInMemory)
    if (auto memory = llvm::expectedToOptional(Descriptor::inMemory());
        memory && fs::exists(memory->path()))
      return Scratch(std::move(*memory));
  if (folder.empty()) {
    llvm::SmallString<128> parent;
    llvm::sys::path::system_temp_directory(true, parent);
    std::string pattern = std::string(parent) + "/dpcxx-XXXXXX";
    if (!mkdtemp(pattern.data()))
      return llvm::createStringError("cannot create a temporary folder in '" + parent +
                                     "': " + llvm::errnoAsErrorCode().message() +
                                     "; set TMPDIR to a folder that can be written");
    folder = pattern;
  }
  const std::string path = folder + "/" + name;
  if (const std::error_code error = fs::create_directories(llvm::sys::path::parent_path(path)))
    return llvm::createFileError(path, error);
  return Scratch(path);
}

llvm::Error Storage::create(FileId id) {
  const FileInfo &file = plan.files[id];
  if (file.place == Place::Existing || file.place == Place::Fused || writtenInPlace[id])
    return llvm::Error::success();
  // GNU ld names a library's base version after the output, so that keeps its file name.
  const bool keepsName = file.place == Place::Output && file.type == FileType::Image;
  llvm::Expected<Scratch> made =
      scratch(keepsName ? "output/" + llvm::sys::path::filename(file.path).str() : file.name,
              needsDisk[id]);
  if (!made)
    return made.takeError();
  files.emplace(id, std::move(*made));
  return llvm::Error::success();
}

const std::string &Storage::pathOf(FileId id) const {
  const auto found = files.find(id);
  return found == files.end() ? plan.files[id].path : found->second.path();
}

llvm::Expected<std::string> Storage::read(FileId id) const {
  auto buffer = readFile(pathOf(id));
  if (!buffer)
    return buffer.takeError();
  return (*buffer)->getBuffer().str();
}

llvm::Error Storage::keep(FileId id) {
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
  const llvm::StringRef extension = extensionOf(file.type);
  const llvm::StringRef stem = llvm::StringRef(file.keptPath).rsplit(extension).first;
  for (const auto [index, image] : llvm::enumerate(*images))
    if (llvm::Error error =
            replaceFile((stem + "-image" + llvm::Twine(index) + extension).str(), image))
      return error;
  // The commands that -### prints read the whole list.
  return replaceFile(file.keptPath, *bytes);
}

llvm::Error Storage::complete(const Node &node) {
  for (const FileId output : node.command.outputs)
    if (!plan.files[output].keptPath.empty())
      if (llvm::Error error = keep(output))
        return error;
  for (const FileId input : node.command.inputs)
    if (--remainingReaders[input] == 0 && plan.files[input].place == Place::Intermediate)
      files.erase(input);
  return llvm::Error::success();
}

llvm::Error Storage::checkOutputs() const {
  std::set<fs::UniqueID> inputs;
  fs::UniqueID identity;
  for (const FileInfo &file : plan.files)
    if (file.place == Place::Existing && fs::is_regular_file(file.path) &&
        !fs::getUniqueID(file.path, identity))
      inputs.insert(identity);
  for (const FileInfo &file : plan.files) {
    const std::string &path = file.place == Place::Output ? file.path : file.keptPath;
    if (path.empty() || path == "-")
      continue;
    if (!fs::getUniqueID(path, identity) && inputs.contains(identity))
      return llvm::createStringError("the output '" + path + "' would overwrite an input");
    const llvm::StringRef parent = llvm::sys::path::parent_path(path);
    if (file.place == Place::Output && !parent.empty() && !fs::is_directory(parent))
      return llvm::createStringError("cannot write '" + path + "': there is no folder '" + parent +
                                     "'");
  }
  return llvm::Error::success();
}

llvm::Error Storage::deliver(FileId id) {
  const FileInfo &file = plan.files[id];
  const std::string &made = pathOf(id);
  // A linker that only answers a question, as for -Wl,--version, writes nothing.
  if (writtenInPlace[id] || (needsDisk[id] && !fs::exists(made)))
    return llvm::Error::success();
  // /dev/stdout is a link, and may lead to a regular file.
  const bool isSpecial = (fs::exists(file.path) && !fs::is_regular_file(file.path)) ||
                         file.path.starts_with("/dev/std") || file.path.starts_with("/dev/fd/") ||
                         file.path.starts_with("/proc/");
  if (!isSpecial && needsDisk[id] && !fs::rename(made, file.path))
    return llvm::Error::success();
  auto bytes = readFile(made);
  if (!bytes)
    return bytes.takeError();
  if (isSpecial)
    return writeFile(file.path, (*bytes)->getBuffer());
  return replaceFile(file.path, (*bytes)->getBuffer(), needsDisk[id] && fs::can_execute(made));
}

llvm::Error Storage::deliverResults(llvm::function_ref<void(llvm::StringRef)> print) {
  for (const FileId id : plan.results) {
    if (plan.files[id].place != Place::Output)
      continue;
    if (plan.files[id].path != "-") {
      if (llvm::Error error = deliver(id))
        return error;
      continue;
    }
    llvm::Expected<std::string> bytes = read(id);
    if (!bytes)
      return bytes.takeError();
    print(*bytes);
  }
  return llvm::Error::success();
}

} // namespace dpcxx
