// The step `unbundle`: gathers one target's units, following the host linker's choice of members.
// Its pack has two packages: the units to link, and those that only supply missing functions.
#include "phases/steps/link_steps.hpp"
#include "support/files.hpp"
#include "support/pack.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/steps/step.hpp"
#include "wrapper/device_unit.hpp"
#include "wrapper/host_file.hpp"
#include "wrapper/image_format.hpp"
#include "wrapper/object_format.hpp"

#include <llvm/Object/ObjectFile.h>

namespace dpcxx {

namespace {

class Unbundler {
public:
  explicit Unbundler(const step::Unbundle<Path> &options) : options(options) {}

  llvm::Error readSelection(llvm::StringRef path) {
    auto output = llvm::object::ObjectFile::createObjectFile(path);
    if (!output)
      return llvm::createFileError(path, output.takeError());
    if (auto error = markedUnits(*output->getBinary(), PresentUnitPrefix).moveInto(chosen))
      return error;
    return markedUnits(*output->getBinary(), FinishedUnitPrefix).moveInto(finished);
  }

  llvm::Error addPackage(llvm::StringRef path) {
    auto buffer = readFile(path);
    if (!buffer)
      return buffer.takeError();
    auto units = readPackage((*buffer)->getBuffer());
    if (!units)
      return units.takeError();
    for (DeviceUnit &unit : *units)
      if (isForTarget(unit))
        linked.push_back(std::move(unit));
    return llvm::Error::success();
  }

  llvm::Error addModule(llvm::StringRef path) {
    auto buffer = readFile(path);
    if (!buffer)
      return buffer.takeError();
    const llvm::StringRef code = (*buffer)->getBuffer();
    linked.push_back({.id = checksumOf(code), .sourceName = path.str(), .code = code.str()});
    return llvm::Error::success();
  }

  llvm::Error addHostFile(llvm::StringRef path) {
    auto file = HostFile::open(path);
    if (!file)
      return file.takeError();
    const bool followsSelection = file->isArchive() && chosen;
    for (const HostObject &object : file->objects()) {
      if (!followsSelection)
        finished.insert_range(object.finishedUnits.keys());
      else if (lacksRequiredCode(object))
        return llvm::createStringError(
            "'" + file->nameOf(object) + "' has no device code for " + options.target +
            (!options.architecture.empty() ? "-" + options.architecture : "") +
            ". Compile it for that target, or link without naming targets");
      for (const OffloadRecord &record : object.units) {
        if (!isForTarget(describeUnit(record)))
          continue;
        auto unit = readUnit(record);
        if (!unit)
          return file->locate(object, unit.takeError());
        const bool isChosen = !followsSelection || chosen->contains(unit->id);
        (isChosen ? linked : suppliers).push_back(std::move(*unit));
      }
    }
    return llvm::Error::success();
  }

  llvm::Error writeOutput() {
    llvm::StringSet<> seen = finished;
    std::vector<std::string> packages;
    for (std::vector<DeviceUnit> *units : {&linked, &suppliers}) {
      std::erase_if(*units, [&](const DeviceUnit &unit) { return !seen.insert(unit.id).second; });
      for (DeviceUnit &unit : *units)
        if (llvm::Error error = convertToBitcode(unit))
          return error;
      packages.push_back(writePackage(*units, /*compress=*/false));
    }
    return writeFile(options.units, writePack(packages));
  }

private:
  bool isForTarget(const DeviceUnit &unit) const {
    return unit.target == options.target && unit.architecture == options.architecture;
  }

  /// Whether the linker takes a member whose device code is only for other targets than a named
  /// one.
  bool lacksRequiredCode(const HostObject &object) const {
    bool isTaken = false, serves = false;
    for (const OffloadRecord &record : object.units) {
      const DeviceUnit unit = describeUnit(record);
      isTaken |= chosen->contains(unit.id) && !finished.contains(unit.id);
      serves |= options.required == step::Required::Target ? unit.target == options.target
                                                           : isForTarget(unit);
    }
    return options.required != step::Required::Nothing && isTaken && !serves;
  }

  llvm::Error convertToBitcode(DeviceUnit &unit) const {
    if (unit.isBitcode())
      return llvm::Error::success();
    auto format = ImageFormat::of(options.target);
    if (!format)
      return format.takeError();
    llvm::LLVMContext context;
    auto module = format->readModule(unit.code, options.moduleReader, context);
    if (!module)
      return llvm::createFileError(unit.sourceName, module.takeError());
    unit.kind = llvm::object::IMG_Bitcode;
    unit.code = toBitcode(**module);
    return llvm::Error::success();
  }

  const step::Unbundle<Path> &options;
  std::optional<llvm::StringSet<>> chosen;
  llvm::StringSet<> finished;
  std::vector<DeviceUnit> linked, suppliers;
};

} // namespace

static llvm::Error runUnbundle(const step::Unbundle<Path> &options, Step &) {
  Unbundler unbundler(options);
  if (options.trialLink)
    if (llvm::Error error = unbundler.readSelection(*options.trialLink))
      return error;
  for (const std::string &path : options.packages)
    if (llvm::Error error = unbundler.addPackage(path))
      return error;
  for (const std::string &path : options.modules)
    if (llvm::Error error = unbundler.addModule(path))
      return error;
  for (const std::string &path : options.containers)
    if (llvm::Error error = unbundler.addHostFile(path))
      return error;
  return unbundler.writeOutput();
}

static const StepRegistration Unbundle(runUnbundle);

} // namespace dpcxx
