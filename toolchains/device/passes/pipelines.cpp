// The part of image_tools.hpp that runs LLVM's pass managers.
#include "toolchains/device/passes/image_tools.hpp"

#include "toolchains/device/device_abi.hpp"
#include "toolchains/device/passes/function_passes.hpp"
#include "toolchains/device/passes/pass_observers.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>

namespace dpcxx {

/// The optimiser must not invent calls to a C library that the device lacks.
static llvm::TargetLibraryInfoImpl libraryInfoFor(const llvm::Module &module) {
  llvm::TargetLibraryInfoImpl info(module.getTargetTriple());
  if (!DeviceAbi::of(module).hasKnownLibrary())
    info.disableAllFunctions();
  return info;
}

void applyInlineThreshold(std::optional<unsigned> threshold) {
  constexpr llvm::StringLiteral Name = "inline-threshold";
  if (threshold)
    llvm::cl::getRegisteredOptions().lookup(Name)->addOccurrence(
        0, Name, std::to_string(std::min<unsigned>(*threshold, INT_MAX)));
}

/// Runs a module's pipeline, or a function's on each of `functions` if there are any.
static llvm::Error runPipeline(llvm::Module &module, llvm::ArrayRef<llvm::Function *> functions,
                               llvm::TargetMachine *machine, llvm::StringRef pipeline,
                               bool vectorize) {
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.SLPVectorization = tuning.LoopInterleaving = vectorize;
  PassObservers observers;
  llvm::PassBuilder builder(machine, tuning, std::nullopt, &observers.callbacks);

  llvm::LoopAnalysisManager loopAnalyses;
  llvm::FunctionAnalysisManager functionAnalyses;
  llvm::CGSCCAnalysisManager callGraphAnalyses;
  llvm::ModuleAnalysisManager moduleAnalyses;
  functionAnalyses.registerPass(
      [&] { return llvm::TargetLibraryAnalysis(libraryInfoFor(module)); });
  builder.registerModuleAnalyses(moduleAnalyses);
  builder.registerCGSCCAnalyses(callGraphAnalyses);
  builder.registerFunctionAnalyses(functionAnalyses);
  builder.registerLoopAnalyses(loopAnalyses);
  builder.crossRegisterProxies(loopAnalyses, functionAnalyses, callGraphAnalyses, moduleAnalyses);

  if (!functions.empty()) {
    llvm::FunctionPassManager passes;
    if (llvm::Error error = builder.parsePassPipeline(passes, pipeline))
      return error;
    for (llvm::Function *function : functions) {
      passes.run(*function, functionAnalyses);
      functionAnalyses.clear();
    }
    return llvm::Error::success();
  }
  llvm::ModulePassManager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, pipeline))
    return error;
  passes.run(module, moduleAnalyses);
  return llvm::Error::success();
}

llvm::Error runPasses(llvm::Module &module, llvm::TargetMachine *machine, llvm::StringRef pipeline,
                      bool vectorize) {
  return runPipeline(module, {}, machine, pipeline, vectorize);
}

llvm::Error runFunctionPasses(llvm::ArrayRef<llvm::Function *> functions,
                              llvm::TargetMachine *machine, llvm::StringRef pipeline) {
  if (functions.empty())
    return llvm::Error::success();
  return runPipeline(*functions.front()->getParent(), functions, machine, pipeline, false);
}

llvm::Expected<std::string> emitCode(llvm::Module &module, llvm::TargetMachine &machine,
                                     llvm::CodeGenFileType type) {
  llvm::SmallString<0> code;
  {
    llvm::raw_svector_ostream stream(code);
    llvm::legacy::PassManager passes;
    passes.add(new llvm::TargetLibraryInfoWrapperPass(libraryInfoFor(module)));
    if (machine.addPassesToEmitFile(passes, stream, nullptr, type))
      return llvm::createStringError(llvm::Twine("LLVM cannot emit this kind of file for ") +
                                     machine.getTargetTriple().str());
    passes.run(module);
  }
  return std::string(code);
}

} // namespace dpcxx
