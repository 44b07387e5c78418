#include "toolchains/targets/spirv/engines.hpp"

#include "support/descriptor.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/steps/llvm_setup.hpp"
#include "toolchains/targets/spirv/grammar.hpp"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

using namespace llvm;

namespace dpcxx::spirv {

/// Each appears in a module only if its code needs it.
static const std::string AllowedExtensions =
    "+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max,+SPV_KHR_shader_clock,"
    "+SPV_KHR_no_integer_wrap_decoration,+SPV_KHR_expect_assume";

/// In a module of several functions, LLVM's back end may look up the type of a format string in the
/// wrong one and then insist on this. No format needs it, and drivers would refuse it.
static const std::string SpuriousExtension = "SPV_EXT_relaxed_printf_string_address_space";

Expected<std::unique_ptr<TargetMachine>> createMachine() {
  LLVMInitializeSPIRVTargetInfo();
  LLVMInitializeSPIRVTarget();
  LLVMInitializeSPIRVTargetMC();
  LLVMInitializeSPIRVAsmPrinter();
  setLlvmOption("spirv-ext", AllowedExtensions + ",+" + SpuriousExtension);
  // `default<O2>` asks for these whatever the tuning says, and legalisation would undo their work.
  for (const char *name : {"vectorize-slp", "vectorize-loops", "interleave-loops"})
    setLlvmOption(name, "false");
  // PoCL and Intel's runtimes take versions up to 1.4.
  const Triple triple("spirv64v1.4-unknown-unknown");
  auto target = findLlvmTarget(triple);
  if (!target)
    return target.takeError();
  // The code generator's own optimisations would undo legalisation.
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, "", "", {}, std::nullopt, std::nullopt, CodeGenOptLevel::None));
}

Expected<std::string> emitWithBackEnd(Module &module, TargetMachine &machine) {
  Expected<std::string> code = emitCode(module, machine, CodeGenFileType::ObjectFile);
  if (!code)
    return code;
  const Words spurious = encode(Op::Extension, wordsOfString(SpuriousExtension));
  if (const size_t at = code->find(bytesOf(spurious)); at != std::string::npos)
    code->erase(at, bytesOf(spurious).size());
  return code;
}

Expected<std::string> runTranslator(StringRef program, ArrayRef<std::string> arguments,
                                    StringRef input) {
  if (program.empty())
    return createStringError(
        "llvm-spirv was not found: run scripts/setup --tests, or put it on the path");
  Descriptor from, to;
  for (Descriptor *file : {&from, &to})
    if (Error error = Descriptor::inMemory().moveInto(*file))
      return error;
  if (Error error = writeFile(from.path(), input))
    return error;
  std::vector<std::string> command = {program.str(), from.path(), "-o", to.path()};
  append_range(command, arguments);
  if (Error error = runProgram(command))
    return error;
  return to.contents();
}

Expected<std::string> emitWithTranslator(Module &module, StringRef program,
                                         ArrayRef<std::string> userArguments) {
  // At version 1.4 the translator leaves constants out of an entry point's interface.
  std::string version = "--spirv-max-version=1.3";
  std::string extensions = "--spirv-ext=" + AllowedExtensions;
  std::vector<std::string> arguments;
  for (const std::string &argument : userArguments) {
    const auto [name, value] = StringRef(argument).ltrim('-').split('=');
    if (name == "spirv-ext")
      extensions += "," + value.str();
    else if (name == "spirv-max-version")
      version = argument;
    else
      arguments.push_back(argument);
  }
  arguments.insert(arguments.begin(), {version, extensions});
  module.setTargetTriple(Triple("spir64-unknown-unknown"));
  return runTranslator(program, arguments, toBitcode(module));
}

} // namespace dpcxx::spirv
