#include "wrapper/device_unit.hpp"

#include "wrapper/object_format.hpp"
#include "wrapper/offload_record.hpp"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace dpcxx {

static std::string linkArgumentField(size_t index) {
  return "link-argument-" + std::to_string(index);
}

bool DeviceUnit::isBitcode() const {
  return llvm::identify_magic(code) == llvm::file_magic::bitcode;
}

std::string writePackage(llvm::ArrayRef<DeviceUnit> units, bool compress) {
  std::string package;
  for (const DeviceUnit &unit : units) {
    RecordFields fields = {{"triple", unit.target},
                           {"arch", unit.architecture},
                           {"unit", unit.id},
                           {"source", unit.sourceName}};
    for (size_t index = 0; index < unit.linkArguments.size(); ++index)
      fields[linkArgumentField(index)] = unit.linkArguments[index];
    package += writeRecord(unit.kind, std::move(fields), unit.code, compress);
  }
  return package;
}

DeviceUnit describeUnit(const OffloadRecord &record) {
  DeviceUnit unit{.target = record.field("triple").str(),
                  .architecture = record.field("arch").str(),
                  .id = record.field("unit").str(),
                  .sourceName = record.field("source").str(),
                  .kind = record.kind};
  for (size_t index = 0; record.fields.contains(linkArgumentField(index)); ++index)
    unit.linkArguments.push_back(record.field(linkArgumentField(index)).str());
  return unit;
}

llvm::Expected<DeviceUnit> readUnit(const OffloadRecord &record) {
  DeviceUnit unit = describeUnit(record);
  if (llvm::Error error = record.payload().moveInto(unit.code))
    return error;
  return unit;
}

llvm::Expected<std::vector<DeviceUnit>> readPackage(llvm::StringRef bytes) {
  auto records = readRecords(bytes);
  if (!records)
    return records.takeError();
  std::vector<DeviceUnit> units;
  for (const OffloadRecord &record : *records)
    if (llvm::Error error = readUnit(record).moveInto(units.emplace_back()))
      return error;
  return units;
}

void embedPackage(llvm::Module &host, llvm::StringRef package, llvm::StringRef unitId) {
  if (package.empty())
    return;
  llvm::embedBufferInModule(host, llvm::MemoryBufferRef(package, ""), PackageSection,
                            llvm::Align(llvm::object::OffloadBinary::getAlignment()));
  // An absolute symbol survives LTO and --gc-sections. An undefined one that no relocation uses
  // draws its definition out of an archive, yet is no error where there is none.
  host.appendModuleInlineAsm(
      llvm::formatv(".weak {0}{2}\n.hidden {0}{2}\n.set {0}{2}, 1\n.globl {1}{2}\n",
                    PresentUnitPrefix, FinishedUnitPrefix, unitId)
          .str());
}

} // namespace dpcxx
