// The `package` step joins the passes of one source file: it checks that they agree, and gives
// their device code one id.
#include "phases/steps/source_steps.hpp"
#include "support/digest.hpp"
#include "support/files.hpp"
#include "toolchains/frontend/kernels/kernel_table.hpp"
#include "toolchains/steps/step.hpp"
#include "wrapper/device_unit.hpp"
#include "wrapper/image_format.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FormatVariadic.h>

namespace dpcxx::frontend {

using Options = step::Package<Path>;

static llvm::Expected<DeviceUnit> readUnit(const Options &options, const Options::Unit &given) {
  auto code = readFile(given.code);
  if (!code)
    return code.takeError();
  DeviceUnit unit{.target = given.target,
                  .architecture = given.architecture,
                  .sourceName = options.sourceName,
                  .linkArguments = given.linkArguments,
                  .code = (*code)->getBuffer().str()};
  if (unit.isBitcode())
    return unit;
  auto format = ImageFormat::of(unit.target);
  if (!format)
    return format.takeError();
  unit.kind = format->traits.kind;
  return unit;
}

static llvm::Error package(const Options &options, Step &step) {
  KernelTable host;
  if (llvm::Error error = readTable(options.hostKernels, host))
    return error;

  std::vector<DeviceUnit> units;
  std::string contents = host.fingerprint;
  bool hasDeviceCode = false;
  bool isRefused = false;
  llvm::StringSet<> reportedLines;
  for (const Options::Unit &given : options.units) {
    KernelTable device;
    if (llvm::Error error = readTable(given.kernels, device))
      return error;
    if (llvm::Error error = readUnit(options, given).moveInto(units.emplace_back()))
      return error;
    // One target is enough to show what is wrong with a kernel.
    for (Diagnostic &problem : compareTables(host, device, units.back().target)) {
      if (problem.severity == Severity::Warning &&
          options.kernelMacros == step::WarningLevel::Ignored)
        continue;
      if (options.kernelMacros == step::WarningLevel::Error)
        problem.severity = Severity::Error;
      const bool isError = problem.severity == Severity::Error;
      isRefused = isRefused || isError;
      if (reportedLines
              .insert(llvm::formatv("{0}:{1}:{2}", problem.range.file, problem.range.line, isError)
                          .str())
              .second)
        step.report(std::move(problem));
    }
    hasDeviceCode = hasDeviceCode || device.hasDeviceCode;
    contents += digest(units.back().code);
  }
  if (isRefused)
    return llvm::Error::success();
  for (DeviceUnit &unit : units)
    unit.id = digest(contents);
  return writeFile(options.package, hasDeviceCode ? writePackage(units, options.compresses) : "");
}

static const StepRegistration registration(package);

} // namespace dpcxx::frontend
