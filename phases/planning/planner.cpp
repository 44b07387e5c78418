#include "phases/planning/planning.hpp"

#include <llvm/Support/Path.h>

namespace dpcxx {

using namespace planning;

std::string passFileStem(const Plan &plan, const std::string &stem, const Owner &owner) {
  if (!owner.target)
    return stem + "-host-" + plan.hostTriple;
  const auto &[name, triple, architecture] = *owner.target;
  return stem + "-sycl-" + triple + (architecture.empty() ? "" : "-" + architecture);
}

std::string deviceLibraryOf(const Target &target, const std::string &folder) {
  return folder + "/device-" + target.traits.root().name.str() + ".bc";
}

std::string linkOutputOf(const Request &request) {
  if (!request.output.empty())
    return request.output;
  return request.mode == Mode::DeviceLink ? "a.o" : "a.out";
}

static void keepIntermediates(const Request &request, Plan &plan) {
  for (FileInfo &file : plan.files) {
    if (file.place != FileInfo::Place::Intermediate || !file.producer)
      continue;
    const bool isImage = file.type->isDeviceCode || (file.isList && file.type == &type::Object);
    const auto &folder =
        request.deviceCodeFolder && isImage ? request.deviceCodeFolder : request.temporariesFolder;
    if (!folder)
      continue;
    llvm::SmallString<128> path(*folder);
    llvm::sys::path::append(path, file.name);
    const auto isOutput = [&](FileId result) { return plan.files[result].path == path; };
    if (llvm::any_of(plan.results, isOutput))
      llvm::sys::path::replace_extension(path, "saved" + file.type->extension);
    file.keptPath = path.str();
  }
}

static llvm::Error checkOutputsDiffer(const Request &request, const Plan &plan) {
  llvm::StringMap<const FileType *> types;
  for (const FileId result : plan.results) {
    const FileInfo &file = plan.files[result];
    if (file.place != FileInfo::Place::Output || file.path == "-" || file.path == "/dev/null")
      continue;
    llvm::SmallString<128> path(file.path);
    llvm::sys::path::remove_dots(path);
    const auto [earlier, isNew] = types.try_emplace(path, file.type);
    const bool isRule = file.type == &type::Dependencies,
               wasRule = earlier->second == &type::Dependencies;
    // As with Clang, the last source of a compile and link writes the dependency file.
    if (isNew || (isRule && wasRule))
      continue;
    if (isRule || wasRule)
      return llvm::createStringError("'" + file.path +
                                     "' is both the output and the dependency file");
    if (file.path == request.output)
      return llvm::createStringError("cannot specify -o when generating multiple output files");
    return llvm::createStringError("two inputs would both be compiled to '" + file.path +
                                   "'; compile them one by one, with -o");
  }
  return llvm::Error::success();
}

llvm::Expected<Plan> plan(const Request &request, const Installation &installation) {
  Plan plan(installation.driver, installation.hostTriple);
  const Context context{request, installation, plan};

  std::optional<std::vector<BoundTarget>> targets;
  std::map<size_t, CompiledInput> compiled;
  for (const auto &[index, facts] : installation.sources) {
    const Input::Kind kind = request.inputs[index].kind;
    if (kind != Input::Kind::SyclSource && kind != Input::Kind::SyclHeader) {
      compiled[index] = planPlainSource(context, index);
      continue;
    }
    if (!targets)
      if (llvm::Error error = compileTargets(request, installation).moveInto(targets))
        return error;
    compiled[index] = planSyclSource(context, index, *targets);
  }
  if (request.mode >= Mode::DeviceLink)
    if (llvm::Error error = planLink(context, compiled))
      return error;

  // The whole graph is planned first; a mode that wants one side of it drops the rest here.
  plan.keepOnly(plan.results);
  keepIntermediates(request, plan);
  if (llvm::Error error = checkOutputsDiffer(request, plan))
    return error;
  return plan;
}

} // namespace dpcxx
