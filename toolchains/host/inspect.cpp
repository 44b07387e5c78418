// The step `inspect`: lists and extracts the device code in an object, archive, library or program.
#include "phases/views/print.hpp"
#include "support/files.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "wrapper/device_unit.hpp"
#include "wrapper/linked_image.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

namespace dpcxx {

constexpr int ListingVersion = 1;

namespace {

/// A unit that awaits its device link, or a finished image.
struct Entry {
  bool isLinked = false;
  std::string member, source;
  /// "bitcode", "spirv", "fatbinary" or "host".
  std::string format;
  LinkedImage image;
};

} // namespace

static llvm::Expected<Entry> readUnitEntry(const OffloadRecord &record) {
  auto unit = readUnit(record);
  if (!unit)
    return unit.takeError();
  const bool isBitcode = unit->format == DeviceUnit::Format::Bitcode;
  Entry entry{.source = unit->sourceName,
              .format = isBitcode ? "bitcode" : "spirv",
              .image = {.target = unit->target,
                        .architecture = unit->architecture,
                        .code = std::move(unit->code),
                        .isCompressed = record.isCompressed()}};
  if (!isBitcode)
    return entry;
  llvm::LLVMContext context;
  auto module = llvm::getLazyBitcodeModule(llvm::MemoryBufferRef(entry.image.code, ""), context);
  if (!module)
    return module.takeError();
  for (const llvm::Function *kernel : kernelsOf(**module))
    entry.image.properties.kernels.push_back(
        {.symbol = kernel->getName().str(),
         .record = getKernelRecord(*kernel).value_or(KernelRecord())});
  return entry;
}

static llvm::Expected<std::vector<Entry>> readEntries(const HostObject &object) {
  std::vector<Entry> entries;
  uint64_t totalSize = 0;
  for (const OffloadRecord &record : object.units) {
    if (llvm::Error error = readUnitEntry(record).moveInto(entries.emplace_back()))
      return error;
    if (llvm::Error error = checkDecompressedSize(totalSize += record.payloadSize()))
      return error;
  }
  auto images = readLinkedImages(object);
  if (!images)
    return images.takeError();
  for (LinkedImage &image : *images) {
    auto format = imageFormatOf(image.target);
    if (!format)
      return format.takeError();
    constexpr const char *FormatNames[] = {"", "spirv", "fatbinary", "host"};
    entries.push_back({.isLinked = true,
                       .format = FormatNames[llvm::to_underlying(*format)],
                       .image = std::move(image)});
  }
  for (Entry &entry : entries)
    entry.member = object.member;
  return entries;
}

static llvm::json::Value describeAsJson(const Entry &entry) {
  const ImageProperties &properties = entry.image.properties;
  llvm::json::Array kernels, constants;
  for (const auto &[symbol, function, record] : properties.kernels)
    kernels.push_back(llvm::json::Object{{"name", record.displayName},
                                         {"symbol", jsonText(symbol)},
                                         {"file", record.file},
                                         {"line", record.line},
                                         {"column", record.column},
                                         {"aspects", aspectNames(record.requiredAspects)}});
  for (const ImageProperties::SpecializationConstant &constant : properties.specializationConstants)
    constants.push_back(constant.symbol);
  return llvm::json::Object{{"linked", entry.isLinked},
                            {"member", jsonText(entry.member)},
                            {"source", jsonText(entry.source)},
                            {"target", jsonText(entry.image.target)},
                            {"architecture", jsonText(entry.image.architecture)},
                            {"format", entry.format},
                            {"size", entry.image.code.size()},
                            {"compressed", entry.image.isCompressed},
                            {"buildOptions", jsonText(entry.image.buildOptions)},
                            {"kernels", std::move(kernels)},
                            {"specializationConstants", std::move(constants)},
                            {"deviceGlobals", properties.deviceGlobals}};
}

static std::string targetNameOf(const LinkedImage &image) {
  return image.architecture.empty() ? image.target : image.target + "-" + image.architecture;
}

static std::string describeAsText(const Entry &entry, size_t index) {
  std::string text =
      llvm::formatv("{0,4}  {1,-5}  {2,-15}  {3,-9}", index, entry.isLinked ? "image" : "unit",
                    targetNameOf(entry.image), entry.format);
  if (!entry.image.code.empty())
    text += llvm::formatv("  {0} bytes{1}", entry.image.code.size(),
                          entry.image.isCompressed ? ", compressed" : "");
  if (!entry.source.empty())
    text += "  " + entry.source;
  if (!entry.member.empty())
    text += "  (" + entry.member + ")";
  text = llvm::StringRef(text).rtrim().str() + '\n';
  for (const auto &[symbol, function, record] : entry.image.properties.kernels) {
    text += llvm::formatv("        {0}  {1}:{2}:{3}", record.displayName, record.file, record.line,
                          record.column);
    if (record.requiredAspects != 0)
      text += "  needs " + llvm::join(aspectNames(record.requiredAspects), ", ");
    text += '\n';
  }
  return text;
}

/// CPU images have no bytes of their own: their code is in the file's text section.
static llvm::Error extract(const Entry &entry, size_t index, llvm::StringRef folder) {
  if (entry.image.code.empty())
    return llvm::Error::success();
  if (const std::error_code error = llvm::sys::fs::create_directories(folder))
    return llvm::createFileError(folder, error);
  // The target's name comes from the file, and must not lead out of the folder.
  std::string name = std::to_string(index) + "-" + targetNameOf(entry.image);
  std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c) && c != '-'; }, '_');
  name += entry.format == "bitcode" ? ".bc" : entry.format == "spirv" ? ".spv" : ".fatbin";
  llvm::SmallString<128> path(folder);
  llvm::sys::path::append(path, name);
  return writeFile(path, entry.image.code);
}

static llvm::Error runInspect(Step &step) {
  if (step.inputs().size() != 1)
    return llvm::createStringError("name one object, archive, shared library or program");
  auto file = HostFile::open(step.inputs().front());
  if (!file)
    return file.takeError();
  std::string table;
  llvm::json::Array listing;
  for (const HostObject &object : file->objects()) {
    auto entries = readEntries(object);
    if (!entries)
      return file->locate(object, entries.takeError());
    for (const Entry &entry : *entries) {
      if (step.has("extract"))
        if (llvm::Error error = extract(entry, listing.size(), step.value("extract")))
          return error;
      table += describeAsText(entry, listing.size());
      listing.push_back(describeAsJson(entry));
    }
  }
  if (!step.has("json"))
    return writeFile("-", table.empty() ? "no device code\n" : table);
  const llvm::json::Value document =
      llvm::json::Object{{"version", ListingVersion}, {"images", std::move(listing)}};
  return writeFile("-", llvm::formatv("{0:2}\n", document).str());
}

static const StepRegistration Inspect("inspect", runInspect);

} // namespace dpcxx
