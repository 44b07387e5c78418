#include "phases/planning/planning.hpp"

#include <llvm/ADT/StringExtras.h>

namespace dpcxx::planning {

static std::string libraryOption(const Installation &installation, const Target &target) {
  return "--library=" + installation.deviceLibraryFolder + "/device-" + nameOf(target.kind).str() +
         ".bc";
}

/// The options of the step that makes a target's code.
static Arguments codeStepOptions(const Context &context, const Target &target,
                                 const CodeOptions &code) {
  const Installation &installation = context.installation;
  Arguments options = {libraryOption(installation, target)};
  llvm::append_range(options, code.relaxations);
  switch (target.kind) {
  case TargetKind::Spir64:
    if (context.request.useSpirvTranslator) {
      llvm::append_values(options, "--engine=translator",
                          "--llvm-spirv=" + installation.spirvTranslator);
      for (const std::string &argument : code.translator)
        options.push_back("--translator-argument=" + argument);
    }
    break;
  case TargetKind::Nvptx:
    llvm::append_values(options, "--arch=" + target.architecture,
                        "--libdevice=" + installation.cuda->libdevice);
    break;
  case TargetKind::NativeCpu:
    for (const std::string &cpu : code.backend)
      options.push_back("--cpu=" + cpu);
    break;
  }
  return options;
}

FileId planUnlinkedCode(const Context &context, const Lane &lane, File<FileType::Ir> module,
                        const std::string &stem) {
  Plan &plan = context.plan;
  const std::string name = passFileStem(plan, stem, lane);
  Arguments options =
      codeStepOptions(context, *lane.target, context.request.optionsFor(lane.target->kind).code);
  options.push_back("--relocatable");
  switch (lane.target->kind) {
  case TargetKind::Spir64:
    plan.add(lane, node::LlvmSpirv{{module, plan.file<FileType::SpirV>(name), options}});
    break;
  case TargetKind::Nvptx:
    plan.add(lane, node::NvptxBackend{{module, plan.file<FileType::Ptx>(name), options}});
    break;
  case TargetKind::NativeCpu:
    options.push_back("--emit=assembly");
    plan.add(lane, node::CpuBackend<FileType::Assembly>{
                       {module, plan.file<FileType::Assembly>(name), options}});
    break;
  }
  return plan.nodes.back().command.outputs.front();
}

static node::OffloadWrapper::Images planImageCode(const Context &context, const Lane &lane,
                                                  const node::PostLink &split,
                                                  const std::string &name) {
  Plan &plan = context.plan;
  const Target &target = *lane.target;
  const CodeOptions code = linkCodeOptions(context.request, context.installation, target);
  const Arguments options = codeStepOptions(context, target, code);
  node::OffloadWrapper::Images images{.target = target, .properties = split.properties};
  switch (target.kind) {
  case TargetKind::Spir64: {
    const auto spirv = plan.list<FileType::SpirV>(name);
    plan.add(lane, node::LlvmSpirv{{split.images, spirv, options}});
    images.code = spirv;
    // OpenCL takes a program's options as one string.
    images.buildOptions = llvm::join(code.backend, " ");
    break;
  }
  case TargetKind::Nvptx: {
    const CudaToolkit &cuda = *context.installation.cuda;
    const auto ptx = plan.list<FileType::Ptx>(name);
    const auto cubin = plan.list<FileType::Cubin>(name);
    const auto fatbinary = plan.list<FileType::Fatbinary>(name);
    plan.add(lane, node::NvptxBackend{{split.images, ptx, options}});
    plan.add(lane, node::Ptxas{cuda.ptxas, target.architecture, code.backend, ptx, cubin});
    plan.add(lane, node::CudaFatbinary{cuda.fatbinary, target.architecture, cubin, ptx, fatbinary});
    images.code = fatbinary;
    break;
  }
  case TargetKind::NativeCpu: {
    const auto objects = plan.list<FileType::Object>(name);
    plan.add(lane, node::CpuBackend<FileType::Object>{{split.images, objects, options}});
    images.code = objects;
    break;
  }
  }
  return images;
}

DeviceImages planDeviceLink(const Context &context, unsigned group, llvm::ArrayRef<Target> targets,
                            const node::Unbundle &sources, const std::string &stem) {
  const auto &[request, installation, plan] = context;
  DeviceImages result;
  node::OffloadWrapper wrapper{.stepOptions = {"--triple=" + installation.hostTriple},
                               .wrapper = plan.file<FileType::Ir>(stem + "-wrapper")};
  if (request.compressImages)
    wrapper.stepOptions.push_back("--compress");

  for (const Target &target : targets) {
    const Lane lane{Side::Device, target, group};
    const std::string name = passFileStem(plan, stem, lane);

    node::Unbundle unbundle = sources;
    unbundle.stepOptions = targetStepOptions(target);
    if (target.kind != TargetKind::Spir64)
      unbundle.modules.clear();
    else if (!installation.spirvTranslator.empty())
      unbundle.stepOptions.push_back("--llvm-spirv=" + installation.spirvTranslator);
    unbundle.units = plan.file<FileType::Units>(name);
    plan.add(lane, unbundle);

    const auto linked = plan.file<FileType::Ir>(name + "-linked");
    plan.add(lane,
             node::DeviceLink{{unbundle.units, linked, {libraryOption(installation, target)}}});

    node::PostLink split{linked, targetStepOptions(target), plan.list<FileType::Ir>(name),
                         plan.file<FileType::Properties>(name)};
    split.stepOptions.push_back("--split=" + request.codeSplit);
    plan.add(lane, split);

    wrapper.images.push_back(planImageCode(context, lane, split, name));
    if (const auto *objects = std::get_if<File<FileType::Object>>(&wrapper.images.back().code)) {
      result.cpuCode = plan.file<FileType::Archive>(name);
      plan.add(lane, node::ArchiveImages{*objects, *result.cpuCode});
    }
  }

  const Lane lane{Side::Device, std::nullopt, group};
  plan.add(lane, wrapper);
  result.wrapper = plan.file<FileType::Object>(stem + "-wrapper");
  plan.add(lane, node::Llc{{wrapper.wrapper, result.wrapper,
                            request.hugeDeviceCode ? Arguments{"--large-data"} : Arguments{}}});
  return result;
}

} // namespace dpcxx::planning
