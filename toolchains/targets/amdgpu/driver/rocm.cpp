#include "toolchains/targets/amdgpu/driver/rocm.hpp"

#include "support/llvm_programs.hpp"
#include "support/process.hpp"
#include "toolchains/targets/amdgpu/target_id.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

namespace dpcxx::amdgpu {

namespace fs = llvm::sys::fs;

static Arguments candidateFolders(const RocmPaths &paths) {
  if (!paths.libraryFolder.empty())
    return {paths.libraryFolder};
  Arguments roots = {paths.root}, folders;
  if (paths.root.empty()) {
    roots = {"/opt/rocm"};
    if (const auto root = llvm::sys::Process::GetEnv("ROCM_PATH"); root && !root->empty())
      roots.insert(roots.begin(), *root);
  }
  // The layouts of AMD's packages and of conda-forge's.
  for (const std::string &root : roots)
    llvm::append_values(folders, root + "/amdgcn/bitcode", root + "/lib/amdgcn/bitcode");
  return folders;
}

Facts findTools(const RocmPaths &paths) {
  Facts facts{.searched = candidateFolders(paths)};
  const auto found = llvm::find_if(facts.searched, [](const std::string &folder) {
    return fs::exists(folder + "/ocml.bc") && fs::exists(folder + "/ockl.bc");
  });
  if (found != facts.searched.end())
    facts.libraryFolder = *found;
  if (const std::string linker = llvmProgramFolder() + "/ld.lld"; fs::can_execute(linker))
    facts.linker = linker;
  return facts;
}

Arguments localGpuArchitectures() {
  // Loading HIP into a process that goes on to fork is not safe.
  const auto onPath = llvm::sys::findProgramByName("amdgpu-arch");
  const std::string text =
      llvm::expectedToOptional(outputOf({onPath ? *onPath : llvmProgramFolder() + "/amdgpu-arch"}))
          .value_or("");
  Arguments architectures;
  for (const llvm::StringRef line : llvm::split(text, '\n'))
    if (const std::optional<TargetId> id = TargetId::parse(line.trim()))
      architectures.push_back(id->processor);
  return architectures;
}

} // namespace dpcxx::amdgpu
