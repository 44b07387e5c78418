#include "phases/planning/planning.hpp"

#include <llvm/Support/Path.h>

namespace dpcxx::planning {

namespace {

/// Plans one SYCL source file: a pass for the host and for each target, and what joins them.
class SourcePlanner {
public:
  SourcePlanner(const Context &context, size_t index, llvm::ArrayRef<Target> targets)
      : context(context), request(context.request), plan(context.plan),
        input(request.inputs[index]), facts(context.installation.sources.at(index)),
        targets(targets), group(index),
        stem(input.path == "-" ? "stdin" : llvm::sys::path::stem(input.path)) {}

  CompiledInput run();

private:
  struct Pass {
    Lane lane;
    Arguments clangArguments;
    /// Text, a precompiled header or IR, by mode.
    FileId result = 0;
    File<FileType::KernelTable> kernels;
    std::optional<File<FileType::Includes>> includes;
  };

  Lane hostLane() const { return {Side::Host, std::nullopt, group}; }
  bool isWanted(const Pass &pass) const {
    return request.sides != (pass.lane.target ? Sides::HostOnly : Sides::DeviceOnly);
  }
  Arguments stepOptions(const Lane &) const;
  Pass planPass(const Lane &);
  void planDepfile();
  void planBundle(FileType, const char *kind);
  File<FileType::Package> planPackage();
  FileId planHostCode(std::optional<File<FileType::Package>>);
  void deliverDeviceCode(const Pass &);

  const Context &context;
  const Request &request;
  Plan &plan;
  const Input &input;
  const SourceFacts &facts;
  llvm::ArrayRef<Target> targets;
  unsigned group;
  std::string stem;
  std::optional<File<FileType::Source>> standardInput;
  /// The host's comes first.
  std::vector<Pass> passes;
};

} // namespace

Arguments SourcePlanner::stepOptions(const Lane &lane) const {
  Arguments options = {lane.target ? "--side=device" : "--side=host", "--pass=" + lane.name()};
  if (lane.target)
    llvm::append_range(options, targetStepOptions(*lane.target));
  if (!context.installation.headerCacheFolder.empty())
    options.push_back("--cache-dir=" + context.installation.headerCacheFolder);
  if (!facts.userPch.empty())
    options.push_back("--user-pch=" + facts.userPch);
  if (request.verbose)
    options.push_back("--verbose");
  if (!request.relocatableDeviceCode)
    options.push_back("--no-rdc");
  if (!request.unnamedKernels)
    options.push_back("--no-unnamed-kernels");
  if (lane.target && request.instrumentDeviceCode)
    options.push_back("--instrument");
  return options;
}

SourcePlanner::Pass SourcePlanner::planPass(const Lane &lane) {
  using Makes = node::Preprocess::Makes;
  const std::string name = passFileStem(plan, stem, lane);
  Pass pass{.lane = lane, .clangArguments = passArguments(request, facts, targets, lane.target)};
  const node::ClangPass clang{stepOptions(lane), pass.clangArguments, standardInput};
  if (facts.dependencies)
    pass.includes = plan.file<FileType::Includes>(name);

  const auto source = standardInput ? *standardInput : plan.existing<FileType::Source>(input.path);
  if (!standardInput)
    plan.add(lane, node::Input{source, input.language});

  const bool stopsHere = request.mode <= Mode::Preprocess;
  const Makes makes = request.mode == Mode::Dependencies       ? Makes::IncludesOnly
                      : stopsHere || request.temporariesFolder ? Makes::Text
                                                               : Makes::Nothing;
  const auto text = makes == Makes::Text ? plan.file<FileType::Preprocessed>(name)
                                         : plan.fused<FileType::Preprocessed>();
  plan.add(lane,
           node::Preprocess{makes, clang, source, text, stopsHere ? pass.includes : std::nullopt});
  pass.result = text;
  if (stopsHere)
    return pass;

  node::Compile compile{clang, text, {}, pass.includes};
  if (request.mode == Mode::SyntaxOnly) {
    pass.result = compile.result.emplace<File<FileType::None>>(plan.fused<FileType::None>());
  } else if (input.kind == Input::Kind::SyclHeader) {
    pass.result = compile.result.emplace<File<FileType::Pch>>(plan.file<FileType::Pch>(name));
  } else {
    const node::Compile::Module module{plan.file<FileType::Ir>(name),
                                       plan.file<FileType::KernelTable>(name)};
    compile.result = module;
    pass.result = module.ir;
    pass.kernels = module.kernels;
  }
  plan.add(lane, std::move(compile));
  return pass;
}

void SourcePlanner::planDepfile() {
  node::Depfile depfile{.rule = plan.file<FileType::Dependencies>(stem)};
  for (const Pass &pass : passes)
    if (isWanted(pass))
      depfile.includes.push_back(*pass.includes);
  for (const std::string &target : facts.dependencies->ruleTargets)
    depfile.stepOptions.push_back("--rule-target=" + target);
  if (facts.dependencies->systemHeaders)
    depfile.stepOptions.push_back("--system-headers");
  if (facts.dependencies->phonyRules)
    depfile.stepOptions.push_back("--phony");
  plan.add(hostLane(), depfile);
  plan.deliver(depfile.rule, facts.dependencies->path);
}

void SourcePlanner::planBundle(FileType type, const char *kind) {
  node::Bundle bundle{.kind = kind, .bundle = plan.addFile(type, stem, false)};
  for (const Pass &pass : passes)
    if (isWanted(pass))
      bundle.parts.emplace_back(pass.lane.name(), pass.result);
  plan.add(hostLane(), bundle);
  plan.deliver(bundle.bundle, facts.output);
}

File<FileType::Package> SourcePlanner::planPackage() {
  node::Offload offload{.sourceName = facts.recordedName,
                        .hostKernels = passes.front().kernels,
                        .package = plan.file<FileType::Package>(stem)};
  std::vector<TargetKind> kinds;
  for (const Pass &pass : llvm::drop_begin(passes)) {
    const Target &target = *pass.lane.target;
    node::Offload::Unit unit{target, File<FileType::Ir>{pass.result}, pass.kernels};
    if (request.deviceFormat == DeviceFormat::SpirV && target.kind == TargetKind::Spir64) {
      unit.code = File<FileType::SpirV>{planUnlinkedCode(context, pass.lane, {pass.result}, stem)};
      offload.stepOptions.push_back("--spirv");
    }
    offload.units.push_back(std::move(unit));
    if (llvm::is_contained(kinds, target.kind))
      continue;
    kinds.push_back(target.kind);
    for (const std::string &argument : encodeCodeOptions(request.optionsFor(target.kind).code))
      offload.stepOptions.push_back("--link-argument=" + nameOf(target.kind).str() + "," +
                                    argument);
  }
  if (request.compressImages)
    offload.stepOptions.push_back("--compress");
  plan.add(hostLane(), offload);
  return offload.package;
}

FileId SourcePlanner::planHostCode(std::optional<File<FileType::Package>> package) {
  const std::string name = passFileStem(plan, stem, hostLane());
  const node::HostModule module{{passes.front().result}, package, passes.front().clangArguments};
  const auto finishWith = [&](auto file) {
    plan.add(hostLane(), node::Backend{false, module, file});
    return file.id;
  };
  if (request.mode == Mode::Assembly && (request.emitLlvm || facts.linkTimeOptimization))
    return finishWith(plan.file<FileType::IrText>(name));
  if (request.mode == Mode::Assembly)
    return finishWith(plan.file<FileType::Assembly>(name));
  if (request.emitLlvm)
    return finishWith(plan.file<FileType::Ir>(name));

  const bool fused = !request.temporariesFolder;
  const auto assembly =
      fused ? plan.fused<FileType::Assembly>() : plan.file<FileType::Assembly>(name);
  plan.add(hostLane(), node::Backend{fused, module, assembly});
  const auto object = plan.file<FileType::Object>(name);
  plan.add(hostLane(), node::Assemble{assembly, module, facts.linkTimeOptimization, object});
  return object;
}

void SourcePlanner::deliverDeviceCode(const Pass &pass) {
  const std::string name = passFileStem(plan, stem, pass.lane);
  const bool staysIr =
      request.deviceFormat == DeviceFormat::LlvmIr ||
      (request.deviceFormat == DeviceFormat::SpirV && pass.lane.target->kind != TargetKind::Spir64);
  FileId result = pass.result;
  if (!staysIr) {
    result = planUnlinkedCode(context, pass.lane, {pass.result}, stem);
  } else if (request.mode == Mode::Assembly) {
    const auto text = plan.file<FileType::IrText>(name);
    plan.add(pass.lane, node::PrintIr{{pass.result}, text});
    result = text;
  }
  // DPC++ gives PTX the extension of any other assembly.
  const FileType type = plan.files[result].type;
  const std::string defaultPath =
      name + extensionOf(type == FileType::Ptx ? FileType::Assembly : type).str();
  plan.deliver(result, request.output.empty() ? defaultPath : request.output);
}

CompiledInput SourcePlanner::run() {
  if (input.path == "-") {
    standardInput = plan.file<FileType::Source>(stem);
    plan.add(hostLane(), node::Input{*standardInput, input.language, true});
  }
  passes.push_back(planPass(hostLane()));
  for (const Target &target : targets)
    passes.push_back(planPass({Side::Device, target, group}));

  if (facts.dependencies)
    planDepfile();
  if (request.mode == Mode::Dependencies)
    return {};
  if (request.mode == Mode::Preprocess) {
    planBundle(FileType::Preprocessed, "preprocessed");
    return {};
  }
  if (request.mode == Mode::SyntaxOnly) {
    for (const Pass &pass : passes)
      if (isWanted(pass))
        plan.deliver(pass.result, "");
    return {};
  }
  if (input.kind == Input::Kind::SyclHeader) {
    planBundle(FileType::Pch, "pch");
    return {};
  }

  std::optional package = planPackage();
  if (request.sides == Sides::HostOnly)
    package.reset();
  FileId result = planHostCode(package);
  if (request.sides == Sides::DeviceOnly) {
    for (const Pass &pass : llvm::drop_begin(passes))
      deliverDeviceCode(pass);
    return {};
  }
  if (request.mode >= Mode::DeviceLink)
    return {.object = File<FileType::Object>{result}, .package = package};

  if (package && !request.relocatableDeviceCode && plan.files[result].type == FileType::Object) {
    const DeviceImages images =
        planDeviceLink(context, group, targets, {.packages = {*package}}, stem);
    result = planPartialLink(context, group, images, File<FileType::Object>{result}, stem);
  }
  plan.deliver(result, facts.output);
  return {};
}

CompiledInput planSyclSource(const Context &context, size_t input, llvm::ArrayRef<Target> targets) {
  return SourcePlanner(context, input, targets).run();
}

} // namespace dpcxx::planning
