// The step `inspect`: lists and extracts the device code in an object, archive, library or program.
#include "phases/graph/node.hpp"
#include "support/files.hpp"
#include "support/json_text.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/steps/step.hpp"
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
  std::string target;
  llvm::StringRef format = "bitcode", extension = ".bc";
  LinkedImage image;
};

struct Inspect {
  static constexpr llvm::StringLiteral Name = "inspect";
  Path<type::Any> file;
  bool json = false;
  std::string extractionFolder;

  void fields(auto &field) {
    field.reads("", file);
    field("json", json);
    field("extract", extractionFolder);
  }
};

} // namespace

static llvm::Expected<Entry> readUnitEntry(const OffloadRecord &record) {
  auto unit = readUnit(record);
  if (!unit)
    return unit.takeError();
  const bool isBitcode = unit->kind == llvm::object::IMG_Bitcode;
  Entry entry{.source = unit->sourceName,
              .target = unit->target,
              .image = {.architecture = unit->architecture,
                        .code = std::move(unit->code),
                        .isCompressed = record.isCompressed()}};
  if (!isBitcode) {
    auto format = ImageFormat::of(entry.target);
    if (!format)
      return format.takeError();
    entry.format = format->traits.name;
    entry.extension = format->traits.extension;
    return entry;
  }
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
    const ImageFormat::Traits &traits = image.format->traits;
    entries.push_back({.isLinked = true,
                       .target = traits.target.str(),
                       .format = traits.name,
                       .extension = traits.extension,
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
                            {"target", jsonText(entry.target)},
                            {"architecture", jsonText(entry.image.architecture)},
                            {"format", entry.format},
                            {"size", entry.image.code.size()},
                            {"compressed", entry.image.isCompressed},
                            {"buildOptions", jsonText(entry.image.buildOptions)},
                            {"kernels", std::move(kernels)},
                            {"specializationConstants", std::move(constants)},
                            {"deviceGlobals", properties.deviceGlobals}};
}

static std::string targetNameOf(const Entry &entry) {
  return TargetName{.name = entry.target, .architecture = entry.image.architecture}.passName();
}

static std::string describeAsText(const Entry &entry, size_t index) {
  std::string text =
      llvm::formatv("{0,4}  {1,-5}  {2,-15}  {3,-9}", index, entry.isLinked ? "image" : "unit",
                    targetNameOf(entry), entry.format);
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

/// Host code has no bytes of its own: it is in the file's text section.
static llvm::Error extract(const Entry &entry, size_t index, llvm::StringRef folder) {
  if (entry.image.code.empty())
    return llvm::Error::success();
  if (const std::error_code error = llvm::sys::fs::create_directories(folder))
    return llvm::createFileError(folder, error);
  // The target's name comes from the file, and must not lead out of the folder.
  std::string name = std::to_string(index) + "-" + targetNameOf(entry);
  std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c) && c != '-'; }, '_');
  name += entry.extension;
  llvm::SmallString<128> path(folder);
  llvm::sys::path::append(path, name);
  return writeFile(path, entry.image.code);
}

static llvm::Error runInspect(const Inspect &options, Step &) {
  auto file = HostFile::open(options.file);
  if (!file)
    return file.takeError();
  std::string table;
  llvm::json::Array listing;
  for (const HostObject &object : file->objects()) {
    auto entries = readEntries(object);
    if (!entries)
      return file->locate(object, entries.takeError());
    for (const Entry &entry : *entries) {
      if (!options.extractionFolder.empty())
        if (llvm::Error error = extract(entry, listing.size(), options.extractionFolder))
          return error;
      table += describeAsText(entry, listing.size());
      listing.push_back(describeAsJson(entry));
    }
  }
  if (!options.json)
    return writeFile("-", table.empty() ? "no device code\n" : table);
  const llvm::json::Value document =
      llvm::json::Object{{"version", ListingVersion}, {"images", std::move(listing)}};
  return writeFile("-", llvm::formatv("{0:2}\n", document).str());
}

static const StepRegistration Registration(runInspect);

} // namespace dpcxx
