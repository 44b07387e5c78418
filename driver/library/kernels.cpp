#include "driver/library/plan_state.hpp"
#include "driver/library/published.hpp"
#include "wrapper/image_properties.hpp"

#include <llvm/ADT/StringExtras.h>

namespace dpcxx {

/// The number before `unit` in a text such as "Used 12 registers, 256 bytes smem"; 0 if none.
static unsigned numberBefore(llvm::StringRef text, llvm::StringRef unit) {
  unsigned number = 0;
  return text.contains(unit) && llvm::to_integer(text.split(unit).first.rsplit(' ').second, number)
             ? number
             : 0;
}

/// Reads what `ptxas -v` says of a kernel.
static std::optional<driver::Kernel::Resources> resourcesIn(llvm::StringRef report,
                                                            const std::string &symbol) {
  const llvm::StringRef own = report.split("Function properties for " + symbol + "\n")
                                  .second.split("Function properties")
                                  .first;
  if (own.empty())
    return std::nullopt;
  return {{numberBefore(own, " registers"), numberBefore(own, " bytes smem"),
           numberBefore(own, " bytes stack frame"), numberBefore(own, " bytes spill stores"),
           numberBefore(own, " bytes spill loads")}};
}

/// Plans the sources as -fsycl-link would.
static std::shared_ptr<driver::Plan::State> planImages(const driver::Plan::State &original,
                                                       const Arguments &ptxasOptions) {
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
  llvm::append_range(request.targetOptions[TargetKind::Nvptx].code.backend, ptxasOptions);
  state->plan({});
  return state;
}

driver::Plan driver::Plan::images() const { return Plan(planImages(*state, {})); }

driver::KernelList driver::Plan::kernels(const std::atomic<bool> *cancel) const {
  const std::shared_ptr<State> images = planImages(*state, {"-v"});
  if (!images->graph)
    return {.diagnostics = images->diagnostics};
  std::vector<FileId> wanted;
  for (const dpcxx::Node &node : images->graph->nodes) {
    if (const auto *split = std::get_if<node::PostLink>(&node.kind))
      wanted.push_back(split->properties);
    else if (const auto *ptxas = std::get_if<node::Ptxas>(&node.kind))
      wanted.push_back(ptxas->cubin);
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
    if (!diagnostic.message.starts_with("ptxas info"))
      list.diagnostics.push_back(diagnostic);
    else
      for (const std::string &pass : diagnostic.passes)
        reports[pass] += diagnostic.message;
  }
  for (const auto &[file, bytes] : results) {
    const FileInfo &info = images->graph->files[file];
    if (info.type != FileType::Properties)
      continue;
    const Target &target = *images->graph->nodes[*info.producer].lane.target;
    const LinkProperties properties = llvm::cantFail(parseLinkProperties(bytes));
    for (const ImageProperties &image : properties.images)
      for (const auto &[symbol, entry, record] : image.kernels)
        list.kernels.push_back({record.displayName,
                                symbol,
                                nameOf(target.kind).str(),
                                target.architecture,
                                {record.file, record.line, record.column},
                                aspectNames(record.requiredAspects),
                                resourcesIn(reports[target.passName()], entry)});
  }
  return list;
}

} // namespace dpcxx
