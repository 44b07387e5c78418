#include "toolchains/device/passes/coverage.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Instrumentation/GCOVProfiler.h>
#include <llvm/Transforms/Instrumentation/InstrProfiling.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace dpcxx {

template <typename Pass> static void runPass(Module &module, Pass pass) {
  FunctionAnalysisManager functionAnalyses;
  ModuleAnalysisManager moduleAnalyses;
  PassBuilder builder;
  builder.registerFunctionAnalyses(functionAnalyses);
  builder.registerModuleAnalyses(moduleAnalyses);
  moduleAnalyses.registerPass([&] { return FunctionAnalysisManagerModuleProxy(functionAnalyses); });
  functionAnalyses.registerPass([&] { return ModuleAnalysisManagerFunctionProxy(moduleAnalyses); });
  pass.run(module, moduleAnalyses);
}

/// The host pass writes the files that Clang named.
static Metadata *besideHostFile(Metadata *name, StringRef target, LLVMContext &context) {
  const StringRef path = cast<MDString>(name)->getString(), suffix = sys::path::extension(path);
  return path.empty() ? name
                      : MDString::get(
                            context, (path.drop_back(suffix.size()) + "-" + target + suffix).str());
}

static void addGcovCounters(Module &module, NamedMDNode &files, StringRef target,
                            const GcovSettings &settings) {
  LLVMContext &context = module.getContext();
  GCOVOptions options = GCOVOptions::getDefault();
  for (unsigned i = 0; i < files.getNumOperands(); ++i) {
    const MDNode &unit = *files.getOperand(i);
    options.EmitNotes = cast<MDString>(unit.getOperand(0))->getLength() != 0;
    options.EmitData = cast<MDString>(unit.getOperand(1))->getLength() != 0;
    files.setOperand(i, MDNode::get(context, {besideHostFile(unit.getOperand(0), target, context),
                                              besideHostFile(unit.getOperand(1), target, context),
                                              unit.getOperand(2)}));
  }
  copy(settings.version.take_front(sizeof options.Version), options.Version);
  options.Filter = settings.filterFiles;
  options.Exclude = settings.excludeFiles;
  options.Atomic = true;
  runPass(module, GCOVProfilerPass(options));
  module.eraseNamedMetadata(&files);

  // The device link drops `llvm.global_ctors`.
  if (Function *start = module.getFunction("__llvm_gcov_init")) {
    auto *entry = new GlobalVariable(module, start->getType(), /*isConstant=*/false,
                                     GlobalValue::InternalLinkage, start, "__dpcxx_gcov_start");
    entry->setSection(".init_array");
    entry->setAlignment(module.getDataLayout().getPointerABIAlignment(0));
    appendToUsed(module, entry);
  }
}

static void lowerProfileIntrinsics(Module &module) {
  InstrProfOptions options;
  options.Atomic = true;
  runPass(module, InstrProfilingLoweringPass(options));
  // An inline function may have other branches, and so other counters, on the host.
  for (GlobalVariable &variable : module.globals())
    if (variable.getName().starts_with("__prof") && !variable.isDeclaration()) {
      variable.setLinkage(GlobalValue::InternalLinkage);
      variable.setComdat(nullptr);
    }
}

void addCoverageCounters(Module &module, StringRef target, const GcovSettings &settings) {
  if (NamedMDNode *files = module.getNamedMetadata("llvm.gcov"))
    addGcovCounters(module, *files, target, settings);
  if (module.getFunction("llvm.instrprof.increment"))
    lowerProfileIntrinsics(module);
}

bool hasCoverageCounters(const Module &module) { return module.getNamedGlobal("llvm.used"); }

} // namespace dpcxx
