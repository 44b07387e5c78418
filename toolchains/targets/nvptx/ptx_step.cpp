#include "toolchains/targets/nvptx/ptx_step.hpp"

#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/steps/module_files.hpp"
#include "toolchains/targets/nvptx/architecture.hpp"
#include "toolchains/targets/nvptx/machine.hpp"
#include "toolchains/targets/nvptx/passes/closure_copies.hpp"
#include "toolchains/targets/nvptx/passes/common_case.hpp"
#include "toolchains/targets/nvptx/passes/entry_points.hpp"
#include "toolchains/targets/nvptx/passes/libraries.hpp"
#include "toolchains/targets/nvptx/passes/narrow_arithmetic.hpp"
#include "toolchains/targets/nvptx/passes/rewrites.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>

namespace dpcxx::nvptx {

/// Unless `.file` gives a time and a size, ptxas reads them from the disk and puts them into the
/// debug information, so that two checkouts would give different programs. It also ends a name at
/// an escaped quote.
static std::string withMendedFileDirectives(llvm::StringRef ptx) {
  std::string text;
  for (const llvm::StringRef line : llvm::split(ptx.rtrim('\n'), '\n')) {
    if (!line.starts_with("\t.file\t") || !line.ends_with("\"")) {
      text.append(line).append("\n");
      continue;
    }
    bool isEscaped = false;
    for (const char character : line) {
      text += isEscaped && character == '"' ? "042" : std::string(1, character);
      isEscaped = !isEscaped && character == '\\';
    }
    text += ", 1, 1\n";
  }
  return text;
}

namespace {

Settings settingsOf(const PtxStep<Path> &options) {
  const step::Relaxations &relaxations = options.generation.relaxations;
  return {.architecture = options.architecture,
          .capability = computeCapabilityOf(options.architecture).value_or(0),
          .fastMath = relaxations.fastMath,
          .approximateDivide = relaxations.approximateDivide,
          .approximateSqrt = relaxations.approximateSqrt};
}

void retargetFunctions(llvm::Module &module, const Settings &settings) {
  for (llvm::Function &function : module) {
    if (function.isIntrinsic())
      continue;
    // Functions that differ in these would not be inlined into each other.
    for (const char *attribute : {"target-cpu", "target-features", "tune-cpu", "no-builtins"})
      function.removeFnAttr(attribute);
    if (settings.fastMath)
      function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
  }
}

/// ptxas does not optimise code that has DWARF sections, so optimised code keeps only its lines.
void keepOnlyLineDirectives(llvm::Module &module) {
  llvm::NamedMDNode *units = module.getNamedMetadata("llvm.dbg.cu");
  if (!units)
    return;
  llvm::stripNonLineTableDebugInfo(module);
  llvm::DebugInfoFinder found;
  found.processModule(module);
  units->clearOperands();
  llvm::DenseMap<llvm::DICompileUnit *, llvm::DICompileUnit *> replacements;
  for (llvm::DICompileUnit *unit : found.compile_units()) {
    replacements[unit] = llvm::DICompileUnit::getDistinct(
        module.getContext(), unit->getSourceLanguage(), unit->getFile(), unit->getProducer(), true,
        "", 0, "", llvm::DICompileUnit::DebugDirectivesOnly, nullptr, nullptr, nullptr, nullptr,
        nullptr, 0, false, false, llvm::DICompileUnit::DebugNameTableKind::None, false, "", "");
    units->addOperand(replacements[unit]);
  }
  for (llvm::DISubprogram *subprogram : found.subprograms())
    if (llvm::DICompileUnit *unit = replacements.lookup(subprogram->getUnit()))
      subprogram->replaceUnit(unit);
}

/// A call costs a GPU far more than code size does: it forces the closure and private arrays into
/// memory, and hides address spaces.
void inlineWhereFree(llvm::Module &module) {
  for (llvm::Function &function : module)
    if (!function.isDeclaration() && !function.hasKernelCallingConv() &&
        !function.hasFnAttribute(llvm::Attribute::NoInline) &&
        (function.hasOneUse() || function.getName().starts_with("__dpcxx_")))
      function.addFnAttr(llvm::Attribute::AlwaysInline);
}

/// Brings the user's code into its kernels, where the origin of each pointer shows.
llvm::Error flattenKernels(llvm::Module &module, llvm::TargetMachine &machine) {
  inlineWhereFree(module);
  if (llvm::Error error = runPasses(
          module, &machine,
          "always-inline,"
          "cgscc(inline,function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>)),"
          "globaldce,cgscc(function-attrs)"))
    return error;
  for (llvm::Function *kernel : kernelsOf(module)) {
    readClosureInPlace(*kernel);
    specializeForCommonCase(*kernel);
    markArgumentPointersGlobal(*kernel, GlobalAddressSpace);
  }
  return llvm::Error::success();
}

class ImageCompiler {
public:
  ImageCompiler(const PtxStep<Path> &options, llvm::Module &module, llvm::TargetMachine &machine,
                const Settings &settings)
      : options(options), module(module), machine(machine), settings(settings),
        optimize(optimizationLevelOf(module) != llvm::OptimizationLevel::O0),
        relocatable(options.generation.relocatable) {}

  llvm::Expected<std::string> compile() {
    for (const auto stage : {&ImageCompiler::prepareKernels, &ImageCompiler::resolveBuiltins,
                             &ImageCompiler::finishModule})
      if (llvm::Error error = (this->*stage)())
        return error;
    auto ptx = emitCode(module, machine, llvm::CodeGenFileType::AssemblyFile);
    if (!ptx)
      return ptx.takeError();
    return withMendedFileDirectives(*ptx);
  }

private:
  llvm::Error prepareKernels() {
    module.setTargetTriple(machine.getTargetTriple());
    module.setDataLayout(withoutNative64Bits(machine.createDataLayout()));
    if (optimize)
      keepOnlyLineDirectives(module);
    createEntryPoints(module);
    retargetFunctions(module, settings);
    if (llvm::Error error = allocateStaticLocalMemory(module))
      return error;
    return optimize ? flattenKernels(module, machine) : llvm::Error::success();
  }

  llvm::Error resolveBuiltins() {
    if (llvm::Error error =
            linkLibraries(module, options.generation.library, options.libdevice, settings))
      return error;
    retargetFunctions(module, settings);
    if (optimize)
      inlineWhereFree(module);
    if (llvm::Error error = runPasses(module, &machine, "always-inline"))
      return error;
    // A relocatable module keeps its external functions, which no kernel's parameters can serve.
    if (!relocatable)
      if (llvm::Error error = inlineIntoKernels(module, readsGridPart))
        return error;
    for (llvm::Function *kernel : kernelsOf(module))
      resolveLaunchQueries(*kernel);
    return llvm::Error::success();
  }

  llvm::Error finishModule() {
    describeSmallValues(module);
    // Like nvcc, this has one level of optimisation. Knowing address spaces first lets it tell
    // local from global memory.
    if (llvm::Error error = runPasses(
            module, &machine, optimize ? "function(infer-address-spaces),default<O3>" : "globaldce",
            optimize))
      return error;
    module.setDataLayout(machine.createDataLayout());
    unwrapNarrowValues(module);
    widenStructureCopies(module);
    simplifyFormatLengths(module);
    return relocatable ? llvm::Error::success() : checkNothingIsUndefined(module);
  }

  const PtxStep<Path> &options;
  llvm::Module &module;
  llvm::TargetMachine &machine;
  const Settings &settings;
  const bool optimize, relocatable;
};

llvm::Expected<std::string> compileImage(const PtxStep<Path> &options, llvm::Module &module) {
  const Settings settings = settingsOf(options);
  auto machine = createMachine(module, settings);
  if (!machine)
    return machine.takeError();
  applyInlineThreshold(options.generation.relaxations.inlineThreshold);
  return ImageCompiler(options, module, **machine, settings).compile();
}

llvm::Error runPtx(const PtxStep<Path> &options, Step &step) {
  return generateCode(step, options.image, options.generation, options.output,
                      [&](llvm::Module &module) { return compileImage(options, module); });
}

const StepRegistration registration(runPtx);

} // namespace

} // namespace dpcxx::nvptx
