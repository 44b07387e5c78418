#include "toolchains/targets/nvptx/driver/toolkit.hpp"

#include "support/process.hpp"
#include "toolchains/targets/nvptx/architecture.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include <set>

namespace dpcxx::nvptx {

namespace fs = llvm::sys::fs;

static Arguments candidateRoots(const std::string &requestedPath) {
  if (!requestedPath.empty())
    return {requestedPath};
  Arguments roots;
  for (const char *variable : {"CUDA_PATH", "CUDA_HOME"})
    if (const auto root = llvm::sys::Process::GetEnv(variable))
      roots.push_back(*root);
  llvm::SmallString<128> real;
  if (const auto ptxas = llvm::sys::findProgramByName("ptxas");
      ptxas && !fs::real_path(*ptxas, real))
    roots.push_back(llvm::sys::path::parent_path(llvm::sys::path::parent_path(real)).str());
  llvm::append_values(roots, "/usr/local/cuda", "/opt/cuda");
  return roots;
}

/// Asks ptxas itself, so that toolkits newer than dpcxx work.
static Arguments architecturesOf(const std::string &ptxas) {
  const std::string help = llvm::expectedToOptional(outputOf({ptxas, "--help"})).value_or("");
  std::set<std::pair<unsigned, std::string>> sorted;
  for (const llvm::StringRef word : llvm::split(help, '\''))
    if (const std::optional<unsigned> capability = computeCapabilityOf(word))
      sorted.emplace(*capability, word);
  const auto names = llvm::make_second_range(sorted);
  return {names.begin(), names.end()};
}

Facts findToolkit(const std::string &requestedPath) {
  Arguments lines;
  for (const std::string &root : candidateRoots(requestedPath)) {
    CudaToolkit toolkit{root,
                        root + "/bin/ptxas",
                        root + "/bin/fatbinary",
                        root + "/nvvm/libdevice/libdevice.10.bc",
                        {}};
    // Debian's package spreads the toolkit over /usr.
    if (const std::string debian = root + "/lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc";
        fs::exists(debian))
      toolkit.libdevice = debian;
    Arguments missing;
    for (const std::string &part : {toolkit.ptxas, toolkit.fatbinary, toolkit.libdevice})
      if (!fs::exists(part))
        missing.push_back(part.substr(root.size() + 1));
    if (missing.empty()) {
      toolkit.architectures = architecturesOf(toolkit.ptxas);
      return {.toolkit = toolkit};
    }
    lines.push_back("  " + root +
                    (fs::exists(root) ? " lacks " + llvm::join(missing, ", ") : " does not exist"));
  }
  return {.absence = llvm::join(lines, "\n")};
}

std::string versionOf(const CudaToolkit &toolkit) {
  const std::string text =
      llvm::expectedToOptional(outputOf({toolkit.ptxas, "--version"})).value_or("");
  const llvm::StringRef version = llvm::StringRef(text).split("release ").second.split(',').first;
  return version.empty() ? "of unknown version" : version.str();
}

Arguments localGpuArchitectures() {
  // Loading the CUDA driver into a process that goes on to fork is not safe.
  const auto program = llvm::sys::findProgramByName("nvidia-smi");
  if (!program)
    return {};
  const std::string text = llvm::expectedToOptional(outputOf({*program, "--query-gpu=compute_cap",
                                                              "--format=csv,noheader"}))
                               .value_or("");
  Arguments architectures;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    const auto [major, minor] = line.trim().split('.');
    if (const std::string name = ("sm_" + major + minor).str(); computeCapabilityOf(name))
      architectures.push_back(name);
  }
  return architectures;
}

} // namespace dpcxx::nvptx
