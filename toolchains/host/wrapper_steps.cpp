// The steps that hand finished images to the host link: `archive`, `wrapper` and `llc`.
#include "phases/steps/link_steps.hpp"
#include "support/files.hpp"
#include "support/pack.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/steps/llvm_setup.hpp"
#include "toolchains/steps/module_files.hpp"
#include "wrapper/registration.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/ArchiveWriter.h>
#include <llvm/Support/TargetSelect.h>

#include <set>

namespace dpcxx {

static llvm::Error runArchive(const step::ArchiveImages<Path> &options, Step &) {
  auto objects = readPackFile(options.images);
  if (!objects)
    return objects.takeError();
  std::vector<llvm::NewArchiveMember> members;
  for (const std::string &object : *objects)
    members.emplace_back(llvm::MemoryBufferRef(object, "kernels.o"));
  auto archive = llvm::writeArchiveToBuffer(members, llvm::SymtabWritingMode::NormalSymtab,
                                            llvm::object::Archive::K_GNU, /*Deterministic=*/true,
                                            /*Thin=*/false, llvm::consumeError);
  if (!archive)
    return archive.takeError();
  return writeFile(options.archive, (*archive)->getBuffer());
}

static llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createHostMachine(const llvm::Triple &triple) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  auto target = findLlvmTarget(triple);
  if (!target)
    return target.takeError();
  llvm::TargetOptions options;
  options.UseInitArray = true;
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, "", "", options, llvm::Reloc::PIC_, std::nullopt, llvm::CodeGenOptLevel::None));
}

static llvm::Error readImages(const step::Wrapper<Path>::Images &group, bool compress,
                              std::vector<LinkedImage> &images, std::set<std::string> &unitIds) {
  auto format = ImageFormat::of(group.target);
  if (!format)
    return format.takeError();
  auto text = readFile(group.properties);
  if (!text)
    return text.takeError();
  auto properties = parseLinkProperties((*text)->getBuffer());
  if (!properties)
    return properties.takeError();
  auto codes = readPackFile(group.code);
  if (!codes)
    return codes.takeError();
  const auto mismatch = [] {
    return llvm::createStringError("the images do not match their properties");
  };
  if (properties->parts.size() != properties->images.size())
    return mismatch();

  for (auto [image, indices] : llvm::zip_equal(properties->images, properties->parts)) {
    images.push_back({.format = &*format,
                      .architecture = group.architecture,
                      .buildOptions = group.buildOptions,
                      .properties = std::move(image),
                      .isCompressed = !format->isHostCode() && compress});
    if (format->isHostCode())
      continue;
    std::vector<llvm::StringRef> parts;
    for (const uint64_t index : indices) {
      if (index >= codes->size())
        return mismatch();
      parts.emplace_back((*codes)[index]);
    }
    if (llvm::Error error = format->link(parts).moveInto(images.back().code))
      return error;
  }
  unitIds.insert(properties->units.begin(), properties->units.end());
  return llvm::Error::success();
}

/// Bitcode takes an array byte by byte, and a string of metadata in one piece. So on the way from
/// `wrapper` to `llc`, each large array is zeros and has its bytes attached under this name.
constexpr llvm::StringLiteral AttachedBytes = "dpcxx.bytes";

static void detachLargeArrays(llvm::Module &module) {
  constexpr size_t Large = 4 << 10;
  llvm::LLVMContext &context = module.getContext();
  for (llvm::GlobalVariable &global : module.globals()) {
    const auto *array = global.hasInitializer()
                            ? llvm::dyn_cast<llvm::ConstantDataArray>(global.getInitializer())
                            : nullptr;
    if (!array || !array->isString() || array->getNumElements() < Large)
      continue;
    global.setMetadata(
        AttachedBytes,
        llvm::MDNode::get(context, llvm::MDString::get(context, array->getAsString())));
    global.setInitializer(llvm::Constant::getNullValue(array->getType()));
  }
}

static void restoreLargeArrays(llvm::Module &module) {
  for (llvm::GlobalVariable &global : module.globals())
    if (const llvm::MDNode *bytes = global.getMetadata(AttachedBytes))
      global.setInitializer(llvm::ConstantDataArray::getString(
          module.getContext(), llvm::cast<llvm::MDString>(bytes->getOperand(0))->getString(),
          /*AddNull=*/false));
}

static llvm::Error runWrapper(const step::Wrapper<Path> &options, Step &) {
  std::vector<LinkedImage> images;
  std::set<std::string> unitIds;
  for (const auto &group : options.images)
    if (llvm::Error error = readImages(group, options.compresses, images, unitIds))
      return error;
  auto machine = createHostMachine(llvm::Triple(options.triple));
  if (!machine)
    return machine.takeError();

  llvm::LLVMContext context;
  llvm::Module module("offload-wrapper", context);
  module.setTargetTriple((*machine)->getTargetTriple());
  module.setDataLayout((*machine)->createDataLayout());
  module.setPICLevel(llvm::PICLevel::BigPIC);
  // Linkers mark a program for control-flow protection only if all of its objects are.
  if (module.getTargetTriple().isX86())
    for (const char *flag : {"cf-protection-branch", "cf-protection-return"})
      module.addModuleFlag(llvm::Module::Min, flag, 1);
  addRegistration(module, images, llvm::to_vector(unitIds));
  detachLargeArrays(module);
  return writeFile(options.wrapper, toBitcode(module));
}

static llvm::Error runLlc(const step::Llc<Path> &options, Step &step) {
  llvm::LLVMContext context;
  auto module = loadModule(step, options.module, context);
  if (!module)
    return module.takeError();
  auto machine = createHostMachine((*module)->getTargetTriple());
  if (!machine)
    return machine.takeError();
  restoreLargeArrays(**module);
  // Linkers put large sections last, where they do not separate code from its data.
  if (options.hasLargeData)
    for (llvm::GlobalVariable &global : (*module)->globals())
      if (global.hasSection() && !global.hasAppendingLinkage())
        global.setCodeModel(llvm::CodeModel::Large);
  auto object = emitCode(**module, **machine, llvm::CodeGenFileType::ObjectFile);
  if (!object)
    return object.takeError();
  return writeFile(options.object, *object);
}

static const StepRegistration Archive(runArchive), Wrapper(runWrapper), Llc(runLlc);

} // namespace dpcxx
