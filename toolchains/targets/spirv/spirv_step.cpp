#include "toolchains/targets/spirv/spirv_step.hpp"

#include "support/files.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/steps/module_files.hpp"
#include "toolchains/targets/spirv/engines.hpp"
#include "toolchains/targets/spirv/passes/entry_points.hpp"
#include "toolchains/targets/spirv/passes/instructions.hpp"
#include "toolchains/targets/spirv/passes/legalize.hpp"
#include "toolchains/targets/spirv/passes/loop_guards.hpp"
#include "toolchains/targets/spirv/passes/printf.hpp"
#include "toolchains/targets/spirv/passes/small_ids.hpp"
#include "toolchains/targets/spirv/passes/traps.hpp"
#include "toolchains/targets/spirv/translator.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace dpcxx::spirv {
namespace {

/// What -O0 gets. It brings constants to the built-ins, and spares the engine and the driver
/// thousands of tiny functions, which no debugger could step through anyway.
constexpr StringRef CleanUp =
    "cgscc(inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)),globaldce";

constexpr uint64_t WorkGroupSizeBound = 1 << 16;

class Compilation {
public:
  Compilation(const SpirVStep<Path> &options, Module &module, TargetMachine &machine)
      : options(options), module(module), machine(machine), level(optimizationLevelOf(module)) {}

  Expected<std::string> run() {
    using Stage = Error (Compilation::*)();
    static constexpr Stage Image[] = {&Compilation::adopt,
                                      &Compilation::lowerBuiltins,
                                      &Compilation::optimize,
                                      &Compilation::inferAddressSpaces,
                                      &Compilation::avoidDriverFaults,
                                      &Compilation::checkSymbols,
                                      &Compilation::makeLegal};
    static constexpr Stage Relocatable[] = {&Compilation::adopt, &Compilation::keepLinkable,
                                            &Compilation::makeLegal};
    for (const Stage stage :
         options.generation.relocatable ? ArrayRef(Relocatable) : ArrayRef(Image))
      if (Error error = (this->*stage)())
        return error;
    if (options.engine == Engine::Translator)
      return emitWithTranslator(module, options.translator, options.translatorArguments);
    return emitWithBackEnd(module, machine);
  }

private:
  Error adopt() {
    module.setTargetTriple(machine.getTargetTriple());
    module.setDataLayout(machine.createDataLayout());
    // Neither engine can write LLVM 22's debug information in a form that drivers take.
    StripDebugInfo(module);
    removeFromUsedLists(module, [](llvm::Constant *) { return true; });
    for (GlobalAlias &alias : make_early_inc_range(module.aliases())) {
      alias.replaceAllUsesWith(alias.getAliasee());
      alias.eraseFromParent();
    }
    for (Function &function : module) {
      const bool isUnoptimized = function.hasOptNone() ||
                                 function.getFnAttributeAsParsedInteger("dpcxx-opt-level", 1) == 0;
      if (isUnoptimized && !function.getName().starts_with("__itt_")) {
        function.removeFnAttr(Attribute::OptimizeNone);
        function.removeFnAttr(Attribute::NoInline);
      }
    }
    applyInlineThreshold(options.generation.relaxations.inlineThreshold);
    return Error::success();
  }

  Error keepLinkable() {
    prepareRelocatable(module);
    if (Error error = runPasses(module, &machine, CleanUp))
      return error;
    return lowerPrintf(module);
  }

  /// The library's `assert` prints, and so does the function that prints a variable string.
  Error linkAndLowerPrintf() {
    do {
      if (Error error = linkLibrary(module, options.generation.library))
        return error;
      if (callsTo(module, "printf").empty())
        break;
      if (Error error = inlineIntoKernels(
              module, [](const Function &function) { return function.getName() == "printf"; }))
        return error;
      if (Error error = runPasses(module, &machine, CleanUp))
        return error;
      if (Error error = lowerPrintf(module))
        return error;
    } while (true);
    return Error::success();
  }

  Error lowerBuiltins() {
    if (Error error = buildEntryPoints(module))
      return error;
    if (Error error = linkAndLowerPrintf())
      return error;
    for (Function &function : module) {
      if (function.getName().starts_with("__dpcxx_") && !function.isDeclaration() &&
          !function.hasKernelCallingConv())
        function.addFnAttr(Attribute::AlwaysInline);
      if (!instructionName(function).empty() && function.doesNotAccessMemory())
        function.addFnAttr(Attribute::Speculatable);
      // Without this, `int` indices become shifts that hide their stride from a driver's
      // vectoriser.
      if (is_contained({"BuiltInLocalInvocationId", "BuiltInWorkgroupSize"},
                       instructionName(function)))
        function.addRangeRetAttr(ConstantRange(APInt(64, 0), APInt(64, WorkGroupSizeBound)));
    }
    return lowerKernelBuiltins(module);
  }

  Error optimize() {
    if (level == OptimizationLevel::O0)
      return runPasses(module, &machine, ("always-inline," + CleanUp).str());
    return runPasses(module, &machine, "default<O" + std::to_string(level.getSpeedupLevel()) + ">");
  }

  Error inferAddressSpaces() {
    if (Error error = lowerTraps(module))
      return error;
    for (Function *kernel : kernelsOf(module))
      markArgumentPointersGlobal(*kernel, Global);
    lowerAddressSpaceQueries(module);
    return runPasses(module, &machine, "function(infer-address-spaces,dce),globaldce");
  }

  Error avoidDriverFaults() {
    guardLoops(module);
    return Error::success();
  }

  Error checkSymbols() {
    for (const GlobalObject &object : module.global_objects()) {
      const auto *function = dyn_cast<Function>(&object);
      if (object.isDeclaration() &&
          !(function && (function->isIntrinsic() || !instructionName(*function).empty())))
        return createStringError("device code uses '" + demangle(object.getName()) +
                                 "', which spir64 does not have");
    }
    return Error::success();
  }

  Error makeLegal() {
    if (Error error = legalize(module, options.generation.relaxations.fastMath))
      return error;
    if (!options.generation.relocatable)
      for (Function *kernel : kernelsOf(module))
        declareSmallIds(*kernel);
    keepOnlyExpressible(module, options.generation.relaxations.fastMath);
    std::string problem;
    if (raw_string_ostream stream(problem); verifyModule(module, &stream))
      return createStringError("internal error: the IR for SPIR-V is broken: " + problem);
    return options.legalIr ? writeFile(*options.legalIr, formatv("{0}", module).str())
                           : Error::success();
  }

  const SpirVStep<Path> &options;
  Module &module;
  TargetMachine &machine;
  OptimizationLevel level;
};

Error runSpirVStep(const SpirVStep<Path> &options, Step &step) {
  Expected<std::unique_ptr<TargetMachine>> machine = createMachine();
  if (!machine)
    return machine.takeError();
  return generateCode(step, options.image, options.generation, options.output, [&](Module &module) {
    return Compilation(options, module, **machine).run();
  });
}

const StepRegistration registration(runSpirVStep);

} // namespace
} // namespace dpcxx::spirv
