#include "toolchains/frontend/host_code/blank_object.hpp"

#include "wrapper/device_unit.hpp"
#include "wrapper/object_format.hpp"

#include <llvm/Object/ELF.h>

namespace dpcxx::frontend {

using Elf = llvm::object::ELFFile<llvm::object::ELF64LE>;

/// A string table stores a name that ends another inside that one. No name is a row of dots, so
/// none changes when these are overwritten.
constexpr llvm::StringLiteral BlankId = "................";
static const std::string BlankPackage(8, '\0');

bool canFillBlanks(const llvm::Triple &triple) {
  return triple.isOSBinFormatELF() && triple.isArch64Bit() && triple.isLittleEndian() &&
         !triple.isX32();
}

void embedBlankPackage(llvm::Module &host) { embedPackage(host, BlankPackage, BlankId); }

namespace {

/// The reader's views point into the object, which keeps its size meanwhile.
class BlankFiller {
public:
  BlankFiller(std::string &object, const Elf &elf) : object(object), elf(elf) {}

  llvm::Error fillId(const Elf::Elf_Shdr &table, llvm::StringRef unitId) {
    assert(unitId.size() == BlankId.size() && "an id is a digest");
    auto names = elf.getStringTableForSymtab(table);
    if (!names)
      return names.takeError();
    for (const llvm::StringRef prefix : {PresentUnitPrefix, FinishedUnitPrefix}) {
      const size_t at = names->find((prefix + BlankId).str() + '\0');
      if (at == llvm::StringRef::npos)
        return llvm::createStringError("it lacks the symbol " + prefix);
      overwrite(names->data() + at + prefix.size(), unitId);
    }
    return llvm::Error::success();
  }

  llvm::Error fillText(const Elf::Elf_Shdr &section, llvm::StringRef text) {
    if (section.sh_size != text.size())
      return llvm::createStringError("its section " + SymbolTextSection + " has the wrong size");
    overwrite(object.data() + section.sh_offset, text);
    return llvm::Error::success();
  }

  /// Points the section past the end of the object, and returns what has to be appended there.
  std::string movePackage(Elf::Elf_Shdr section, const void *place, llvm::StringRef package) {
    const uint64_t alignment = llvm::object::OffloadBinary::getAlignment();
    std::string contents = object.substr(section.sh_offset, section.sh_size);
    // The source may have put records of its own there.
    contents.resize(contents == BlankPackage ? 0 : llvm::alignTo(contents.size(), alignment));
    contents += package;
    section.sh_offset = llvm::alignTo(object.size(), alignment);
    section.sh_size = contents.size();
    overwrite(place, {reinterpret_cast<const char *>(&section), sizeof section});
    return std::string(section.sh_offset - object.size(), '\0') + contents;
  }

private:
  void overwrite(const void *place, llvm::StringRef bytes) {
    llvm::copy(bytes, object.begin() + (static_cast<const char *>(place) - object.data()));
  }

  std::string &object;
  const Elf &elf;
};

} // namespace

static llvm::Error fill(std::string &object, llvm::StringRef symbolText, llvm::StringRef package,
                        llvm::StringRef unitId) {
  auto elf = Elf::create(object);
  if (!elf)
    return elf.takeError();
  auto sections = elf->sections();
  if (!sections)
    return sections.takeError();
  BlankFiller filler(object, *elf);
  std::string appendix;
  for (const Elf::Elf_Shdr &section : *sections) {
    auto name = elf->getSectionName(section);
    if (!name)
      return name.takeError();
    if (*name == SymbolTextSection)
      if (llvm::Error error = filler.fillText(section, symbolText))
        return error;
    if (package.empty())
      continue;
    if (section.sh_type == llvm::ELF::SHT_SYMTAB)
      if (llvm::Error error = filler.fillId(section, unitId))
        return error;
    if (*name == PackageSection && appendix.empty())
      appendix = filler.movePackage(section, &section, package);
  }
  if (appendix.empty() != package.empty())
    return llvm::createStringError("it lacks the section " + PackageSection);
  object += appendix;
  return llvm::Error::success();
}

llvm::Error fillBlanks(std::string &object, llvm::StringRef symbolText, llvm::StringRef package,
                       llvm::StringRef unitId) {
  if (llvm::Error error = fill(object, symbolText, package, unitId))
    return llvm::createStringError("internal error: cannot put the device code into the object: " +
                                   llvm::toString(std::move(error)));
  return llvm::Error::success();
}

} // namespace dpcxx::frontend
