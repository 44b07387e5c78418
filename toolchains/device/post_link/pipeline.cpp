// The step `post-link`: checks a linked device module and splits it into images.
#include "support/files.hpp"
#include "support/pack.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/device/post_link/image_extractor.hpp"
#include "toolchains/device/post_link/passes.hpp"
#include "toolchains/steps/module_files.hpp"
#include "wrapper/offload_record.hpp"

#include <llvm/Support/TimeProfiler.h>

namespace dpcxx {

/// The host link merges entry points of one name from separate device links. That is right
/// only if they look for their variables in the same places.
static void listKernels(llvm::Module &image, bool isHostCode, ImageProperties &properties) {
  const bool hasVariables =
      !properties.specializationConstants.empty() || !properties.deviceGlobals.empty();
  const std::string suffix = isHostCode && hasVariables ? "_" + checksumOf(toText(properties)) : "";
  for (llvm::Function *kernel : kernelsOf(image)) {
    const std::string symbol = kernel->getName().str();
    kernel->setName(symbol + suffix);
    properties.kernels.push_back(
        {symbol, symbol + suffix, getKernelRecord(*kernel).value_or(KernelRecord())});
  }
}

static llvm::Expected<std::string> finishImage(llvm::Module &image, bool isHostCode,
                                               ImageProperties &properties) {
  if (llvm::Error error = lowerSpecializationConstants(image, properties))
    return error;
  if (llvm::Error error = lowerDeviceGlobals(image, properties))
    return error;
  if (llvm::Error error = lowerLaunchQueries(image))
    return error;
  listKernels(image, isHostCode, properties);
  return toBitcode(image);
}

static llvm::Error postLink(const step::PostLink<Path> &options, Step &step, llvm::Module &module) {
  resolveAliases(module);
  trapOnFailures(module);
  useMemoryIntrinsics(module);
  if (llvm::Error error = foldTargetTraits(module, options.library))
    return error;
  dropRestrictWhereShared(module);
  if (std::vector<Diagnostic> errors = checkKernels(module); !errors.empty()) {
    for (Diagnostic &error : errors)
      step.report(std::move(error));
    return llvm::Error::success();
  }
  propagateFeatures(module);

  const LinkedUnits units = readLinkedUnits(module);
  ImageExtractor extractor(module, units);
  LinkProperties properties;
  std::vector<std::string> images;
  for (const KernelGroup &kernels : groupKernels(module, options.split)) {
    const llvm::TimeTraceScope scope("Split off an image", kernels.front()->getName());
    auto image = finishImage(*extractor.extract(kernels), options.isHostCode,
                             properties.images.emplace_back());
    if (!image)
      return image.takeError();
    images.push_back(std::move(*image));
  }

  for (const auto &[id, unit] : units)
    if (unit.hasKernelsLinked)
      properties.units.push_back(id.str());
  if (llvm::Error error = writeFile(options.images, writePack(images)))
    return error;
  return writeFile(options.properties, toText(properties));
}

static llvm::Error runPostLink(const step::PostLink<Path> &options, Step &step) {
  llvm::LLVMContext context;
  // Bitcode lists every kind of metadata that its context knows, even from unrelated files.
  context.getMDKindID("srcloc");
  auto module = loadModule(step, options.linked, context);
  if (!module)
    return module.takeError();
  return postLink(options, step, **module);
}

static const StepRegistration PostLink(runPostLink);

} // namespace dpcxx
