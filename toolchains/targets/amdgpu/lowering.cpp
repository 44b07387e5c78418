#include "toolchains/targets/amdgpu/lowering.hpp"

#include "toolchains/device/gpu/entry_points.hpp"
#include "toolchains/device/gpu/inlining.hpp"
#include "toolchains/device/gpu/libraries.hpp"
#include "toolchains/device/gpu/local_memory.hpp"
#include "toolchains/device/gpu/sub_group_width.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/device/passes/pass_list.hpp"
#include "toolchains/steps/llvm_setup.hpp"
#include "toolchains/targets/amdgpu/passes/attributes.hpp"
#include "toolchains/targets/amdgpu/passes/entry_points.hpp"
#include "toolchains/targets/amdgpu/passes/libraries.hpp"
#include "toolchains/targets/amdgpu/passes/traps.hpp"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

namespace dpcxx::amdgpu {

static llvm::Error allocateLocalMemory(llvm::Module &module) {
  // LLVM refuses more than the processor has, even in a kernel that is meant for another device.
  constexpr uint64_t MaxStaticBytes = 64 << 10;
  return gpu::allocateLocalMemory(module, MaxStaticBytes, [](llvm::IRBuilderBase &builder) {
    return callLibrary(builder, "__dpcxx_amdgpu_dynamic_local_size", builder.getInt32Ty(), {});
  });
}

static void addBuiltins(PassList &passes, const LoweringOptions &options, bool optimize) {
  passes
      .add("amdgpu-link-libraries",
           [options](llvm::Module &module) { return linkLibraries(module, options); })
      .add("amdgpu-retarget-libraries", [options](llvm::Module &module) {
        retargetFunctions(module, options.generation.relaxations);
      });
  if (optimize)
    passes.add("amdgpu-mark-builtins-inline", gpu::inlineWhereFree);
  passes.addPipeline("amdgpu-inline-builtins", "always-inline")
      .add("amdgpu-sub-group-width", [size = options.target.wavefrontSize()](llvm::Module &module) {
        return gpu::resolveSubGroupWidth(module, size);
      });
  // No kernel's parameters can serve the external functions of a relocatable module.
  if (!options.generation.relocatable)
    passes.add("amdgpu-inline-launch-queries",
               [](llvm::Module &module) { return inlineIntoKernels(module, gpu::readsGridPart); });
  passes.addForKernels("amdgpu-launch-queries", gpu::resolveGridQueries);
}

static PassList lowering(const LoweringOptions &options, llvm::TargetMachine &machine,
                         bool optimize) {
  const step::Relaxations &relaxations = options.generation.relaxations;
  PassList passes(&machine);
  passes
      .add("amdgpu-retarget",
           [&](llvm::Module &module) {
             module.setModuleFlag(llvm::Module::Error, "amdhsa_code_object_version",
                                  CodeObjectVersion);
             retargetFunctions(module, relaxations);
             relaxPrecision(module, relaxations);
           })
      // LLVM infers nothing about the parameters of a function that another could replace.
      .addForKernels(
          "amdgpu-exact-kernels",
          [](llvm::Function &kernel) { kernel.setLinkage(llvm::Function::ExternalLinkage); })
      .add("amdgpu-local-memory", allocateLocalMemory);
  if (optimize)
    passes.add("amdgpu-mark-inline", gpu::inlineWhereFree)
        .addPipeline("amdgpu-flatten", gpu::Flattening);
  passes.add("amdgpu-entry-points", createEntryPoints);
  if (optimize)
    passes.addForKernels("amdgpu-global-pointers", [](llvm::Function &kernel) {
      markArgumentPointersGlobal(kernel, gpu::GlobalAddressSpace);
    });
  addBuiltins(passes, options, optimize);
  if (relaxations.unsafeFloatAtomics)
    passes.add("amdgpu-unsafe-atomics", allowUnsafeFloatAtomics);
  // Unless the attributor rules a hidden argument out, HIP sets it up for each launch: a heap, a
  // queue, and host calls, which need PCIe atomics.
  passes.addPipeline("amdgpu-optimize",
                     optimize ? "function(infer-address-spaces),default<O3>"
                              : "globaldce,amdgpu-attributor",
                     optimize);
  passes.add("amdgpu-pad-traps", padTraps);
  if (!options.generation.relocatable)
    passes.add("amdgpu-check-undefined",
               [](llvm::Module &module) { return gpu::checkNothingIsUndefined(module, "AMD"); });
  return passes;
}

static llvm::Expected<std::unique_ptr<llvm::TargetMachine>> createMachine(const TargetId &id,
                                                                          bool optimize) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMInitializeAMDGPUAsmParser();
  const llvm::Triple triple(Triple);
  auto target = findLlvmTarget(triple);
  if (!target)
    return target.takeError();
  std::string features = "+wavefrontsize" + std::to_string(id.wavefrontSize());
  for (const auto &[name, mode] : id.features)
    features += std::string(",") + mode + name;
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, id.processor, features, llvm::TargetOptions(), llvm::Reloc::PIC_, std::nullopt,
      optimize ? llvm::CodeGenOptLevel::Aggressive : llvm::CodeGenOptLevel::None));
}

llvm::Expected<std::string> compile(llvm::Module &module, const LoweringOptions &options) {
  // Like hipcc, it has one level of optimisation.
  const bool optimize = optimizationLevelOf(module) != llvm::OptimizationLevel::O0;
  auto machine = createMachine(options.target, optimize);
  if (!machine)
    return machine.takeError();
  applyInlineThreshold(options.generation.relaxations.inlineThreshold);
  if (llvm::Error error = lowering(options, **machine, optimize).run(module))
    return error;
  return emitCode(module, **machine,
                  options.generation.relocatable ? llvm::CodeGenFileType::AssemblyFile
                                                 : llvm::CodeGenFileType::ObjectFile);
}

} // namespace dpcxx::amdgpu
