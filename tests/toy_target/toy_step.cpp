#include "toy_step.hpp"

#include "toolchains/device/passes/pass_list.hpp"
#include "toolchains/steps/module_files.hpp"

namespace dpcxx::toy {

static llvm::Expected<std::string> list(llvm::Module &module, const std::string &architecture) {
  PassList lowering(nullptr);
  lowering.addPipeline("toy-inline", "cgscc(inline),globaldce");
  lowering.addForKernels("toy-rename", [&](llvm::Function &kernel) {
    kernel.setName(architecture + "_" + kernel.getName());
  });
  if (llvm::Error error = lowering.run(module))
    return error;
  std::string text;
  for (const llvm::Function &function : module)
    text += function.getName().str() + "\n";
  return text;
}

static llvm::Error run(const ToyStep<Path> &options, Step &step) {
  return generateCode(step, options.image, options.generation, options.output,
                      [&](llvm::Module &module) { return list(module, options.architecture); });
}

static const StepRegistration registration(run);

} // namespace dpcxx::toy
