// The part of image_tools.hpp that runs LLVM's pass managers.
#include "toolchains/device/passes/image_tools.hpp"

#include "toolchains/device/device_abi.hpp"
#include "toolchains/device/passes/function_passes.hpp"
#include "toolchains/device/passes/pass_runner.hpp"
#include "toolchains/steps/llvm_setup.hpp"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/LegacyPassManager.h>

namespace dpcxx {

/// The optimiser must not invent calls to a C library that the device lacks.
static llvm::TargetLibraryInfoImpl libraryInfoFor(const llvm::Module &module) {
  llvm::TargetLibraryInfoImpl info(module.getTargetTriple());
  if (!DeviceAbi::of(module).hasKnownLibrary())
    info.disableAllFunctions();
  return info;
}

void applyInlineThreshold(std::optional<unsigned> threshold) {
  if (threshold)
    setLlvmOption("inline-threshold", std::to_string(std::min<unsigned>(*threshold, INT_MAX)));
}

static llvm::PipelineTuningOptions tuningFor(bool vectorize) {
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.SLPVectorization = tuning.LoopInterleaving = vectorize;
  return tuning;
}

PassRunner::PassRunner(const llvm::Module &module, llvm::TargetMachine *machine, bool vectorize)
    : builder(machine, tuningFor(vectorize), std::nullopt, &observers.callbacks) {
  functionAnalyses.registerPass(
      [&] { return llvm::TargetLibraryAnalysis(libraryInfoFor(module)); });
  builder.registerModuleAnalyses(moduleAnalyses);
  builder.registerCGSCCAnalyses(callGraphAnalyses);
  builder.registerFunctionAnalyses(functionAnalyses);
  builder.registerLoopAnalyses(loopAnalyses);
  builder.crossRegisterProxies(loopAnalyses, functionAnalyses, callGraphAnalyses, moduleAnalyses);
}

llvm::Error runPasses(llvm::Module &module, llvm::TargetMachine *machine, llvm::StringRef pipeline,
                      bool vectorize) {
  PassRunner runner(module, machine, vectorize);
  llvm::ModulePassManager passes;
  if (llvm::Error error = runner.builder.parsePassPipeline(passes, pipeline))
    return error;
  passes.run(module, runner.moduleAnalyses);
  return llvm::Error::success();
}

llvm::Error runFunctionPasses(llvm::ArrayRef<llvm::Function *> functions,
                              llvm::TargetMachine *machine, llvm::StringRef pipeline) {
  if (functions.empty())
    return llvm::Error::success();
  PassRunner runner(*functions.front()->getParent(), machine);
  llvm::FunctionPassManager passes;
  if (llvm::Error error = runner.builder.parsePassPipeline(passes, pipeline))
    return error;
  for (llvm::Function *function : functions)
    runner.run(passes, *function);
  return llvm::Error::success();
}

llvm::Expected<std::string> emitCode(llvm::Module &module, llvm::TargetMachine &machine,
                                     llvm::CodeGenFileType type) {
  return emitCode(module, machine, type, std::make_unique<llvm::legacy::PassManager>());
}

llvm::Expected<std::string> emitCode(llvm::Module &module, llvm::TargetMachine &machine,
                                     llvm::CodeGenFileType type,
                                     std::unique_ptr<llvm::legacy::PassManager> manager) {
  llvm::SmallString<0> code;
  {
    llvm::raw_svector_ostream stream(code);
    // The passes must end before their stream does.
    const std::unique_ptr<llvm::legacy::PassManager> passes = std::move(manager);
    passes->add(new llvm::TargetLibraryInfoWrapperPass(libraryInfoFor(module)));
    if (machine.addPassesToEmitFile(*passes, stream, nullptr, type))
      return llvm::createStringError(llvm::Twine("LLVM cannot emit this kind of file for ") +
                                     machine.getTargetTriple().str());
    passes->run(module);
  }
  return std::string(code);
}

} // namespace dpcxx
