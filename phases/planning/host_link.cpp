#include "phases/planning/planning.hpp"

#include <llvm/Support/Path.h>

#include <variant>

namespace dpcxx::planning {

namespace {

struct HostLink {
  std::string program;
  /// Literal arguments, and objects or archives.
  std::vector<std::variant<std::string, AnyFile>> arguments;

  void addImages(const DeviceImages &images) {
    arguments.emplace_back(images.wrapper);
    arguments.insert(arguments.end(), images.hostCode.begin(), images.hostCode.end());
  }

  Command command(AnyFile result) const {
    Command command = Command::program(program).add("-o").write("", result);
    for (const auto &argument : arguments) {
      if (const auto *text = std::get_if<std::string>(&argument))
        command.add(*text);
      else
        command.read("", std::get<AnyFile>(argument));
    }
    return command;
  }
};

class LinkPlanner {
public:
  LinkPlanner(const Context &context, const std::map<size_t, CompiledInput> &compiled)
      : context(context), plan(context.plan), compiled(compiled),
        owner{context.request.sycl ? Side::Host : Side::Plain, std::nullopt,
              static_cast<unsigned>(context.request.inputs.size())},
        stem(llvm::sys::path::stem(linkOutputOf(context.request))) {}

  llvm::Error run();

private:
  AnyFile inputFile(const std::string &path, const FileType &);
  DeviceSources deviceSources();
  HostLink hostLink(const std::optional<DeviceImages> &);
  File<type::Image> planTrialLink();
  void planFinalLink(HostLink);
  llvm::Expected<std::vector<LinkedTarget>> targets() const;

  const Context &context;
  Plan &plan;
  const std::map<size_t, CompiledInput> &compiled;
  Owner owner;
  std::string stem;
  /// By path or placeholder.
  llvm::StringMap<AnyFile> files;
};

} // namespace

AnyFile LinkPlanner::inputFile(const std::string &path, const FileType &type) {
  if (!files.contains(path))
    files.try_emplace(path, plan.input(owner, type, path));
  return files.at(path);
}

HostLink LinkPlanner::hostLink(const std::optional<DeviceImages> &images) {
  const Arguments &command = context.installation.linkCommand;
  HostLink link{.program = command.front()};
  for (const std::string &argument : llvm::drop_begin(command)) {
    if (const auto found = files.find(argument); found != files.end()) {
      link.arguments.emplace_back(found->second);
    } else if (argument != placeholder::DeviceImages) {
      link.arguments.emplace_back(argument);
    } else if (images) {
      link.addImages(*images);
    }
  }
  return link;
}

/// Removes the linker's --dependency-file, and returns its value.
static std::string takeDependencyFile(HostLink &link) {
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

void LinkPlanner::planFinalLink(HostLink link) {
  const std::string output = linkOutputOf(context.request), rulePath = takeDependencyFile(link);
  const auto image = plan.file<type::Image>(stem);
  plan.deliver(image, output);
  if (rulePath.empty())
    return plan.add(owner, phase::HostLinker, link.command(image));

  step::LinkDepfile<File> depfile{.linkersRule = plan.file<type::Dependencies>(stem + "-linker"),
                                  .image = image,
                                  .ruleTarget = output,
                                  .rule = plan.file<type::Dependencies>(stem + "-link")};
  for (const auto &argument : link.arguments)
    if (const auto *file = std::get_if<AnyFile>(&argument);
        file && plan.files[*file].place == FileInfo::Place::Intermediate)
      depfile.temporaryInputs.push_back(*file);
  plan.add(owner, phase::HostLinker,
           link.command(image).write("--dependency-file=", depfile.linkersRule));
  plan.add(owner, phase::Dependencies, commandOf(depfile));
  plan.deliver(depfile.rule, rulePath);
}

/// Only the linker knows which archive members it takes, so it links once without device code.
File<type::Image> LinkPlanner::planTrialLink() {
  HostLink link = hostLink(std::nullopt);
  takeDependencyFile(link);
  // The symbols that tell which members were taken have to survive.
  llvm::erase_if(link.arguments, [](const auto &argument) {
    const auto *text = std::get_if<std::string>(&argument);
    return text &&
           llvm::is_contained({"-s", "--strip-all", "-strip-all", "-x", "--discard-all"}, *text);
  });
  llvm::append_values(link.arguments, "--no-gc-sections", "--unresolved-symbols=ignore-all",
                      "--strip-debug", "--no-fatal-warnings");
  const auto image = plan.file<type::Image>(stem + "-trial");
  plan.add(owner, phase::HostLinker, link.command(image));
  return image;
}

DeviceSources LinkPlanner::deviceSources() {
  DeviceSources sources;
  for (const auto &[index, input] : compiled) {
    if (input.package)
      sources.packages.push_back(*input.package);
    if (input.mayBeFat)
      sources.containers.push_back(*input.object);
  }
  for (const Input &input : context.request.inputs)
    if (input.kind == Input::Kind::DeviceModule)
      sources.modules[input.target].push_back(
          inputFile(input.path, *input.target->traits.moduleType));
  bool hasArchive = false;
  for (const FatInput &input : context.installation.fatInputs) {
    sources.containers.push_back(
        inputFile(input.path, input.isArchive ? type::Archive : type::Object));
    hasArchive |= input.isArchive;
  }
  if (hasArchive && context.request.mode == Mode::Link)
    sources.trialLink = planTrialLink();
  return sources;
}

llvm::Expected<std::vector<LinkedTarget>> LinkPlanner::targets() const {
  const Request &request = context.request;
  std::vector<BoundTarget> bounds;
  if (request.sycl && request.sides == Sides::Both && !request.partialLink)
    if (llvm::Error error = linkTargets(request, context.installation).moveInto(bounds))
      return error;
  std::vector<LinkedTarget> linked;
  for (const BoundTarget &bound : bounds) {
    llvm::Expected<CodeOptions> code = linkCodeOptions(request, context.installation, bound);
    if (!code)
      return code.takeError();
    linked.push_back({bound, std::move(*code)});
  }
  return linked;
}

llvm::Error LinkPlanner::run() {
  const Request &request = context.request;
  for (const auto &[index, input] : compiled)
    if (input.object)
      files.try_emplace(placeholder::object(index), *input.object);
  for (const Input &input : request.inputs)
    if (input.kind == Input::Kind::Linkable)
      inputFile(input.path,
                llvm::StringRef(input.path).ends_with(".a") ? type::Archive : type::Object);

  llvm::Expected<std::vector<LinkedTarget>> linked = targets();
  if (!linked)
    return linked.takeError();
  std::optional<DeviceImages> images;
  if (!linked->empty() || request.mode == Mode::DeviceLink)
    images = planDeviceLink(context, owner.group, *linked, deviceSources(), stem);

  if (request.mode == Mode::DeviceLink)
    plan.deliver(planPartialLink(context, owner.group, *images, std::nullopt, stem),
                 linkOutputOf(request));
  else
    planFinalLink(hostLink(images));
  return llvm::Error::success();
}

File<type::Object> planPartialLink(const Context &context, unsigned group,
                                   const DeviceImages &images,
                                   std::optional<File<type::Object>> object,
                                   const std::string &stem) {
  if (!object && images.hostCode.empty())
    return images.wrapper;
  const auto joined = context.plan.file<type::Object>(stem + "-joined");
  HostLink link{context.installation.linkCommand.front(), {"-r"}};
  if (object)
    link.arguments.emplace_back(*object);
  link.addImages(images);
  context.plan.add({Side::Host, std::nullopt, group}, phase::HostLinker, link.command(joined));
  return joined;
}

llvm::Error planLink(const Context &context, const std::map<size_t, CompiledInput> &compiled) {
  return LinkPlanner(context, compiled).run();
}

} // namespace dpcxx::planning
