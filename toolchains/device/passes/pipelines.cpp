// The part of image_tools.hpp that runs LLVM's pass managers.
#include "toolchains/device/passes/image_tools.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TimeProfiler.h>

namespace dpcxx {

/// The optimiser must not invent calls to a C library that the device lacks.
static llvm::TargetLibraryInfoImpl libraryInfoFor(const llvm::Module &module) {
  llvm::TargetLibraryInfoImpl info(module.getTargetTriple());
  if (module.getTargetTriple().isSPIROrSPIRV())
    info.disableAllFunctions();
  return info;
}

static void tracePasses(llvm::PassInstrumentationCallbacks &callbacks) {
  callbacks.registerBeforeNonSkippedPassCallback(
      [](llvm::StringRef pass, const llvm::Any &) { llvm::timeTraceProfilerBegin(pass, ""); });
  const auto end = [](const auto &...) { llvm::timeTraceProfilerEnd(); };
  callbacks.registerAfterPassCallback(end);
  callbacks.registerAfterPassInvalidatedCallback(end);
}

llvm::Error applyInlineThreshold(const Step &step) {
  constexpr llvm::StringLiteral Name = "inline-threshold";
  if (!step.has(Name))
    return llvm::Error::success();
  int threshold = 0;
  llvm::cl::Option *option = llvm::cl::getRegisteredOptions().lookup(Name);
  if (!llvm::to_integer(step.value(Name), threshold) || !option ||
      option->addOccurrence(0, Name, step.value(Name)))
    return llvm::createStringError(llvm::Twine("invalid inline threshold '") + step.value(Name) +
                                   "'");
  return llvm::Error::success();
}

llvm::Error runPasses(llvm::Module &module, llvm::TargetMachine *machine, llvm::StringRef pipeline,
                      bool vectorize) {
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = tuning.SLPVectorization = tuning.LoopInterleaving = vectorize;
  llvm::PassInstrumentationCallbacks callbacks;
  if (llvm::timeTraceProfilerEnabled())
    tracePasses(callbacks);
  llvm::PassBuilder builder(machine, tuning, std::nullopt, &callbacks);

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

  llvm::ModulePassManager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, pipeline))
    return error;
  passes.run(module, moduleAnalyses);
  return llvm::Error::success();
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
