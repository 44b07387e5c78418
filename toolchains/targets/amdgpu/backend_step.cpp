#include "toolchains/targets/amdgpu/backend_step.hpp"

#include "toolchains/steps/module_files.hpp"
#include "toolchains/targets/amdgpu/lowering.hpp"

#include <llvm/BinaryFormat/MsgPackDocument.h>
#include <llvm/Object/ELF.h>

namespace dpcxx::amdgpu {

/// From the metadata of an object that the back end has just written.
static std::string resourcesOf(llvm::StringRef object) {
  const auto file = llvm::cantFail(llvm::object::ELF64LEFile::create(object));
  llvm::msgpack::Document metadata;
  for (const auto &section : llvm::cantFail(file.sections())) {
    if (section.sh_type != llvm::ELF::SHT_NOTE)
      continue;
    llvm::Error error = llvm::Error::success();
    for (const auto &note : file.notes(section, error))
      if (note.getType() == llvm::ELF::NT_AMDGPU_METADATA)
        metadata.readFromBlob(note.getDescAsStringRef(section.sh_addralign), /*Multi=*/false);
    llvm::cantFail(std::move(error));
  }
  std::string report = ResourceReport.str();
  for (auto &node : metadata.getRoot().getMap(true)["amdhsa.kernels"].getArray(true)) {
    auto &kernel = node.getMap();
    // The metadata counts spilled registers, of which each is stored and loaded at least once.
    const uint64_t spilled = 4 * kernel[".vgpr_spill_count"].getUInt();
    report += "\n" + kernel[".name"].getString().str();
    for (const uint64_t number :
         {kernel[".vgpr_count"].getUInt(), kernel[".group_segment_fixed_size"].getUInt(),
          kernel[".private_segment_fixed_size"].getUInt(), spilled, spilled})
      report += " " + std::to_string(number);
  }
  return report;
}

static llvm::Error runBackend(const BackendStep<Path> &options, Step &step) {
  const std::optional<TargetId> target = TargetId::parse(options.architecture);
  if (!target)
    return llvm::createStringError("unknown AMD architecture '" + options.architecture + "'");
  const LoweringOptions lowering = {*target, options.generation, options.ocml, options.ockl};
  return generateCode(
      step, options.image, options.generation, options.output, [&](llvm::Module &module) {
        llvm::Expected<std::string> code = compile(module, lowering);
        if (code && options.reportsResources && !options.generation.relocatable)
          step.report({.severity = Severity::Remark, .message = resourcesOf(*code)});
        return code;
      });
}

static const StepRegistration registration(runBackend);

} // namespace dpcxx::amdgpu
