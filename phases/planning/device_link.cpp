#include "phases/planning/planning.hpp"
#include "phases/planning/target_rules.hpp"

namespace dpcxx::planning {

static std::string libraryOption(const Installation &installation, const Target &target) {
  return "--library=" + installation.deviceLibraryFolder + "/device-" + nameOf(target.kind).str() +
         ".bc";
}

static CodeSite siteOf(const Context &context, const Lane &lane, const CodeOptions &code,
                       std::string name) {
  Arguments options = {libraryOption(context.installation, *lane.target)};
  llvm::append_range(options, code.relaxations);
  return {context.request, context.installation, context.plan, lane, code,
          std::move(name), std::move(options)};
}

FileId planUnlinkedCode(const Context &context, const Lane &lane, File<FileType::Ir> module,
                        const std::string &stem) {
  const TargetKind kind = lane.target->kind;
  CodeSite site = siteOf(context, lane, context.request.optionsFor(kind).code,
                         passFileStem(context.plan, stem, lane));
  site.stepOptions.push_back("--relocatable");
  rulesOf(kind).planUnlinkedCode(site, module);
  return context.plan.nodes.back().command.outputs.front();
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
    // Which members of an archive must hold a named target is known only after the trial link.
    if (request.targetsNamed && sources.trialLink)
      unbundle.stepOptions.push_back(llvm::is_contained(request.targets, Target{target.kind, ""})
                                         ? "--required=target"
                                         : "--required=architecture");
    unbundle.units = plan.file<FileType::Units>(name);
    plan.add(lane, unbundle);

    const auto linked = plan.file<FileType::Ir>(name + "-linked");
    plan.add(lane,
             node::DeviceLink{{unbundle.units, linked, {libraryOption(installation, target)}}});

    node::PostLink split{linked, targetStepOptions(target), plan.list<FileType::Ir>(name),
                         plan.file<FileType::Properties>(name)};
    split.stepOptions.push_back("--split=" + request.codeSplit);
    plan.add(lane, split);

    const TargetRules &rules = rulesOf(target.kind);
    const CodeOptions code = linkCodeOptions(request, installation, target);
    wrapper.images.push_back({.target = target, .properties = split.properties});
    rules.planImages(siteOf(context, lane, code, name), split.images, wrapper.images.back());
    if (rules.runsOnHost()) {
      result.cpuCode = plan.file<FileType::Archive>(name);
      plan.add(lane,
               node::ArchiveImages{std::get<File<FileType::Object>>(wrapper.images.back().code),
                                   *result.cpuCode});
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
