#include "phases/planning/planning.hpp"
#include "phases/steps/source_steps.hpp"

#include <llvm/Support/Path.h>

namespace dpcxx::planning {

using step::FrontendOutput;
using step::HostOutput;

namespace {

/// Plans one SYCL source file: a pass for the host and for each target, and what joins them.
class SourcePlanner {
public:
  SourcePlanner(const Context &context, size_t index, llvm::ArrayRef<BoundTarget> targets)
      : context(context), request(context.request), plan(context.plan),
        input(request.inputs[index]), facts(context.installation.sources.at(index)),
        targets(targets), host{Side::Host, std::nullopt, static_cast<unsigned>(index)},
        stem(input.path == "-" ? "stdin" : llvm::sys::path::stem(input.path)) {}

  CompiledInput run();

private:
  struct Pass {
    std::optional<BoundTarget> bound;
    Owner owner;
    /// Its last run of the front end.
    step::Compile<File> compile;
    /// Text, a precompiled header or IR, by mode.
    AnyFile result;
  };

  struct Sharing {
    std::vector<File<type::Offer>> offers;
    std::vector<step::Compile<File>::Follower> followers;
  };

  bool isWanted(const Pass &pass) const {
    return request.sides != (pass.bound ? Sides::HostOnly : Sides::DeviceOnly);
  }
  File<type::Ir> moduleOf(const Pass &pass) const { return plan.as<type::Ir>(pass.result); }
  step::Compile<File> frontendOptions(const Owner &, const std::optional<BoundTarget> &) const;
  File<type::Preprocessed> planPreprocessing(const Owner &, step::Compile<File>);
  Owner ownerOf(const BoundTarget &bound) const { return {Side::Device, bound.name(), host.group}; }
  Pass planPass(const std::optional<BoundTarget> &, const Sharing &);
  void planDevicePasses();
  void planDepfile();
  void planBundle(const FileType &, step::BundleKind);
  File<type::Package> planPackage();
  AnyFile planHostCode(std::optional<File<type::Package>>);
  void deliverDeviceCode(const Pass &);
  File<type::Object> planOwnDeviceLink(File<type::Package>, File<type::Object>);

  const Context &context;
  const Request &request;
  Plan &plan;
  const Input &input;
  const SourceFacts &facts;
  llvm::ArrayRef<BoundTarget> targets;
  Owner host;
  std::string stem;
  std::optional<File<type::Source>> standardInput;
  /// The host's comes first.
  std::vector<Pass> passes;
};

} // namespace

/// What all of one pass's runs of the front end share.
step::Compile<File> SourcePlanner::frontendOptions(const Owner &owner,
                                                   const std::optional<BoundTarget> &bound) const {
  return {.side = owner.side,
          .pass = owner.name(),
          .target = bound ? bound->name().name : "",
          .closureLimit = bound ? bound->target->traits.closureLimit : 0,
          .cacheFolder = context.installation.headerCacheFolder,
          .userPch = facts.userPch,
          .verbose = request.verbose || request.timeReport,
          .noRelocatableDeviceCode = !request.relocatableDeviceCode,
          .noUnnamedKernels = !request.unnamedKernels,
          .instruments = bound && request.instrumentDeviceCode,
          .standardInput = standardInput,
          .clangArguments = passArguments(request, facts, targets, bound)};
}

/// Unless somebody wants its result, the compiler does this phase's work.
File<type::Preprocessed> SourcePlanner::planPreprocessing(const Owner &owner,
                                                          step::Compile<File> options) {
  const AnyFile source = standardInput
                             ? AnyFile(*standardInput)
                             : plan.input(owner, type::Source, input.path, input.language);
  const bool stopsHere = request.mode <= Mode::Preprocess;
  if (!stopsHere && !request.temporariesFolder) {
    const auto text = plan.fused<type::Preprocessed>();
    plan.add(owner, phase::Preprocessor, Command().after(source).yield(text));
    return text;
  }
  const bool makesText = request.mode != Mode::Dependencies;
  const auto text = makesText ? plan.file<type::Preprocessed>(passFileStem(plan, stem, owner))
                              : plan.fused<type::Preprocessed>();
  options.emit = makesText ? FrontendOutput::Preprocessed : FrontendOutput::Dependencies;
  if (makesText)
    options.output = text;
  if (!stopsHere)
    options.includes.reset();
  plan.add(owner, phase::Preprocessor, commandOf(options).after(source));
  return text;
}

SourcePlanner::Pass SourcePlanner::planPass(const std::optional<BoundTarget> &bound,
                                            const Sharing &sharing) {
  const Owner owner = bound ? ownerOf(*bound) : host;
  const std::string name = passFileStem(plan, stem, owner);
  step::Compile<File> compile = frontendOptions(owner, bound);
  if (facts.dependencies)
    compile.includes = plan.file<type::Includes>(name);
  const auto text = planPreprocessing(owner, compile);
  if (request.mode <= Mode::Preprocess)
    return {bound, owner, compile, text};

  compile.offers = sharing.offers;
  compile.followers = sharing.followers;
  if (!sharing.followers.empty())
    compile.offer = plan.file<type::Offer>(name);
  if (request.mode == Mode::SyntaxOnly) {
    const auto nothing = plan.fused<type::None>();
    plan.add(owner, phase::Compiler, commandOf(compile).after(text).yield(nothing));
    return {bound, owner, compile, nothing};
  }
  if (input.kind == Input::Kind::SyclHeader) {
    compile.emit = FrontendOutput::Pch;
    compile.output = plan.file<type::Pch>(name);
  } else {
    compile.emit = FrontendOutput::Bitcode;
    compile.output = plan.file<type::Ir>(name);
    compile.kernelTable = plan.file<type::KernelTable>(name);
  }
  plan.add(owner, phase::Compiler, commandOf(compile).after(text));
  return {bound, owner, compile, *compile.output};
}

/// Whether a follower must parse the file itself is known only when its leaders have run.
void SourcePlanner::planDevicePasses() {
  const bool mayShare = request.mode > Mode::Preprocess && input.kind == Input::Kind::SyclSource &&
                        !input.language.ends_with("cpp-output");
  std::vector<size_t> order;
  std::vector<std::vector<size_t>> leaders;
  for (size_t index = 0; index < targets.size(); ++index) {
    order.push_back(index);
    leaders.push_back(mayShare ? leadersOf(facts, targets, index) : std::vector<size_t>());
  }
  llvm::sort(order, [&](size_t a, size_t b) {
    return std::pair(leaders[a].size(), a) < std::pair(leaders[b].size(), b);
  });

  std::map<size_t, Pass> planned;
  for (const size_t index : order) {
    Sharing sharing;
    for (const size_t leader : leaders[index])
      sharing.offers.push_back(*planned.at(leader).compile.offer);
    for (const auto &[bound, itsLeaders] : llvm::zip(targets, leaders))
      if (llvm::is_contained(itsLeaders, index)) {
        const step::Compile<File> own = frontendOptions(ownerOf(bound), bound);
        sharing.followers.push_back({own.pass, own.target, own.closureLimit, own.clangArguments});
      }
    planned.emplace(index, planPass(targets[index], sharing));
  }
  llvm::append_range(passes, llvm::make_second_range(planned));
}

void SourcePlanner::planDepfile() {
  step::Depfile<File> depfile{.ruleTargets = facts.dependencies->ruleTargets,
                              .systemHeaders = facts.dependencies->systemHeaders,
                              .phonyRules = facts.dependencies->phonyRules,
                              .rule = plan.file<type::Dependencies>(stem)};
  for (const Pass &pass : passes)
    if (isWanted(pass))
      depfile.includes.push_back(*pass.compile.includes);
  plan.add(host, phase::Dependencies, commandOf(depfile));
  plan.deliver(depfile.rule, facts.dependencies->path);
}

void SourcePlanner::planBundle(const FileType &type, step::BundleKind kind) {
  step::Bundle<File> bundle{.kind = kind, .bundle = plan.file(type, stem)};
  for (const Pass &pass : passes)
    if (isWanted(pass))
      bundle.parts.push_back({pass.owner.name(), pass.result});
  plan.add(host, phase::Bundler, commandOf(bundle));
  plan.deliver(bundle.bundle, facts.output);
}

File<type::Package> SourcePlanner::planPackage() {
  step::Package<File> package{.sourceName = facts.recordedName,
                              .hostKernels = *passes.front().compile.kernelTable,
                              .compresses = request.compressImages,
                              .kernelMacros = request.kernelMacros,
                              .package = plan.file<type::Package>(stem)};
  for (const Pass &pass : llvm::drop_begin(passes)) {
    const auto &[target, architecture] = *pass.bound;
    const bool isModule = request.deviceFormat == DeviceFormat::Module && target->traits.moduleType;
    package.units.push_back(
        {.target = target->traits.name.str(),
         .architecture = architecture,
         .code = isModule ? planUnlinkedCode(context, host.group, *pass.bound, moduleOf(pass), stem)
                          : pass.result,
         .kernels = *pass.compile.kernelTable,
         .linkArguments = encodeCodeOptions(request.optionsFor(target).code)});
  }
  plan.add(host, phase::Offload, commandOf(package));
  return package.package;
}

AnyFile SourcePlanner::planHostCode(std::optional<File<type::Package>> package) {
  const std::string name = passFileStem(plan, stem, host);
  const File<type::Ir> module = moduleOf(passes.front());
  const auto generate = [&](HostOutput emit, AnyFile output) {
    return commandOf(step::HostBackend<File>{module, *passes.front().compile.kernelTable, package,
                                             context.installation.objectCacheFolder,
                                             request.verbose, emit, output,
                                             passes.front().compile.clangArguments});
  };
  const auto backend = [&](HostOutput emit, const FileType &type) {
    const AnyFile output = plan.file(type, name);
    plan.add(host, phase::Backend, generate(emit, output));
    return output;
  };
  const auto fusedBackend = [&] {
    const AnyFile assembly = plan.fused<type::Assembly>();
    Command command = Command().after(module).yield(assembly);
    plan.add(host, phase::Backend, package ? command.after(*package) : command);
    return assembly;
  };
  if (request.mode == Mode::Assembly && (request.emitLlvm || facts.linkTimeOptimization))
    return backend(HostOutput::Ir, type::IrText);
  if (request.mode == Mode::Assembly)
    return backend(HostOutput::Assembly, type::Assembly);
  if (request.emitLlvm)
    return backend(HostOutput::Bitcode, type::Ir);

  // LLVM writes an object straight from the IR, so the assembler never reads the assembly.
  const AnyFile assembly =
      request.temporariesFolder ? backend(HostOutput::Assembly, type::Assembly) : fusedBackend();
  const auto object = plan.file<type::Object>(name);
  plan.add(host, phase::Assembler,
           generate(facts.linkTimeOptimization ? HostOutput::Bitcode : HostOutput::Object, object)
               .after(assembly));
  return object;
}

void SourcePlanner::deliverDeviceCode(const Pass &pass) {
  const std::string name = passFileStem(plan, stem, pass.owner);
  const bool staysIr =
      request.deviceFormat == DeviceFormat::LlvmIr ||
      (request.deviceFormat == DeviceFormat::Module && !pass.bound->target->traits.moduleType);
  AnyFile result = pass.result;
  if (!staysIr) {
    result = planUnlinkedCode(context, host.group, *pass.bound, moduleOf(pass), stem);
  } else if (request.mode == Mode::Assembly) {
    const step::PrintModule<File> print{moduleOf(pass), plan.file<type::IrText>(name)};
    plan.add(pass.owner, phase::Backend, commandOf(print));
    result = print.text;
  }
  // DPC++ gives the assembly of every target the same extension.
  const FileType &type =
      request.deviceFormat == DeviceFormat::Assembly ? type::Assembly : *plan.files[result].type;
  plan.deliver(result, request.output.empty() ? name + type.extension.str() : request.output);
}

/// For -fno-sycl-rdc: the object holds finished images.
File<type::Object> SourcePlanner::planOwnDeviceLink(File<type::Package> package,
                                                    File<type::Object> object) {
  std::vector<LinkedTarget> linked;
  for (const BoundTarget &bound : targets)
    linked.push_back({bound, request.optionsFor(bound.target).code});
  const DeviceImages images =
      planDeviceLink(context, host.group, linked, {.packages = {package}}, stem);
  return planPartialLink(context, host.group, images, object, stem);
}

CompiledInput SourcePlanner::run() {
  if (input.path == "-") {
    standardInput = plan.file<type::Source>(stem);
    plan.files[*standardInput].language = input.language;
    plan.add(host, phase::Input, commandOf(step::SaveInput<File>{*standardInput}));
  }
  passes.push_back(planPass(std::nullopt, {}));
  planDevicePasses();

  if (facts.dependencies)
    planDepfile();
  if (request.mode == Mode::Dependencies)
    return {};
  if (request.mode == Mode::Preprocess) {
    planBundle(type::Preprocessed, step::BundleKind::Preprocessed);
    return {};
  }
  if (request.mode == Mode::SyntaxOnly) {
    for (const Pass &pass : passes)
      if (isWanted(pass))
        plan.deliver(pass.result, "");
    return {};
  }
  if (input.kind == Input::Kind::SyclHeader) {
    planBundle(type::Pch, step::BundleKind::Pch);
    return {};
  }

  std::optional package = planPackage();
  if (request.sides == Sides::HostOnly)
    package.reset();
  AnyFile result = planHostCode(package);
  if (request.sides == Sides::DeviceOnly) {
    for (const Pass &pass : llvm::drop_begin(passes))
      deliverDeviceCode(pass);
    return {};
  }
  if (request.mode >= Mode::DeviceLink)
    return {.object = plan.as<type::Object>(result), .package = package};

  if (package && !request.relocatableDeviceCode && plan.files[result].type == &type::Object)
    result = planOwnDeviceLink(*package, plan.as<type::Object>(result));
  plan.deliver(result, facts.output);
  return {};
}

CompiledInput planSyclSource(const Context &context, size_t input,
                             llvm::ArrayRef<BoundTarget> targets) {
  return SourcePlanner(context, input, targets).run();
}

} // namespace dpcxx::planning
