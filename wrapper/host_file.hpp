// Finds the device code in an object, an archive, a shared library or a program.
#pragma once

#include "wrapper/offload_record.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>

#include <memory>
#include <string>
#include <vector>

namespace llvm::object {
class Archive;
class ObjectFile;
} // namespace llvm::object

namespace dpcxx {

/// An object that holds device code: the file itself, or a member of an archive.
struct HostObject {
  /// Empty outside archives.
  std::string member;
  /// False for programs and shared libraries.
  bool isRelocatable = true;
  std::vector<OffloadRecord> units, images;
  /// By name: the sections in which image formats keep code outside the records.
  llvm::StringMap<llvm::StringRef> codeSections;
  /// The ids of the units whose images it holds; only for relocatable objects.
  llvm::StringSet<> finishedUnits;
};

/// Owns the memory that its objects point into.
class HostFile {
public:
  /// A file of another kind, such as a linker script, has no objects. Errors name the file.
  static llvm::Expected<HostFile> open(llvm::StringRef path);
  HostFile(HostFile &&) noexcept;
  ~HostFile();

  bool isArchive() const { return archive != nullptr; }
  llvm::ArrayRef<HostObject> objects() const { return found; }
  /// "a.o" or "lib.a(a.o)".
  std::string nameOf(const HostObject &) const;
  /// Puts the object's name before the error's message.
  llvm::Error locate(const HostObject &, llvm::Error) const;

private:
  HostFile();
  llvm::Error addMembers();
  llvm::Error addObject(llvm::StringRef bytes, llvm::StringRef member);
  llvm::Error readObject(llvm::StringRef bytes, HostObject &);
  llvm::Error readBitcode(llvm::StringRef bytes, HostObject &);

  std::string path;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> buffers;
  std::unique_ptr<llvm::object::Archive> archive;
  std::vector<HostObject> found;
};

/// The unit ids that follow `prefix` in the names of the object's defined symbols.
llvm::Expected<llvm::StringSet<>> markedUnits(const llvm::object::ObjectFile &,
                                              llvm::StringRef prefix);

} // namespace dpcxx
