#include "driver/main/reports.hpp"

#include "driver/options/option_table.hpp"
#include "driver/probe/clang_driver.hpp"
#include "driver/run/cache.hpp"
#include "phases/process.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/TargetParser/Host.h>

namespace dpcxx {

using llvm::formatv;

std::string helpText() {
  std::string text;
  llvm::raw_string_ostream stream(text);
  options::table().printHelp(
      stream,
      "dpcxx [options] file...\n"
      "       dpcxx inspect FILE [--json] [--extract=DIR]   list a file's images and kernels\n"
      "       dpcxx kernels [--json] [options] SOURCE       list a source's kernels and their "
      "needs\n"
      "       dpcxx compile-commands BUILD [--target=T]     write a database for clangd and "
      "clang-tidy\n"
      "       dpcxx cache [show|clear]                      show or clear the cache\n"
      "       dpcxx --step NAME ...                         run one step, as -### prints it",
      "a SYCL compiler driver. It also takes Clang's options for C++.");
  return text;
}

std::string versionText(const Request &request) {
  std::string absence;
  const std::optional<CudaToolkit> cuda = findCudaToolkit(request.cudaPath, absence);
  // Build tools tell a compiler's family from the words "clang version".
  return formatv("dpcxx {0} (clang version {1})\nLLVM {1}\nCUDA {2}\nTarget: {3}\n", DPCXX_VERSION,
                 LLVM_VERSION_STRING, cuda ? versionOf(*cuda) : "not found",
                 llvm::sys::getDefaultTargetTriple());
}

static std::string presence(const std::string &path, const char *remedy) {
  return llvm::sys::fs::exists(path) ? path : path + " is missing; " + remedy;
}

std::string doctorText(const Request &request, const Prefix &prefix) {
  std::string text = versionText(request);
  const auto line = [&](const char *subject, const std::string &state) {
    text += formatv("  {0,-22} {1}\n", subject, state);
  };
  constexpr const char *Reinstall = "build or install dpcxx again";

  text += "\nInstallation\n";
  line("SYCL headers", presence(prefix.headers(), Reinstall));
  line("runtime", presence(prefix.libraries() + "/libdpcxx-rt.so", Reinstall));
  line("lld",
       presence(llvmProgramFolder() + "/ld.lld", "links are slower without it (Debian: lld-22)"));
  const std::string translator = findSpirvTranslator();
  line("llvm-spirv (optional)",
       !translator.empty()
           ? translator
           : "not in " + toolsFolder() + "/bin or on the PATH; scripts/setup installs it");
  const auto cache = llvm::expectedToOptional(Cache::fromEnvironment());
  line("cache", !cache || cache->reuse == Cache::Reuse::Nothing ? "off"
                : cache->open()
                    ? cache->folder
                    : cache->folder + " is not used: it must be a folder that only you can write");

  text += "\nTargets\n";
  for (const char *target : {"spir64", "native_cpu"})
    line(target, presence(prefix.deviceLibraries() + "/device-" + target + ".bc", Reinstall));
  std::string absence;
  if (const std::optional<CudaToolkit> cuda = findCudaToolkit(request.cudaPath, absence))
    line("nvptx64-nvidia-cuda", cuda->root + ": " + llvm::join(cuda->architectures, " "));
  else
    line("nvptx64-nvidia-cuda",
         "no CUDA toolkit; install one, or name it with --cuda-path or CUDA_PATH\n" + absence);

  llvm::Expected<std::string> devices = outputOf({prefix.driver() + "-ls"});
  return text + "\nDevices\n" + (devices ? *devices : llvm::toString(devices.takeError()) + "\n");
}

llvm::Expected<std::string> runCacheCommand(const Arguments &arguments) {
  llvm::Expected<Cache> cache = Cache::fromEnvironment();
  if (!cache)
    return cache.takeError();
  if (cache->folder.empty())
    return llvm::createStringError("there is no cache folder; set DPCXX_CACHE_DIR");
  if (arguments == Arguments{"clear"})
    cache->clear();
  else if (!arguments.empty() && arguments != Arguments{"show"})
    return llvm::createStringError("usage: dpcxx cache [show|clear]");
  std::string text = formatv("{0} (at most {1} MiB)\n", cache->folder, cache->sizeLimit >> 20);
  for (const Cache::Section &section : cache->sections())
    text += formatv("  {0,-9} {1,6} files {2,9:f1} MiB\n", section.name, section.files,
                    static_cast<double>(section.bytes) / (1 << 20));
  return text;
}

} // namespace dpcxx
