#include "driver/probe/oneapi_libraries.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>

namespace dpcxx {

using llvm::sys::fs::exists;

static std::optional<std::string> findPrefix(const Prefix &own, const char *variable,
                                             const char *header, const Arguments &others) {
  Arguments roots = {llvm::sys::Process::GetEnv(variable).value_or(own.root), own.root};
  if (const auto home = llvm::sys::Process::GetEnv("HOME"))
    roots.push_back(*home + "/.local");
  llvm::append_values(roots, "/usr/local", "/usr");
  llvm::append_range(roots, others);
  for (const std::string &root : roots)
    if (exists(root + "/include/" + header))
      return root;
  return std::nullopt;
}

std::optional<std::string> findOneDpl(const Prefix &prefix) {
  return findPrefix(prefix, "DPL_ROOT", "oneapi/dpl/execution", {"/opt/intel/oneapi/dpl/latest"});
}

std::optional<std::string> findOneMath(const Prefix &prefix) {
  return findPrefix(prefix, "ONEMATH_ROOT", "oneapi/math.hpp", {});
}

Arguments libraryIncludeArguments(const Request &request, const Prefix &prefix) {
  Arguments arguments;
  const std::optional<std::string> oneMath = findOneMath(prefix);
  // oneMath has a lesser header of the same name, so this folder comes before the system's.
  if (oneMath || request.usesOneMath)
    arguments = {"-internal-isystem", prefix.mklHeaders()};
  for (const std::optional<std::string> &root : {findOneDpl(prefix), oneMath})
    if (root && *root != "/usr" && *root != "/usr/local")
      llvm::append_values(arguments, "-idirafter", *root + "/include");
  return arguments;
}

Arguments libraryLinkArguments(const Request &request, const Prefix &prefix) {
  const bool isNamed = llvm::any_of(clangFlags(request, Sides::HostOnly), [](llvm::StringRef flag) {
    return flag.starts_with("-lonemath") || flag.starts_with("-lonemkl");
  });
  Arguments arguments;
  if (const auto root = request.usesOneMath || isNamed ? findOneMath(prefix) : std::nullopt)
    for (const std::string &folder : {*root + "/lib", *root + "/lib64"})
      if (exists(folder + "/libonemath.so"))
        llvm::append_values(arguments, "-L" + folder, "-Xlinker", "-rpath", "-Xlinker", folder);
  if (request.usesOneMath)
    arguments.emplace_back("-lonemath");
  return arguments;
}

} // namespace dpcxx
