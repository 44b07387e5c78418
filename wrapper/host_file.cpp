#include "wrapper/host_file.hpp"

#include "wrapper/bitcode_sections.hpp"
#include "wrapper/image_format.hpp"
#include "wrapper/object_format.hpp"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ObjectFile.h>

namespace dpcxx {

constexpr llvm::StringLiteral DpcppBundlePrefix = "__CLANG_OFFLOAD_BUNDLE__sycl";

static llvm::Error damagedFile(llvm::Error cause) {
  return llvm::createStringError("the file is damaged: " + llvm::toString(std::move(cause)));
}

static llvm::Error appendRecords(llvm::StringRef bytes, std::vector<OffloadRecord> &records) {
  auto read = readRecords(bytes);
  if (!read)
    return read.takeError();
  llvm::append_range(records, *read);
  return llvm::Error::success();
}

llvm::Expected<llvm::StringSet<>> markedUnits(const llvm::object::ObjectFile &object,
                                              llvm::StringRef prefix) {
  llvm::StringSet<> ids;
  for (const llvm::object::SymbolRef &symbol : object.symbols()) {
    auto name = symbol.getName();
    if (!name)
      return damagedFile(name.takeError());
    if (!name->consume_front(prefix))
      continue;
    auto flags = symbol.getFlags();
    if (!flags)
      return damagedFile(flags.takeError());
    if (!(*flags & llvm::object::SymbolRef::SF_Undefined))
      ids.insert(*name);
  }
  return ids;
}

static llvm::Error readElf(llvm::StringRef bytes, HostObject &object) {
  auto elf = llvm::object::ObjectFile::createELFObjectFile(llvm::MemoryBufferRef(bytes, ""));
  if (!elf)
    return damagedFile(elf.takeError());
  object.isRelocatable = (*elf)->isRelocatableObject();
  bool isDeviceLinked = false;
  for (const llvm::object::SectionRef &section : (*elf)->sections()) {
    auto name = section.getName();
    if (!name)
      return damagedFile(name.takeError());
    if (object.isRelocatable && name->starts_with(DpcppBundlePrefix))
      return builtByDpcppError();
    const bool isPackage = object.isRelocatable && *name == PackageSection;
    const bool isCode = llvm::any_of(ImageFormat::all(), [&](const ImageFormat *format) {
      return !name->empty() && *name == format->traits.codeSection;
    });
    if (!isPackage && *name != ImageSection && !isCode)
      continue;
    auto contents = section.getContents();
    if (!contents)
      return damagedFile(contents.takeError());
    isDeviceLinked |= *name == ImageSection;
    if (isCode)
      object.codeSections[*name] = *contents;
    else if (auto error = appendRecords(*contents, isPackage ? object.units : object.images))
      return error;
  }
  if (isDeviceLinked && object.isRelocatable)
    return markedUnits(**elf, FinishedUnitPrefix).moveInto(object.finishedUnits);
  return llvm::Error::success();
}

llvm::Error HostFile::readBitcode(llvm::StringRef bytes, HostObject &object) {
  // The name that LLVM gives an embedded buffer. Most LTO objects have none, and stay unparsed.
  if (!bytes.contains("llvm.embedded.object"))
    return llvm::Error::success();
  auto packages = readBitcodeSection(bytes, PackageSection);
  if (!packages)
    return damagedFile(packages.takeError());
  for (const std::string &package : *packages) {
    buffers.push_back(llvm::MemoryBuffer::getMemBufferCopy(package));
    if (llvm::Error error = appendRecords(buffers.back()->getBuffer(), object.units))
      return error;
  }
  return llvm::Error::success();
}

llvm::Error HostFile::readObject(llvm::StringRef bytes, HostObject &object) {
  if (bytes.starts_with("\177ELF"))
    return readElf(bytes, object);
  if (llvm::identify_magic(bytes) == llvm::file_magic::bitcode)
    return readBitcode(bytes, object);
  if (bytes.starts_with("__CLANG_OFFLOAD_BUNDLE__") && bytes.contains("sycl-"))
    return builtByDpcppError();
  return llvm::Error::success();
}

llvm::Error HostFile::addObject(llvm::StringRef bytes, llvm::StringRef member) {
  HostObject object{.member = member.str()};
  if (llvm::Error error = readObject(bytes, object))
    return locate(object, std::move(error));
  if (!object.units.empty() || !object.images.empty() || !object.finishedUnits.empty())
    found.push_back(std::move(object));
  return llvm::Error::success();
}

llvm::Error HostFile::addMembers() {
  if (auto error =
          llvm::object::Archive::create(buffers.front()->getMemBufferRef()).moveInto(archive))
    return locate({}, damagedFile(std::move(error)));
  std::vector<llvm::object::Archive::Child> members;
  llvm::Error error = llvm::Error::success();
  for (const llvm::object::Archive::Child &member : archive->children(error))
    members.push_back(member);
  if (error)
    return locate({}, damagedFile(std::move(error)));

  for (const llvm::object::Archive::Child &member : members) {
    auto name = member.getName();
    if (!name)
      return locate({}, damagedFile(name.takeError()));
    auto bytes = member.getBuffer();
    if (!bytes)
      return locate({.member = name->str()}, bytes.takeError());
    if (llvm::Error failure = addObject(*bytes, *name))
      return failure;
  }
  return llvm::Error::success();
}

HostFile::HostFile() = default;
HostFile::HostFile(HostFile &&) noexcept = default;
HostFile::~HostFile() = default;

llvm::Expected<HostFile> HostFile::open(llvm::StringRef path) {
  HostFile file;
  file.path = path;
  auto buffer =
      llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!buffer)
    return file.locate({}, llvm::errorCodeToError(buffer.getError()));
  const llvm::StringRef bytes = (*buffer)->getBuffer();
  file.buffers.push_back(std::move(*buffer));
  if (llvm::Error error = llvm::identify_magic(bytes) == llvm::file_magic::archive
                              ? file.addMembers()
                              : file.addObject(bytes, ""))
    return error;
  return file;
}

std::string HostFile::nameOf(const HostObject &object) const {
  return object.member.empty() ? path : path + "(" + object.member + ")";
}

llvm::Error HostFile::locate(const HostObject &object, llvm::Error error) const {
  return llvm::createStringError(llvm::Twine("cannot read '") + nameOf(object) +
                                 "': " + llvm::toString(std::move(error)));
}

} // namespace dpcxx
