// The step `unbundle`: gathers one target's units, following the host linker's choice of members.
// Its pack has two packages: the units to link, and those that only supply missing functions.
#include "support/files.hpp"
#include "support/pack.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/spirv/translator.hpp"
#include "wrapper/device_unit.hpp"
#include "wrapper/host_file.hpp"
#include "wrapper/object_format.hpp"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/ObjectFile.h>

namespace dpcxx {

namespace {

class Unbundler {
public:
  explicit Unbundler(const Step &step) : step(step) {}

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
    const bool isSpirV = llvm::identify_magic(code) == llvm::file_magic::spirv_object;
    if (!isSpirV && llvm::identify_magic(code) != llvm::file_magic::bitcode)
      return llvm::createStringError("cannot read '" + path +
                                     "': it is neither SPIR-V nor bitcode");
    linked.push_back({.id = checksumOf(code),
                      .sourceName = path.str(),
                      .format = isSpirV ? DeviceUnit::Format::SpirV : DeviceUnit::Format::Bitcode,
                      .code = code.str()});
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
            "'" + file->nameOf(object) + "' has no device code for " + step.value("target") +
            (step.has("arch") ? "-" + step.value("arch") : "") +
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
    return step.write("output", writePack(packages));
  }

private:
  bool isForTarget(const DeviceUnit &unit) const {
    return unit.target == step.value("target") && unit.architecture == step.value("arch");
  }

  /// Whether the linker takes a member whose device code is only for other targets than a named
  /// one.
  bool lacksRequiredCode(const HostObject &object) const {
    bool isTaken = false, serves = false;
    for (const OffloadRecord &record : object.units) {
      const DeviceUnit unit = describeUnit(record);
      isTaken |= chosen->contains(unit.id) && !finished.contains(unit.id);
      serves |= step.value("required") == "target" ? unit.target == step.value("target")
                                                   : isForTarget(unit);
    }
    return step.has("required") && isTaken && !serves;
  }

  llvm::Error convertToBitcode(DeviceUnit &unit) const {
    if (unit.format == DeviceUnit::Format::Bitcode)
      return llvm::Error::success();
    llvm::LLVMContext context;
    auto module = readSpirV(unit.code, step.value("llvm-spirv"), context);
    if (!module)
      return llvm::createFileError(unit.sourceName, module.takeError());
    unit.format = DeviceUnit::Format::Bitcode;
    unit.code = toBitcode(**module);
    return llvm::Error::success();
  }

  const Step &step;
  std::optional<llvm::StringSet<>> chosen;
  llvm::StringSet<> finished;
  std::vector<DeviceUnit> linked, suppliers;
};

} // namespace

static llvm::Error runUnbundle(Step &step) {
  Unbundler unbundler(step);
  using Add = llvm::Error (Unbundler::*)(llvm::StringRef);
  const std::pair<std::vector<std::string>, Add> inputs[] = {
      {step.values("selection"), &Unbundler::readSelection},
      {step.values("package"), &Unbundler::addPackage},
      {step.values("module"), &Unbundler::addModule},
      {step.inputs(), &Unbundler::addHostFile}};
  for (const auto &[paths, add] : inputs)
    for (const std::string &path : paths)
      if (llvm::Error error = (unbundler.*add)(path))
        return error;
  return unbundler.writeOutput();
}

static const StepRegistration Unbundle("unbundle", runUnbundle);

} // namespace dpcxx
