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
  void planDepfile(const node::HostLink &, const std::string &path);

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

/// Removes the linker's --dependency-file, and returns its value.
static std::string takeDependencyFile(node::HostLink &link) {
  std::string path;
  bool isValue = false;
  llvm::erase_if(link.arguments, [&](const auto &argument) {
    const auto *text = std::get_if<std::string>(&argument);
    if (!text)
      return false;
    const auto [name, value] = llvm::StringRef(*text).split('=');
    if (std::exchange(isValue, false)) {
      path = *text;
    } else if (name == "--dependency-file" || name == "-dependency-file") {
      path = value;
      isValue = name == *text;
    } else {
      return false;
    }
    return true;
  });
  return path;
}

void LinkPlanner::planDepfile(const node::HostLink &link, const std::string &path) {
  node::LinkDepfile depfile{.linkersRule = *link.rule,
                            .image = std::get<File<FileType::Image>>(link.result),
                            .output = linkOutputOf(context.request),
                            .rule = plan.file<FileType::Dependencies>(stem + "-link")};
  for (const auto &argument : link.arguments)
    if (const auto *file = std::get_if<FileId>(&argument);
        file && plan.files[*file].place == FileInfo::Place::Intermediate)
      depfile.temporaryInputs.push_back(*file);
  plan.add(lane, depfile);
  plan.deliver(depfile.rule, path);
}

/// Only the linker knows which archive members it takes, so it links once without device code.
File<FileType::Image> LinkPlanner::planTrialLink() {
  node::HostLink link = hostLink(std::nullopt);
  takeDependencyFile(link);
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
  const std::string dependencyFile = takeDependencyFile(link);
  if (!dependencyFile.empty())
    link.rule = plan.file<FileType::Dependencies>(stem + "-linker");
  plan.add(lane, link);
  plan.deliver(image, linkOutputOf(request));
  if (link.rule)
    planDepfile(link, dependencyFile);
  return llvm::Error::success();
}

File<FileType::Object> planPartialLink(const Context &context, unsigned group,
                                       const DeviceImages &images,
                                       std::optional<File<FileType::Object>> object,
                                       const std::string &stem) {
  if (!object && !images.cpuCode)
    return images.wrapper;
  const auto joined = context.plan.file<FileType::Object>(stem + "-joined");
  node::HostLink link{context.installation.linkCommand.front(), {"-r"}, joined, {}};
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
