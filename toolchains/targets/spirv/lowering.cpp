#include "toolchains/targets/spirv/lowering.hpp"

#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/spirv/passes/address_spaces.hpp"
#include "toolchains/targets/spirv/passes/entry_points.hpp"
#include "toolchains/targets/spirv/passes/expressible.hpp"
#include "toolchains/targets/spirv/passes/instructions.hpp"
#include "toolchains/targets/spirv/passes/legalize.hpp"
#include "toolchains/targets/spirv/passes/preparation.hpp"
#include "toolchains/targets/spirv/passes/printf.hpp"
#include "toolchains/targets/spirv/passes/small_ids.hpp"
#include "toolchains/targets/spirv/passes/traps.hpp"
#include "toolchains/targets/spirv/translator.hpp"

#include <llvm/IR/DebugInfo.h>

using namespace llvm;

namespace dpcxx::spirv {

/// What -O0 gets. It brings constants to the built-ins, and spares the engine and the driver
/// thousands of tiny functions.
static const std::string CleanUp =
    "cgscc(inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)),globaldce";

/// Makes a pass over the module from one over a function, which may return an error.
template <typename Run> static auto eachFunction(Run run) {
  return [run](Module &module) -> Error {
    for (Function &function : module) {
      if (function.isDeclaration())
        continue;
      if constexpr (std::is_void_v<decltype(run(function))>)
        run(function);
      else if (Error error = run(function))
        return error;
    }
    return Error::success();
  };
}

/// Brings each format to its `printf`.
static Error exposeFormats(Module &module, TargetMachine &machine) {
  if (callsTo(module, "printf").empty())
    return Error::success();
  if (Error error = inlineIntoKernels(
          module, [](const Function &function) { return function.getName() == "printf"; }))
    return error;
  return runPasses(module, &machine, CleanUp);
}

static void addImagePasses(PassList &passes, const LoweringOptions &options, TargetMachine &machine,
                           OptimizationLevel level) {
  passes.add("spirv-entry-points", buildEntryPoints);
  // Twice: a variable string is printed by a function of the library, which calls `printf` itself.
  for (int round = 0; round < 2; ++round)
    passes
        .add("spirv-link-library",
             [path = options.library, round](Module &module) {
               return round == 0 || module.getFunction(PrintStringName) ? linkLibrary(module, path)
                                                                        : Error::success();
             })
        .add("spirv-expose-formats",
             [&machine](Module &module) { return exposeFormats(module, machine); })
        .add("spirv-printf", lowerPrintf);
  passes.add("spirv-describe-builtins", describeBuiltins)
      .add("spirv-kernel-builtins", lowerKernelBuiltins)
      .add("spirv-mark-inline", markSoleCallsForInlining)
      .addPipeline("spirv-optimize",
                   "always-inline," +
                       (level == OptimizationLevel::O0
                            ? CleanUp
                            : "default<O" + std::to_string(level.getSpeedupLevel()) + ">"))
      .add("spirv-traps", lowerTraps)
      .addForKernels("spirv-global-pointers",
                     [](Function &kernel) { markArgumentPointersGlobal(kernel, Global); })
      .add("spirv-address-space-queries", lowerAddressSpaceQueries)
      .addPipeline("spirv-infer-address-spaces", "function(infer-address-spaces,dce),globaldce")
      .add("spirv-check-undefined", checkNothingIsUndefined);
}

/// legalize.hpp says why the order is this one.
static void addLegalization(PassList &passes, bool fastMath) {
  passes.add("spirv-signatures", inlineIllegalSignatures)
      .addPipeline("spirv-expand-vector-intrinsics",
                   "always-inline,globaldce,function(lower-constant-intrinsics,"
                   "scalarize-masked-mem-intrin,expand-reductions,simplifycfg)")
      .add("spirv-aggregates", eachFunction(splitAggregates))
      .add("spirv-vectors", eachFunction(splitVectorOperations))
      .addPipeline("spirv-scalarize", "function(scalarizer<load-store;variable-insert-extract>,"
                                      "lower-switch,fix-irreducible,dce)")
      .add("spirv-alignments", alignLargeVariables)
      .add("spirv-globals", flattenGlobals)
      .add("spirv-memory-operations", eachFunction(lowerMemoryOperations))
      .add("spirv-intrinsics", eachFunction([fastMath](Function &function) {
             return lowerIntrinsics(function, fastMath);
           }))
      .add("spirv-sort-blocks", eachFunction(sortBlocks))
      .add("spirv-aggregates", eachFunction(splitAggregates))
      .add("spirv-constants", eachFunction(simplifyConstants))
      .add("spirv-addresses", eachFunction(flattenAddresses))
      .add("spirv-integers", eachFunction(legalizeIntegers))
      // These only remove instructions, but may fold some into constants.
      .addPipeline("spirv-remove-redundant", "function(early-cse,adce),globaldce")
      .add("spirv-sort-blocks", eachFunction(sortBlocks))
      .add("spirv-constants", eachFunction(simplifyConstants))
      .add("spirv-addresses", eachFunction(flattenAddresses))
      .add("spirv-pointer-types", eachFunction(hidePointerTypes))
      .add("spirv-merge-casts", eachFunction(mergeIntegerCasts))
      .add("spirv-atomic-operands", eachFunction(fixAtomicOperands));
}

PassList lowering(const LoweringOptions &options, TargetMachine &machine, OptimizationLevel level) {
  PassList passes(&machine);
  passes.add("spirv-prepare", [&machine](Module &module) { prepareModule(module, machine); });
  if (options.relocatable)
    passes.add("spirv-symbol-table", prepareRelocatable)
        .addPipeline("spirv-clean-up", CleanUp)
        .add("spirv-printf", lowerPrintf);
  else
    addImagePasses(passes, options, machine, level);
  addLegalization(passes, options.fastMath);
  if (!options.relocatable)
    passes.addForKernels("spirv-small-ids", declareSmallIds);
  passes.add("spirv-strip", [options](Module &module) {
    if (options.positions)
      *options.positions = markPositions(module);
    else
      StripDebugInfo(module);
    keepOnlyExpressible(module, options.fastMath);
  });
  return passes;
}

} // namespace dpcxx::spirv
