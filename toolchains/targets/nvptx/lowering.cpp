#include "toolchains/targets/nvptx/lowering.hpp"

#include "runtime/abi/cuda_kernel.hpp"
#include "toolchains/device/gpu/inlining.hpp"
#include "toolchains/device/gpu/libraries.hpp"
#include "toolchains/device/gpu/local_memory.hpp"
#include "toolchains/device/gpu/sub_group_width.hpp"
#include "toolchains/device/gpu/tangles.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/nvptx/passes/attributes.hpp"
#include "toolchains/targets/nvptx/passes/closure_copies.hpp"
#include "toolchains/targets/nvptx/passes/common_case.hpp"
#include "toolchains/targets/nvptx/passes/constant_offsets.hpp"
#include "toolchains/targets/nvptx/passes/debug_lines.hpp"
#include "toolchains/targets/nvptx/passes/early_start.hpp"
#include "toolchains/targets/nvptx/passes/entry_points.hpp"
#include "toolchains/targets/nvptx/passes/extrema.hpp"
#include "toolchains/targets/nvptx/passes/libraries.hpp"
#include "toolchains/targets/nvptx/passes/matrix_barriers.hpp"
#include "toolchains/targets/nvptx/passes/narrow_arithmetic.hpp"
#include "toolchains/targets/nvptx/passes/print_formats.hpp"
#include "toolchains/targets/nvptx/passes/sign_bits.hpp"
#include "toolchains/targets/nvptx/passes/structure_copies.hpp"
#include "toolchains/targets/nvptx/passes/warp_masks.hpp"
#include "toolchains/targets/nvptx/ptx_text.hpp"

#include <llvm/IR/IntrinsicsNVPTX.h>

namespace dpcxx::nvptx {

constexpr uint32_t MaxStaticSharedBytes = 48 << 10;

static llvm::Error allocateLocalMemory(llvm::Module &module) {
  return gpu::allocateLocalMemory(module, MaxStaticSharedBytes, [](llvm::IRBuilderBase &builder) {
    return builder.CreateIntrinsic(llvm::Intrinsic::nvvm_read_ptx_sreg_dynamic_smem_size, {});
  });
}

/// The built-ins are still calls here.
static void addFlattening(PassList &passes) {
  passes
      .add("nvptx-mark-inline", gpu::inlineWhereFree)
      // The inliner keeps `__restrict` only for a parameter that it sees used directly. Unless
      // `__builtin_expect` is lowered now, an unlikely call is soon made on both paths.
      .addPipeline("nvptx-inline", "function(lower-expect,sroa),always-inline")
      .addPipeline("nvptx-flatten", gpu::Flattening)
      .addForKernels("nvptx-closure-copies", readClosureInPlace)
      .addForKernels("nvptx-common-case", specializeForCommonCase)
      .addForKernels("nvptx-global-pointers", [](llvm::Function &kernel) {
        markArgumentPointersGlobal(kernel, gpu::GlobalAddressSpace);
      });
}

static void addBuiltins(PassList &passes, const LoweringOptions &options, bool optimize) {
  passes.add("nvptx-print-formats", translatePrintFormats)
      .add("nvptx-link-libraries",
           [options](llvm::Module &module) {
             return linkLibraries(module, options.library, options.libdevice, options.settings);
           })
      .add("nvptx-retarget-libraries", [settings = options.settings](llvm::Module &module) {
        retargetFunctions(module, settings);
      });
  if (optimize)
    passes.add("nvptx-mark-builtins-inline", gpu::inlineWhereFree);
  passes.addPipeline("nvptx-inline-builtins", "always-inline");
  passes.add("nvptx-sub-group-width", [](llvm::Module &module) {
    return gpu::resolveSubGroupWidth(module, abi::CudaWarpSize);
  });
  // No kernel's parameters can serve the external functions of a relocatable module.
  if (!options.relocatable)
    passes.add("nvptx-inline-launch-queries",
               [](llvm::Module &module) { return inlineIntoKernels(module, gpu::readsGridPart); });
  passes.addForKernels("nvptx-launch-queries", resolveLaunchQueries);
}

PassList lowering(const LoweringOptions &options, llvm::TargetMachine &machine, bool optimize) {
  PassList passes(&machine);
  passes.add("nvptx-narrow-layout", [&machine](llvm::Module &module) {
    module.setTargetTriple(machine.getTargetTriple());
    module.setDataLayout(withoutNative64Bits(machine.createDataLayout()));
  });
  if (optimize)
    passes.add("nvptx-debug-lines", keepOnlyLineDirectives);
  passes.add("nvptx-entry-points", createEntryPoints)
      .add("nvptx-retarget", [settings = options.settings](
                                 llvm::Module &module) { retargetFunctions(module, settings); })
      .add("nvptx-local-memory", allocateLocalMemory)
      .add("nvptx-tangles", gpu::lowerTangles);
  if (optimize)
    addFlattening(passes);
  addBuiltins(passes, options, optimize);
  passes
      .add("nvptx-small-values", describeSmallValues)
      // Knowing address spaces first lets the optimiser tell local from global memory.
      .addPipeline("nvptx-optimize",
                   optimize ? "function(infer-address-spaces),default<O3>" : "globaldce", optimize)
      .add("nvptx-matrix-barriers", resolveMatrixBarriers)
      .add("nvptx-unwrap-narrow",
           [&machine](llvm::Module &module) {
             module.setDataLayout(machine.createDataLayout());
             unwrapNarrowValues(module);
           })
      .add("nvptx-constant-offsets",
           [](llvm::Module &module) { llvm::for_each(module, exposeConstantOffsets); })
      .addForKernels("nvptx-warp-masks", widenWarpMasks)
      .add("nvptx-extrema", separateExtrema)
      .add("nvptx-structure-copies",
           [](llvm::Module &module) { llvm::for_each(module, widenStructureCopies); })
      .add("nvptx-sign-bits",
           [](llvm::Module &module) { llvm::for_each(module, maskVisibleSignBits); });
  if (options.settings.capability >= 90 && !options.relocatable)
    passes.add("nvptx-early-start", allowEarlyStart);
  if (!options.relocatable)
    passes.add("nvptx-check-undefined", [](llvm::Module &module) {
      return gpu::checkNothingIsUndefined(module, "NVIDIA", {"vprintf", "__assertfail"});
    });
  return passes;
}

llvm::Expected<std::string> compileToPtx(llvm::Module &module, const LoweringOptions &options) {
  auto machine = createMachine(module, options.settings);
  if (!machine)
    return machine.takeError();
  applyInlineThreshold(options.inlineThreshold);
  const bool optimize = optimizationLevelOf(module) != llvm::OptimizationLevel::O0;
  if (llvm::Error error = lowering(options, **machine, optimize).run(module))
    return error;
  auto ptx = emitCode(module, **machine, llvm::CodeGenFileType::AssemblyFile);
  if (!ptx)
    return ptx.takeError();
  return madeReproducible(*ptx);
}

} // namespace dpcxx::nvptx
