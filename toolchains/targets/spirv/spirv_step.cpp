#include "toolchains/targets/spirv/spirv_step.hpp"

#include "support/files.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/steps/module_files.hpp"
#include "toolchains/targets/spirv/engines.hpp"
#include "toolchains/targets/spirv/lowering.hpp"
#include "toolchains/targets/spirv/passes/instructions.hpp"

#include <llvm/IR/Verifier.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace dpcxx::spirv {

static Expected<std::string> translate(const SpirVStep<Path> &options, Module &module) {
  Expected<std::unique_ptr<TargetMachine>> machine = createMachine();
  if (!machine)
    return machine.takeError();
  const step::CodeGeneration &generation = options.generation;
  applyInlineThreshold(generation.relaxations.inlineThreshold);
  if (options.knownArchitecture != 0 && !generation.relocatable)
    for (CallInst *call : callsTo(module, "__dpcxx_architecture"))
      replace(*call, ConstantInt::get(call->getType(), options.knownArchitecture));
  Positions positions;
  const LoweringOptions settings = {.library = generation.library,
                                    .fastMath = generation.relaxations.fastMath,
                                    .relocatable = generation.relocatable,
                                    .positions = generation.relocatable ? nullptr : &positions};
  if (Error error = lowering(settings, **machine, optimizationLevelOf(module)).run(module))
    return error;
  // An engine would make a broken module from broken IR, without a word.
  std::string problem;
  if (raw_string_ostream stream(problem); verifyModule(module, &stream))
    return createStringError("internal error: the IR for SPIR-V is broken: " + problem);
  if (options.legalIr)
    if (Error error = writeFile(*options.legalIr, formatv("{0}", module).str()))
      return error;
  Expected<std::string> code =
      options.engine == Engine::Translator
          ? emitWithTranslator(module, options.translator, options.translatorArguments)
          : emitWithBackEnd(module, **machine);
  if (!code)
    return code;
  return writeLineTables(std::move(*code), positions);
}

static Error runSpirVStep(const SpirVStep<Path> &options, Step &step) {
  return generateCode(step, options.image, options.generation, options.output,
                      [&](Module &module) { return translate(options, module); });
}

static const StepRegistration registration(runSpirVStep);

} // namespace dpcxx::spirv
