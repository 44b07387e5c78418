#include "toolchains/targets/intel/driver/ocloc_search.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include <unistd.h>

namespace dpcxx::intel {

namespace fs = llvm::sys::fs;

/// The program is a stub. The compiler is in libraries that it opens by name, so this lists each
/// that the loader might find, and the loader's own list for those in other places.
static Arguments librariesOf(const std::string &program) {
  llvm::SmallString<128> real;
  if (fs::real_path(program, real))
    return {};
  const std::string own = llvm::sys::path::parent_path(real).str();
  const std::string searched = llvm::sys::Process::GetEnv("LD_LIBRARY_PATH").value_or("");
  Arguments folders = {
      own,        own + "/../lib", own + "/../lib64",          "/usr/local/lib", "/usr/local/lib64",
      "/usr/lib", "/usr/lib64",    "/usr/lib/x86_64-linux-gnu"};
  if (!searched.empty())
    for (const llvm::StringRef folder : llvm::split(searched, ':'))
      folders.push_back(folder.empty() ? "." : folder.str());

  Arguments libraries;
  for (const std::string &folder : folders)
    for (const char *name : {"/libocloc.so", "/libigc.so.1", "/libigc.so.2"})
      if (fs::exists(folder + name))
        libraries.push_back(folder + name);
  if (llvm::none_of(libraries, [](llvm::StringRef each) { return each.contains("/libigc.so"); }))
    return {};
  if (constexpr const char *LoaderList = "/etc/ld.so.cache"; fs::exists(LoaderList))
    libraries.emplace_back(LoaderList);
  return libraries;
}

/// Such variables change the code, or ask for dumps of it.
static bool isCompilerSteered() {
  for (char **each = environ; *each; ++each)
    if (const llvm::StringRef variable = *each;
        variable.starts_with("IGC_") || variable.starts_with("NEO"))
      return true;
  return false;
}

Ocloc findOcloc() {
  const auto program = llvm::sys::findProgramByName("ocloc");
  if (!program)
    return {};
  return {*program, isCompilerSteered() ? Arguments() : librariesOf(*program)};
}

} // namespace dpcxx::intel
