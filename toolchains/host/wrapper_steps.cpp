// The steps that hand finished images to the host link: `archive`, `wrapper` and `llc`.
#include "support/files.hpp"
#include "support/pack.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "wrapper/registration.hpp"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/ArchiveWriter.h>
#include <llvm/Support/TargetSelect.h>

#include <set>

namespace dpcxx {

static llvm::Error runArchive(Step &step) {
  std::vector<std::string> objects;
  for (const std::string &path : step.inputs()) {
    auto elements = readPackFile(path);
    if (!elements)
      return elements.takeError();
    llvm::move(*elements, std::back_inserter(objects));
  }
  std::vector<llvm::NewArchiveMember> members;
  for (const std::string &object : objects)
    members.emplace_back(llvm::MemoryBufferRef(object, "kernels.o"));
  auto archive = llvm::writeArchiveToBuffer(members, llvm::SymtabWritingMode::NormalSymtab,
                                            llvm::object::Archive::K_GNU, /*Deterministic=*/true,
                                            /*Thin=*/false, llvm::consumeError);
  if (!archive)
    return archive.takeError();
  return step.write("output", (*archive)->getBuffer());
}

static llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createHostMachine(const llvm::Triple &triple) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  std::string problem;
  const llvm::Target *target = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    return llvm::createStringError(problem);
  llvm::TargetOptions options;
  options.UseInitArray = true;
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, "", "", options, llvm::Reloc::PIC_, std::nullopt, llvm::CodeGenOptLevel::None));
}

/// Adds the images of the step's group of arguments with this index.
static llvm::Error readGroup(const Step &step, size_t group, std::vector<LinkedImage> &images,
                             std::set<std::string> &unitIds) {
  for (const char *key : {"arch", "properties", "code", "build-options"})
    if (step.values(key).size() != step.values("target").size())
      return llvm::createStringError(llvm::Twine("each --target needs one --") + key);
  const auto value = [&](llvm::StringRef key) { return step.values(key)[group]; };
  auto text = readFile(value("properties"));
  if (!text)
    return text.takeError();
  auto properties = parseLinkProperties((*text)->getBuffer());
  if (!properties)
    return properties.takeError();
  auto codes = readPackFile(value("code"));
  if (!codes)
    return codes.takeError();
  if (codes->size() != properties->images.size())
    return llvm::createStringError("the images do not match their properties");

  const std::string target = value("target");
  const bool isHostCode = target == "native_cpu";
  for (auto [image, code] : llvm::zip_equal(properties->images, *codes))
    images.push_back({.target = target,
                      .architecture = value("arch"),
                      .buildOptions = value("build-options"),
                      .properties = std::move(image),
                      .code = isHostCode ? "" : std::move(code),
                      .isCompressed = !isHostCode && step.has("compress")});
  unitIds.insert(properties->units.begin(), properties->units.end());
  return llvm::Error::success();
}

static llvm::Error runWrapper(Step &step) {
  std::vector<LinkedImage> images;
  std::set<std::string> unitIds;
  for (size_t group = 0; group < step.values("target").size(); ++group)
    if (llvm::Error error = readGroup(step, group, images, unitIds))
      return error;
  auto machine = createHostMachine(llvm::Triple(step.value("triple")));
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
  if (llvm::Error error = addRegistration(module, images, llvm::to_vector(unitIds)))
    return error;
  return step.write("output", toBitcode(module));
}

static llvm::Error runLlc(Step &step) {
  llvm::LLVMContext context;
  auto module = loadOnlyInput(step, context);
  if (!module)
    return module.takeError();
  auto machine = createHostMachine((*module)->getTargetTriple());
  if (!machine)
    return machine.takeError();
  // Linkers put large sections last, where they do not separate code from its data.
  if (step.has("large-data"))
    for (llvm::GlobalVariable &global : (*module)->globals())
      if (global.hasSection() && !global.hasAppendingLinkage())
        global.setCodeModel(llvm::CodeModel::Large);
  auto object = emitCode(**module, **machine, llvm::CodeGenFileType::ObjectFile);
  if (!object)
    return object.takeError();
  return step.write("output", *object);
}

static const StepRegistration Archive("archive", runArchive);
static const StepRegistration Wrapper("wrapper", runWrapper);
static const StepRegistration Llc("llc", runLlc);

} // namespace dpcxx
