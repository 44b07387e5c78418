#include "phases/planning/planning.hpp"

#include <llvm/Support/Path.h>

namespace dpcxx::planning {

namespace {

class LinkPlanner {
public:
  LinkPlanner(const Context &context, const std::map<size_t, CompiledInput> &compiled)
      : context(context), plan(context.plan), compiled(compiled),
        lane{context.request.sycl ? Side::Host : Side::Plain, std::nullopt,
             static_cast<unsigned>(context.request.inputs.size())},
        stem(llvm::sys::path::stem(linkOutputOf(context.request))) {}

  llvm::Error run();

private:
  FileId inputFile(const std::string &path, FileType);
  node::Unbundle deviceSources();
  node::HostLink hostLink(const std::optional<DeviceImages> &);
  File<FileType::Image> planTrialLink();

  const Context &context;
  Plan &plan;
  const std::map<size_t, CompiledInput> &compiled;
  Lane lane;
  std::string stem;
  /// By path or placeholder.
  llvm::StringMap<FileId> files;
};

} // namespace

FileId LinkPlanner::inputFile(const std::string &path, FileType type) {
  const auto [entry, isNew] = files.try_emplace(path);
  if (isNew) {
    entry->second = plan.existing<FileType::None>(path);
    plan.files[entry->second].type = type;
    plan.add(lane, node::Input{entry->second, nameOf(type).str()});
  }
  return entry->second;
}

node::HostLink LinkPlanner::hostLink(const std::optional<DeviceImages> &images) {
  const Arguments &command = context.installation.linkCommand;
  node::HostLink link{.program = command.front()};
  for (const std::string &argument : llvm::drop_begin(command)) {
    if (const auto found = files.find(argument); found != files.end()) {
      link.arguments.emplace_back(found->second);
    } else if (argument != placeholder::DeviceImages) {
      link.arguments.emplace_back(argument);
    } else if (images) {
      link.arguments.emplace_back(images->wrapper.id);
      if (images->cpuCode)
        link.arguments.emplace_back(images->cpuCode->id);
    }
  }
  return link;
}

/// Only the linker knows which archive members it takes, so it links once without device code.
File<FileType::Image> LinkPlanner::planTrialLink() {
  node::HostLink link = hostLink(std::nullopt);
  // The symbols that tell which members were taken have to survive.
  llvm::erase_if(link.arguments, [](const auto &argument) {
    const auto *text = std::get_if<std::string>(&argument);
    return text &&
           llvm::is_contained({"-s", "--strip-all", "-strip-all", "-x", "--discard-all"}, *text);
  });
  llvm::append_values(link.arguments, "--no-gc-sections", "--unresolved-symbols=ignore-all",
                      "--strip-debug", "--no-fatal-warnings");
  const auto image = plan.file<FileType::Image>(stem + "-trial");
  link.result = image;
  plan.add(lane, std::move(link));
  return image;
}

node::Unbundle LinkPlanner::deviceSources() {
  node::Unbundle sources;
  for (const auto &[index, input] : compiled) {
    if (input.package)
      sources.packages.push_back(*input.package);
    if (input.mayBeFat)
      sources.containers.push_back(*input.object);
  }
  for (const Input &input : context.request.inputs)
    if (input.kind == Input::Kind::DeviceModule)
      sources.modules.push_back({inputFile(input.path, FileType::SpirV)});
  bool hasArchive = false;
  for (const FatInput &input : context.installation.fatInputs) {
    sources.containers.push_back(
        inputFile(input.path, input.isArchive ? FileType::Archive : FileType::Object));
    hasArchive |= input.isArchive;
  }
  if (hasArchive && context.request.mode == Mode::Link)
    sources.trialLink = planTrialLink();
  return sources;
}

llvm::Error LinkPlanner::run() {
  const Request &request = context.request;
  for (const auto &[index, input] : compiled)
    if (input.object)
      files[placeholder::object(index)] = *input.object;
  for (const Input &input : request.inputs)
    if (input.kind == Input::Kind::Linkable)
      inputFile(input.path,
                llvm::StringRef(input.path).ends_with(".a") ? FileType::Archive : FileType::Object);

  std::vector<Target> targets;
  if (request.sycl && request.sides == Sides::Both && !request.partialLink)
    if (llvm::Error error = linkTargets(request, context.installation).moveInto(targets))
      return error;

  std::optional<DeviceImages> images;
  if (!targets.empty() || request.mode == Mode::DeviceLink)
    images = planDeviceLink(context, lane.group, targets, deviceSources(), stem);

  if (request.mode == Mode::DeviceLink) {
    plan.deliver(planPartialLink(context, lane.group, *images, std::nullopt, stem),
                 linkOutputOf(request));
    return llvm::Error::success();
  }
  node::HostLink link = hostLink(images);
  const auto image = plan.file<FileType::Image>(stem);
  link.result = image;
  plan.add(lane, std::move(link));
  plan.deliver(image, linkOutputOf(request));
  return llvm::Error::success();
}

File<FileType::Object> planPartialLink(const Context &context, unsigned group,
                                       const DeviceImages &images,
                                       std::optional<File<FileType::Object>> object,
                                       const std::string &stem) {
  if (!object && !images.cpuCode)
    return images.wrapper;
  const auto joined = context.plan.file<FileType::Object>(stem + "-joined");
  node::HostLink link{context.installation.linkCommand.front(), {"-r"}, joined};
  if (object)
    link.arguments.emplace_back(object->id);
  link.arguments.emplace_back(images.wrapper.id);
  if (images.cpuCode)
    link.arguments.emplace_back(images.cpuCode->id);
  context.plan.add({Side::Host, std::nullopt, group}, std::move(link));
  return joined;
}

llvm::Error planLink(const Context &context, const std::map<size_t, CompiledInput> &compiled) {
  return LinkPlanner(context, compiled).run();
}

} // namespace dpcxx::planning
