#include "phases/planning/planning.hpp"

namespace dpcxx::planning {

static CodeSite siteOf(const Context &context, unsigned group, const BoundTarget &bound,
                       const CodeOptions &code, const std::string &stem) {
  const auto &[request, installation, plan] = context;
  const Owner owner{Side::Device, bound.name(), group};
  const step::CodeGeneration generation{
      .library = {deviceLibraryOf(*bound.target, installation.deviceLibraryFolder)},
      .relaxations = code.relaxations,
      .llvmOptions = request.llvmPrintOptions};
  return {request,
          installation,
          plan,
          owner,
          bound.architecture,
          code,
          generation,
          passFileStem(plan, stem, owner)};
}

AnyFile planUnlinkedCode(const Context &context, unsigned group, const BoundTarget &bound,
                         File<type::Ir> module, const std::string &stem) {
  CodeSite site =
      siteOf(context, group, bound, context.request.optionsFor(bound.target).code, stem);
  site.generation.relocatable = true;
  return bound.target->planUnlinkedCode(site, module);
}

static File<type::Units> planUnbundling(const CodeSite &site, const Target &target,
                                        const DeviceSources &sources) {
  step::Unbundle<File> unbundle{.target = target.traits.name.str(),
                                .architecture = site.architecture,
                                .moduleReader = {target.moduleReader(site.installation)},
                                .packages = sources.packages,
                                .containers = sources.containers,
                                .trialLink = sources.trialLink,
                                .units = site.plan.file<type::Units>(site.name)};
  if (const auto modules = sources.modules.find(&target); modules != sources.modules.end())
    unbundle.modules = modules->second;
  // Which members of an archive must hold a named target is known only after the trial link.
  if (site.request.targetsNamed && sources.trialLink)
    unbundle.required = llvm::is_contained(site.request.targets, BoundTarget{&target, ""})
                            ? step::Required::Target
                            : step::Required::Architecture;
  site.plan.add(site.owner, phase::Unbundler, commandOf(unbundle));
  return unbundle.units;
}

static step::Wrapper<File>::Images planImages(const CodeSite &site, const Target &target,
                                              const DeviceSources &sources) {
  Plan &plan = site.plan;
  const step::DeviceLink<File> link{planUnbundling(site, target, sources), site.generation.library,
                                    plan.file<type::Ir>(site.name + "-linked")};
  plan.add(site.owner, phase::DeviceLinker, commandOf(link));

  const step::PostLink<File> split{
      .linked = link.linked,
      .library = link.library,
      .split = site.request.codeSplit,
      .parts = target.partsOf(site),
      .codeOptions = target.traits.runsOnHost ? encodeCodeOptions(site.code) : Arguments(),
      .images = plan.list<type::Ir>(site.name),
      .properties = plan.file<type::Properties>(site.name)};
  plan.add(site.owner, phase::PostLink, commandOf(split));

  const PlannedImages images = target.planImages(site, split.images);
  return {target.traits.name.str(), site.architecture, images.code, split.properties,
          images.buildOptions};
}

DeviceImages planDeviceLink(const Context &context, unsigned group,
                            llvm::ArrayRef<LinkedTarget> targets, const DeviceSources &sources,
                            const std::string &stem) {
  const auto &[request, installation, plan] = context;
  step::Wrapper<File> wrapper{.triple = installation.hostTriple,
                              .compresses = request.compressImages,
                              .wrapper = plan.file<type::Ir>(stem + "-wrapper")};
  std::vector<File<type::Archive>> hostCode;
  for (const auto &[bound, code] : targets) {
    const CodeSite site = siteOf(context, group, bound, code, stem);
    wrapper.images.push_back(planImages(site, *bound.target, sources));
    if (!bound.target->traits.runsOnHost)
      continue;
    hostCode.push_back(plan.file<type::Archive>(site.name));
    plan.add(site.owner, phase::Archive,
             commandOf(step::ArchiveImages<File>{plan.as<type::Object>(wrapper.images.back().code),
                                                 hostCode.back()}));
  }

  const Owner owner{Side::Device, std::nullopt, group};
  plan.add(owner, phase::OffloadWrapper, commandOf(wrapper));
  const step::Llc<File> llc{wrapper.wrapper, request.hugeDeviceCode,
                            plan.file<type::Object>(stem + "-wrapper")};
  plan.add(owner, phase::Llc, commandOf(llc));
  return {llc.object, std::move(hostCode)};
}

} // namespace dpcxx::planning
