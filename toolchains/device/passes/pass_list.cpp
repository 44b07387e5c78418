#include "toolchains/device/passes/pass_list.hpp"

#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/device/passes/pass_observers.hpp"

#include <llvm/IR/Verifier.h>

namespace dpcxx {

PassList &PassList::addPipeline(std::string name, std::string pipeline, bool vectorize) {
  return add(std::move(name),
             [machine = machine, pipeline = std::move(pipeline), vectorize](llvm::Module &module) {
               return runPasses(module, machine, pipeline, vectorize);
             });
}

llvm::Error PassList::forEachKernel(llvm::Module &module,
                                    llvm::function_ref<llvm::Error(llvm::Function &)> run) {
  for (llvm::Function *kernel : kernelsOf(module))
    if (llvm::Error error = run(*kernel))
      return error;
  return llvm::Error::success();
}

static llvm::Error verifyAfter([[maybe_unused]] llvm::StringRef pass,
                               [[maybe_unused]] const llvm::Module &module) {
#ifndef NDEBUG
  std::string problem;
  if (llvm::raw_string_ostream stream(problem); llvm::verifyModule(module, &stream))
    return llvm::createStringError("internal error: the pass '" + pass +
                                   "' broke the IR: " + problem);
#endif
  return llvm::Error::success();
}

llvm::Error PassList::runEach(llvm::ArrayRef<Pass> passes, llvm::Module &module) {
  PassObservers observers;
  const llvm::PassInstrumentation instrumentation(&observers.callbacks);
  for (const Pass &pass : passes) {
    observers.callbacks.addClassToPassName(pass.name(), pass.name());
    instrumentation.runBeforePass(pass, module);
    llvm::Error error = pass.run(module);
    instrumentation.runAfterPass(pass, module, llvm::PreservedAnalyses::none());
    if (error)
      return error;
    if (llvm::Error broken = verifyAfter(pass.name(), module))
      return broken;
  }
  return llvm::Error::success();
}

llvm::Error PassList::run(llvm::Module &module) const { return runEach(passes, module); }

llvm::Error PassList::runOnly(llvm::StringRef name, llvm::Module &module) const {
  const auto found = llvm::find_if(passes, [&](const Pass &pass) { return pass.name() == name; });
  if (found == passes.end())
    return llvm::createStringError("there is no pass '" + name + "'");
  return runEach(*found, module);
}

} // namespace dpcxx
