#include "toolchains/targets/cpu/backend_step.hpp"

#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/steps/module_files.hpp"
#include "toolchains/targets/cpu/code_generator.hpp"
#include "toolchains/targets/cpu/lowering.hpp"
#include "toolchains/targets/cpu/processors.hpp"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace dpcxx::cpu {
namespace {

Expected<std::string> compileImage(const BackendStep<Path> &options, Module &module) {
  auto machine = createMachine(options.processor, module);
  if (!machine)
    return machine.takeError();
  if (Error error = linkLibrary(module, options.generation.library))
    return error;
  const LoweringOptions lowering = {.fastMath = options.generation.relaxations.fastMath,
                                    .relocatable = options.generation.relocatable,
                                    .inlineThreshold =
                                        options.generation.relaxations.inlineThreshold};
  if (Error error = loweringFor(module, **machine, lowering).run(module))
    return error;
  if (options.emit == Output::Ir)
    return formatv("{0}", module).str();
  return runCodeGenerator(module, **machine,
                          options.emit == Output::Object ? CodeGenFileType::ObjectFile
                                                         : CodeGenFileType::AssemblyFile);
}

Error runBackend(const BackendStep<Path> &options, Step &step) {
  return generateCode(step, options.image, options.generation, options.output,
                      [&](Module &module) { return compileImage(options, module); });
}

const StepRegistration registration(runBackend);

} // namespace
} // namespace dpcxx::cpu
