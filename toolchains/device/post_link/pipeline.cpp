// The step `post-link`: checks a linked device module and splits it into images and their parts.
#include "support/files.hpp"
#include "support/pack.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/device/post_link/part_extractor.hpp"
#include "toolchains/device/post_link/passes.hpp"
#include "toolchains/device/post_link/stable_names.hpp"
#include "toolchains/steps/module_files.hpp"

#include <llvm/Support/TimeProfiler.h>

#include <unordered_map>

namespace dpcxx {

namespace {

/// The bitcode of all images' parts. Equal parts are listed, and so compiled, once.
class PartList {
public:
  uint64_t add(std::string bitcode) {
    const auto [known, isNew] = indices.try_emplace(std::move(bitcode), indices.size());
    return known->second;
  }

  /// Puts the largest first, so that none is left to compile alone at the end.
  std::vector<std::string> take(LinkProperties &properties) {
    std::vector<std::pair<std::string, uint64_t>> order;
    while (!indices.empty()) {
      auto entry = indices.extract(indices.begin());
      order.emplace_back(std::move(entry.key()), entry.mapped());
    }
    llvm::sort(order, [](const auto &a, const auto &b) {
      return std::pair(b.first.size(), a.second) < std::pair(a.first.size(), b.second);
    });
    std::vector<uint64_t> places(order.size());
    std::vector<std::string> parts;
    for (auto &[bitcode, index] : order) {
      places[index] = parts.size();
      parts.push_back(std::move(bitcode));
    }
    for (std::vector<uint64_t> &image : properties.parts)
      for (uint64_t &index : image)
        index = places[index];
    return parts;
  }

private:
  std::unordered_map<std::string, uint64_t> indices;
};

} // namespace

/// Returns the part's bitcode, and adds its kernels and variables to those of its image.
static llvm::Expected<std::string> splitOff(PartExtractor &extractor, const PartKernels &kernels,
                                            const EqualKernels &equals,
                                            llvm::ArrayRef<std::string> codeOptions,
                                            ImageProperties &properties) {
  const llvm::TimeTraceScope scope("Split off a part", kernels.front()->getName());
  const std::unique_ptr<llvm::Module> part = extractor.extract(kernels);
  if (llvm::Error error = lowerSpecializationConstants(*part, properties))
    return error;
  if (llvm::Error error = lowerDeviceGlobals(*part, properties))
    return error;
  if (llvm::Error error = lowerLaunchQueries(*part))
    return error;
  if (llvm::Error error = lowerHierarchicalKernels(*part))
    return error;
  NamedPart named = nameByContent(*part, kernels, codeOptions);
  for (auto [first, entry] : llvm::zip_equal(kernels, named.entries)) {
    PartKernels sharers = equals.lookup(first);
    sharers.insert(sharers.begin(), first);
    for (const llvm::Function *kernel : sharers)
      properties.kernels.push_back(
          {kernel->getName().str(), entry, getKernelRecord(*kernel).value_or(KernelRecord())});
  }
  return std::move(named.bitcode);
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
  markEscapingConstants(module);
  markLogicalRanges(module);

  const LinkedUnits units = readLinkedUnits(module);
  // A target need not have one. A back end that misses its own says so.
  const auto library = llvm::expectedToOptional(readFile(options.library));
  PartExtractor extractor(module, units, library ? (*library)->getBuffer() : "");
  LinkProperties properties;
  PartList parts;
  // Before any lowering, while specialization constants and device globals have their names.
  const auto codeOf = [&](llvm::Function &kernel) {
    return nameByContent(*extractor.extract(&kernel), &kernel, {}).bitcode;
  };
  const auto [images, equals] = groupKernels(module, units, options.split, options.parts, codeOf);
  for (const ImageParts &image : images) {
    ImageProperties &own = properties.images.emplace_back();
    llvm::SetVector<uint64_t, std::vector<uint64_t>> indices;
    for (const PartKernels &kernels : image) {
      auto bitcode = splitOff(extractor, kernels, equals, options.codeOptions, own);
      if (!bitcode)
        return bitcode.takeError();
      indices.insert(parts.add(std::move(*bitcode)));
    }
    properties.parts.push_back(indices.takeVector());
  }

  for (const auto &[id, unit] : units)
    if (unit.hasKernelsLinked)
      properties.units.push_back(id.str());
  if (llvm::Error error = writeFile(options.images, writePack(parts.take(properties))))
    return error;
  return writeFile(options.properties, toText(properties));
}

static llvm::Error runPostLink(const step::PostLink<Path> &options, Step &step) {
  llvm::LLVMContext &context = lastingContext();
  // Bitcode lists every kind of metadata that its context knows, even from unrelated files.
  context.getMDKindID("srcloc");
  auto module = loadModule(step, options.linked, context);
  if (!module)
    return module.takeError();
  return postLink(options, step, *module->release());
}

static const StepRegistration PostLink(runPostLink);

} // namespace dpcxx
