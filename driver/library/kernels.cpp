#include "driver/library/plan_state.hpp"
#include "driver/library/published.hpp"
#include "toolchains/targets/registry.hpp"
#include "wrapper/image_properties.hpp"

namespace dpcxx {

/// Plans the sources as -fsycl-link would.
static std::shared_ptr<driver::Plan::State> planImages(const driver::Plan::State &original,
                                                       bool reportsResources) {
  const auto state = std::make_shared<driver::Plan::State>(original);
  if (!original.isValid)
    return state;
  state->isValid = false;
  state->graph.reset();
  state->nodes.clear();
  state->diagnostics.clear();
  Request &request = state->commandLine.request;
  if (!request.sycl || !original.graph) {
    state->diagnostics = published(llvm::createStringError(
        original.graph ? "there are no kernels without -fsycl"
                       : "these arguments ask a question, and describe no build"));
    return state;
  }
  request.mode = Mode::DeviceLink;
  request.sides = Sides::Both;
  request.emitLlvm = false;
  std::erase_if(request.clangArguments, [](const ClangArgument &argument) {
    const llvm::StringRef flag =
        argument.words.empty() ? llvm::StringRef() : argument.words.front();
    return flag.starts_with("-M") ||
           llvm::is_contained({"-E", "-S", "-fsyntax-only", "-emit-llvm"}, flag);
  });
  if (reportsResources)
    for (const Target *target : request.knownTargets)
      llvm::append_range(request.targetOptions[target].code.backend,
                         target->resourceReportOptions());
  state->plan({});
  return state;
}

static const Target &targetOf(const Node &node) {
  return *llvm::cantFail(findTarget(knownTargets(), node.owner.target->name));
}

static std::optional<driver::Kernel::Resources> published(std::optional<KernelResources> used) {
  if (!used)
    return std::nullopt;
  return {{used->registers, used->sharedBytes, used->stackBytes, used->spillStoreBytes,
           used->spillLoadBytes}};
}

driver::Plan driver::Plan::images() const { return Plan(planImages(*state, false)); }

driver::KernelList driver::Plan::kernels(const std::atomic<bool> *cancel) const {
  const std::shared_ptr<State> images = planImages(*state, true);
  if (!images->graph)
    return {.diagnostics = images->diagnostics};
  std::vector<FileId> wanted;
  for (const dpcxx::Node &node : images->graph->nodes) {
    if (node.is(phase::PostLink) ||
        (node.perImage && !targetOf(node).resourceReportOptions().empty()))
      wanted.push_back(node.command.outputs.back());
  }
  if (wanted.empty())
    return {.status = RunResult::Status::Succeeded};

  std::map<FileId, std::string> results;
  const RunResult run =
      images->build({.cancel = cancel}, wanted,
                    [&](FileId file, std::string bytes) { results[file] = std::move(bytes); });
  KernelList list{.status = run.status};
  std::map<std::string, std::string> reports;
  for (const Diagnostic &diagnostic : run.diagnostics) {
    if (llvm::none_of(knownTargets(), [&](const Target *target) {
          return target->isResourceReport(diagnostic.message);
        }))
      list.diagnostics.push_back(diagnostic);
    else
      for (const std::string &pass : diagnostic.passes)
        reports[pass] += diagnostic.message;
  }
  for (const auto &[file, bytes] : results) {
    const FileInfo &info = images->graph->files[file];
    if (info.type != &type::Properties)
      continue;
    const dpcxx::Node &node = images->graph->nodes[*info.producer];
    const TargetName &target = *node.owner.target;
    const LinkProperties properties = llvm::cantFail(parseLinkProperties(bytes));
    for (const ImageProperties &image : properties.images)
      for (const auto &[symbol, entry, record] : image.kernels)
        list.kernels.push_back(
            {record.displayName,
             entry,
             target.name,
             target.architecture,
             {record.file, record.line, record.column},
             aspectNames(record.requiredAspects),
             published(targetOf(node).resourcesIn(reports[target.passName()], entry))});
  }
  return list;
}

} // namespace dpcxx
