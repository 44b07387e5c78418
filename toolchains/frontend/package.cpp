// The `package` step joins the passes of one source file: it checks that they agree, and gives
// their device code one id.
#include "support/archive.hpp"
#include "support/digest.hpp"
#include "support/files.hpp"
#include "toolchains/frontend/kernels/kernel_table.hpp"
#include "toolchains/steps/step.hpp"
#include "wrapper/device_unit.hpp"

#include <llvm/ADT/StringSet.h>

namespace dpcxx::frontend {

static llvm::Error readTable(llvm::StringRef path, KernelTable &table) {
  auto contents = readFile(path);
  if (!contents)
    return contents.takeError();
  if (!fromBytes((*contents)->getBuffer(), table))
    return llvm::createStringError("'" + path + "' is not a kernel table");
  return llvm::Error::success();
}

static llvm::Expected<DeviceUnit> readUnit(const Step &step, llvm::StringRef description) {
  const auto [target, rest] = description.split(',');
  const auto [architecture, path] = rest.split(',');
  auto code = readFile(path);
  if (!code)
    return code.takeError();
  DeviceUnit unit{.target = target.str(),
                  .architecture = architecture.str(),
                  .sourceName = step.value("source"),
                  .code = (*code)->getBuffer().str()};
  if (step.has("spirv") && target == "spir64")
    unit.format = DeviceUnit::Format::SpirV;
  for (const std::string &value : step.values("link-argument"))
    if (const auto [owner, argument] = llvm::StringRef(value).split(','); owner == target)
      unit.linkArguments.push_back(argument.str());
  return unit;
}

static llvm::Error package(Step &step) {
  const std::vector<std::string> descriptions = step.values("unit"), tables = step.values("table");
  if (descriptions.size() != tables.size())
    return llvm::createStringError("this step needs one --table for each --unit");
  KernelTable host;
  if (step.has("host-table"))
    if (llvm::Error error = readTable(step.value("host-table"), host))
      return error;

  std::vector<DeviceUnit> units;
  std::string contents = host.fingerprint;
  bool hasDeviceCode = false;
  llvm::StringSet<> refusedKernels;
  for (const auto &[description, tablePath] : llvm::zip(descriptions, tables)) {
    KernelTable device;
    if (llvm::Error error = readTable(tablePath, device))
      return error;
    if (llvm::Error error = readUnit(step, description).moveInto(units.emplace_back()))
      return error;
    // One target is enough to show what is wrong with a kernel.
    for (Diagnostic &error : compareTables(host, device, units.back().target))
      if (refusedKernels.insert(error.range.file + ":" + std::to_string(error.range.line)).second)
        step.report(std::move(error));
    hasDeviceCode = hasDeviceCode || device.hasDeviceCode;
    contents += digest(units.back().code);
  }
  if (!refusedKernels.empty())
    return llvm::Error::success();
  for (DeviceUnit &unit : units)
    unit.id = digest(contents);
  return step.write("output", hasDeviceCode ? writePackage(units, step.has("compress")) : "");
}

static const StepRegistration registration("package", package);

} // namespace dpcxx::frontend
