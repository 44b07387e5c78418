// How AMD's GPUs are named and planned.
#include "phases/planning/target.hpp"

#include "phases/steps/command_writer.hpp"
#include "toolchains/targets/amdgpu/backend_step.hpp"
#include "toolchains/targets/amdgpu/driver/rocm.hpp"
#include "toolchains/targets/amdgpu/target_id.hpp"

namespace dpcxx::amdgpu {
namespace {

constexpr FileType CodeObject{"image", ".hsaco", /*isDeviceCode=*/true};
constexpr Phase Lld{"lld"};

constexpr const char *ReportOption = "-v";
constexpr const char *LibraryRemedy =
    "install the package rocm-device-libs (from AMD or conda-forge), and name its prefix with "
    "--rocm-path or ROCM_PATH";

std::string placesSearched(const Facts &facts) {
  return "\n  no ocml.bc and ockl.bc in " + llvm::join(facts.searched, "\n  nor in ");
}

class Amdgpu : public Target {
  using Target::Target;

  std::optional<std::string> matchAlias(llvm::StringRef name) const override {
    if (name.consume_front("amd_gpu_") && TargetId::parse(name))
      return name.str();
    return std::nullopt;
  }

  bool isArchitecture(llvm::StringRef name) const override {
    return name == "native" || TargetId::parse(name);
  }

  void readOption(llvm::StringRef spelling, const Arguments &values,
                  TargetOptions &options) const override {
    if (spelling == "--rocm-path=")
      options.ownAs<RocmPaths>().root = values.front();
    else if (spelling == "--rocm-device-lib-path=")
      options.ownAs<RocmPaths>().libraryFolder = values.front();
    else if (spelling.ends_with("unsafe-fp-atomics"))
      options.code.relaxations.unsafeFloatAtomics = !spelling.starts_with("-mno-");
    else
      options.code.relaxations.readPrecision(spelling);
  }

  llvm::Error addBackendOption(llvm::StringRef word, CodeOptions &code) const override {
    if (word != "-munsafe-fp-atomics")
      return llvm::createStringError("the back end of " + Triple +
                                     " takes only --offload-arch= and -munsafe-fp-atomics, not '" +
                                     word + "'");
    code.relaxations.unsafeFloatAtomics = true;
    return llvm::Error::success();
  }

  Facts toolsFor(const Request &request) const {
    return findTools(request.optionsFor(this).ownAs<RocmPaths>());
  }

  std::any probe(const Request &request) const override {
    Facts facts = toolsFor(request);
    if (llvm::is_contained(request.targets, BoundTarget{this, "native"}))
      facts.localArchitectures = localGpuArchitectures();
    return facts;
  }

  std::vector<std::pair<std::string, std::string>> diagnose(const Request &request) const override {
    const Facts facts = toolsFor(request);
    return {{"ROCm device libraries", facts.libraryFolder.empty()
                                          ? std::string("not found; ") + LibraryRemedy
                                          : facts.libraryFolder},
            {"AMD GPUs", "code for them has been compiled and checked, but never run on a device"}};
  }

  llvm::Expected<Arguments> chooseArchitectures(const std::string &requested, const Arguments &held,
                                                const Installation &installation) const override {
    if (const std::optional<TargetId> id = TargetId::parse(requested))
      return Arguments{id->text()};
    const bool isNative = requested == "native";
    const Arguments &found = isNative ? installation.factsOf<Facts>(this).localArchitectures : held;
    if (found.empty())
      return llvm::createStringError(
          (isNative ? "--offload-arch=native finds no AMD GPU on this machine"
                    : "code for " + Triple.str() + " runs on one processor only") +
          "; name an architecture, such as --offload-arch=gfx90a");
    return found;
  }

  llvm::Error checkTools(const std::string &, const Request &,
                         const Installation &installation) const override {
    const auto &facts = installation.factsOf<Facts>(this);
    if (facts.libraryFolder.empty())
      return llvm::createStringError("cannot find ROCm's device libraries, which the target " +
                                     Triple + " needs; " + LibraryRemedy + placesSearched(facts));
    if (facts.linker.empty())
      return llvm::createStringError("cannot find LLVM's ld.lld, which the target " + Triple +
                                     " needs; install the package lld-22");
    return llvm::Error::success();
  }

  std::string processorOf(const std::string &architecture) const override {
    return llvm::StringRef(architecture).split(':').first.str();
  }

  /// Clang says 128 here and 64 on the host, which would give two layouts to a type that is aligned
  /// to `std::hardware_destructive_interference_size`.
  Arguments deviceMacros(const std::string &) const override {
    return {"-U__GCC_CONSTRUCTIVE_SIZE", "-D__GCC_CONSTRUCTIVE_SIZE=64", "-U__GCC_DESTRUCTIVE_SIZE",
            "-D__GCC_DESTRUCTIVE_SIZE=64"};
  }

  Arguments sharedMacros(const std::string &architecture) const override {
    if (!TargetId::parse(architecture))
      return {};
    return {"-D__SYCL_TARGET_AMD_GPU_" + llvm::StringRef(processorOf(architecture)).upper() +
            "__=1"};
  }

  Arguments tripleMacros() const override { return {"-D__AMDGCN__=1", "-D__AMDGPU__=1"}; }

  AnyFile planUnlinkedCode(const CodeSite &site, File<type::Ir> module) const override {
    return generate(site, module, site.plan.file<type::Assembly>(site.name));
  }

  /// HIP loads a code object whole, and a part needs nothing of the others.
  step::Parts partsOf(const CodeSite &) const override {
    return {.size = 16000, .areImages = true};
  }

  PlannedImages planImages(const CodeSite &site, File<type::Ir> images) const override {
    const AnyFile objects = generate(site, images, site.plan.list<type::Object>(site.name));
    const auto code = site.plan.list<CodeObject>(site.name);
    // Parts link side by side, and each is too small to gain from threads.
    site.plan.add(site.owner, Lld,
                  Command::program(site.installation.factsOf<Facts>(this).linker)
                      .addEach({"-shared", "--no-undefined", "--threads=1"})
                      .write("--output=", code)
                      .read("", objects));
    return {code, ""};
  }

  AnyFile generate(const CodeSite &site, File<type::Ir> ir, AnyFile output) const {
    const std::string &folder = site.installation.factsOf<Facts>(this).libraryFolder;
    site.plan.add(site.owner, phase::Backend,
                  commandOf(BackendStep<File>{
                      .image = ir,
                      .generation = site.generation,
                      .architecture = site.architecture,
                      .ocml = {folder + "/ocml.bc"},
                      .ockl = {folder + "/ockl.bc"},
                      .reportsResources = llvm::is_contained(site.code.backend, ReportOption),
                      .output = output}));
    return output;
  }

  Arguments resourceReportOptions() const override { return {ReportOption}; }

  bool isResourceReport(llvm::StringRef output) const override {
    return output.starts_with(ResourceReport);
  }

  std::optional<KernelResources> resourcesIn(llvm::StringRef report,
                                             const std::string &symbol) const override {
    llvm::StringRef numbers = report.split("\n" + symbol + " ").second;
    KernelResources used;
    for (unsigned *field : {&used.registers, &used.sharedBytes, &used.stackBytes,
                            &used.spillStoreBytes, &used.spillLoadBytes})
      if (numbers = numbers.ltrim(' '); numbers.consumeInteger(10, *field))
        return std::nullopt;
    return used;
  }
};

} // namespace

const Target &target() {
  static const Amdgpu instance(
      {.name = "amdgcn",
       .triple = Triple,
       .aliasPattern = "amd_gpu_gfxNNN",
       .architectureHint = "AMD's like gfx90a or gfx90a:xnack+, from gfx900 on"});
  return instance;
}

} // namespace dpcxx::amdgpu
