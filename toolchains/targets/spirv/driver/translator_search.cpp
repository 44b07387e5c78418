#include "toolchains/targets/spirv/driver/translator_search.hpp"

#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

namespace dpcxx::spirv {

std::string toolsFolder() {
  using llvm::sys::Process;
  if (const auto folder = Process::GetEnv("DPCXX_TOOLS_DIR"))
    return *folder;
  return Process::GetEnv("XDG_DATA_HOME")
             .value_or(Process::GetEnv("HOME").value_or("") + "/.local/share") +
         "/dpcxx/tools";
}

std::string findTranslator() {
  const std::string folder = toolsFolder() + "/bin";
  for (const char *name :
       {"llvm-spirv-22", "llvm-spirv-21", "llvm-spirv-20", "llvm-spirv-19", "llvm-spirv"}) {
    if (const auto path = llvm::sys::findProgramByName(name, {folder}))
      return *path;
    if (const auto path = llvm::sys::findProgramByName(name))
      return *path;
  }
  return "";
}

} // namespace dpcxx::spirv
