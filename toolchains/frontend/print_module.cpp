// The `print-module` step turns a pass's bitcode into text.
#include "phases/steps/source_steps.hpp"
#include "support/files.hpp"
#include "toolchains/steps/step.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/ScopedPrinter.h>

namespace dpcxx::frontend {

static llvm::Error printModule(const step::PrintModule<Path> &options, Step &) {
  auto bitcode = readFile(options.module);
  if (!bitcode)
    return bitcode.takeError();
  llvm::LLVMContext context;
  // The path may name a file in memory, and must not become the module's name.
  auto module = llvm::parseBitcodeFile({(*bitcode)->getBuffer(), ""}, context);
  if (!module)
    return module.takeError();
  return writeFile(options.text, llvm::to_string(**module));
}

static const StepRegistration registration(printModule);

} // namespace dpcxx::frontend
