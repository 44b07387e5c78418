#include "driver/probe/probe.hpp"

#include "phases/planning/cuda_architecture.hpp"
#include "support/process.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>

#include <set>

namespace dpcxx {

namespace fs = llvm::sys::fs;

static std::vector<std::string> candidateRoots(const std::string &requestedPath) {
  if (!requestedPath.empty())
    return {requestedPath};
  std::vector<std::string> roots;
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
static std::vector<std::string> architecturesOf(const std::string &ptxas) {
  const std::string help = llvm::expectedToOptional(outputOf({ptxas, "--help"})).value_or("");
  std::set<std::pair<unsigned, std::string>> sorted;
  for (const llvm::StringRef word : llvm::split(help, '\''))
    if (const std::optional<unsigned> capability = computeCapabilityOf(word))
      sorted.emplace(*capability, word);
  const auto names = llvm::make_second_range(sorted);
  return {names.begin(), names.end()};
}

std::optional<CudaToolkit> findCudaToolkit(const std::string &requestedPath, std::string &absence) {
  std::vector<std::string> lines;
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
    std::vector<std::string> missing;
    for (const std::string &part : {toolkit.ptxas, toolkit.fatbinary, toolkit.libdevice})
      if (!fs::exists(part))
        missing.push_back(part.substr(root.size() + 1));
    if (missing.empty()) {
      toolkit.architectures = architecturesOf(toolkit.ptxas);
      return toolkit;
    }
    lines.push_back("  " + root +
                    (fs::exists(root) ? " lacks " + llvm::join(missing, ", ") : " does not exist"));
  }
  absence = llvm::join(lines, "\n");
  return std::nullopt;
}

std::string versionOf(const CudaToolkit &toolkit) {
  const std::string text =
      llvm::expectedToOptional(outputOf({toolkit.ptxas, "--version"})).value_or("");
  const llvm::StringRef version = llvm::StringRef(text).split("release ").second.split(',').first;
  return version.empty() ? "of unknown version" : version.str();
}

std::vector<std::string> localGpuArchitectures() {
  // Loading the CUDA driver into a process that goes on to fork is not safe.
  const auto program = llvm::sys::findProgramByName("nvidia-smi");
  if (!program)
    return {};
  const std::string text = llvm::expectedToOptional(outputOf({*program, "--query-gpu=compute_cap",
                                                              "--format=csv,noheader"}))
                               .value_or("");
  std::vector<std::string> architectures;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    const auto [major, minor] = line.trim().split('.');
    if (const std::string name = ("sm_" + major + minor).str(); computeCapabilityOf(name))
      architectures.push_back(name);
  }
  return architectures;
}

} // namespace dpcxx
