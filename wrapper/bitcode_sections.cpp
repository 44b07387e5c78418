#include "wrapper/bitcode_sections.hpp"

#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/Bitstream/BitstreamReader.h>

#include <optional>
#include <set>

namespace dpcxx {
namespace {

namespace bitc = llvm::bitc;
using llvm::BitstreamEntry;

class SectionReader {
public:
  SectionReader(llvm::StringRef bitcode, llvm::StringRef section)
      : cursor(bitcode), section(section) {}

  /// A file for ThinLTO may hold two modules.
  llvm::Expected<std::vector<std::string>> read() {
    constexpr unsigned MagicBits = 32, SmallestBlockBytes = 8;
    if (auto magic = cursor.Read(MagicBits); !magic)
      return magic.takeError();
    while (cursor.canSkipToPos(cursor.getCurrentByteNo() + SmallestBlockBytes + 1)) {
      BitstreamEntry entry;
      if (llvm::Error error = cursor.advance().moveInto(entry))
        return error;
      if (entry.Kind != BitstreamEntry::SubBlock)
        return malformed();
      module = {};
      if (llvm::Error error =
              entry.ID == bitc::MODULE_BLOCK_ID ? readBlock(entry.ID) : cursor.SkipBlock())
        return error;
      if (!module.wanted.empty())
        return malformed();
    }
    return std::move(arrays);
  }

private:
  static llvm::Error malformed() { return llvm::createStringError("its bitcode is malformed"); }

  llvm::Error readBlock(unsigned block) {
    if (llvm::Error error = cursor.EnterSubBlock(block))
      return error;
    for (;;) {
      BitstreamEntry entry;
      if (llvm::Error error = cursor.advance().moveInto(entry))
        return error;
      if (entry.Kind == BitstreamEntry::EndBlock)
        return llvm::Error::success();
      if (llvm::Error error = entry.Kind == BitstreamEntry::Record     ? readRecord(block, entry.ID)
                              : entry.Kind == BitstreamEntry::SubBlock ? readInner(block, entry.ID)
                                                                       : malformed())
        return error;
    }
  }

  llvm::Error readInner(unsigned outer, unsigned block) {
    if (outer == bitc::MODULE_BLOCK_ID && block == bitc::CONSTANTS_BLOCK_ID)
      return readBlock(block);
    if (block != bitc::BLOCKINFO_BLOCK_ID)
      return cursor.SkipBlock();
    std::optional<llvm::BitstreamBlockInfo> read;
    if (llvm::Error error = cursor.ReadBlockInfoBlock().moveInto(read))
      return error;
    if (!read)
      return malformed();
    abbreviations = std::move(*read);
    cursor.setBlockInfo(&abbreviations);
    return llvm::Error::success();
  }

  llvm::Error readRecord(unsigned block, unsigned abbreviation) {
    unsigned code = 0;
    fields.clear();
    if (llvm::Error error = cursor.readRecord(abbreviation, fields).moveInto(code))
      return error;
    block == bitc::MODULE_BLOCK_ID ? noteGlobal(code) : noteConstant(code);
    return llvm::Error::success();
  }

  void noteGlobal(unsigned code) {
    constexpr size_t InitializerField = 4, SectionField = 7;
    if (code == bitc::MODULE_CODE_SECTIONNAME) {
      ++module.sectionCount;
      if (llvm::equal(fields, section.bytes()))
        module.section = module.sectionCount;
    }
    if (code == bitc::MODULE_CODE_GLOBALVAR && fields.size() > SectionField &&
        fields[SectionField] == module.section && fields[InitializerField] != 0)
      module.wanted.insert(fields[InitializerField]);
    module.valueCount += code == bitc::MODULE_CODE_GLOBALVAR ||
                         code == bitc::MODULE_CODE_FUNCTION || code == bitc::MODULE_CODE_ALIAS ||
                         code == bitc::MODULE_CODE_IFUNC;
  }

  void noteConstant(unsigned code) {
    if (code != bitc::CST_CODE_SETTYPE && module.wanted.erase(++module.valueCount) &&
        code == bitc::CST_CODE_STRING)
      arrays.emplace_back(fields.begin(), fields.end());
  }

  /// Records name sections and values by their order, from 1. Globals come before constants.
  struct Module {
    uint64_t sectionCount = 0, valueCount = 0;
    std::optional<uint64_t> section;
    /// The initialisers of the section's globals, until they are met.
    std::set<uint64_t> wanted;
  };

  llvm::BitstreamCursor cursor;
  const llvm::StringRef section;
  llvm::BitstreamBlockInfo abbreviations;
  llvm::SmallVector<uint64_t> fields;
  Module module;
  std::vector<std::string> arrays;
};

} // namespace

llvm::Expected<std::vector<std::string>> readBitcodeSection(llvm::StringRef bitcode,
                                                            llvm::StringRef section) {
  return SectionReader(bitcode, section).read();
}

} // namespace dpcxx
