#include "toolchains/targets/spirv/engines.hpp"

#include "support/files.hpp"
#include "support/process.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/targets/spirv/passes/instructions.hpp"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/TargetSelect.h>

#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace dpcxx::spirv {

/// Each appears in a module only if its code needs it.
static const std::string Extensions =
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
  if (cl::Option *option = cl::getRegisteredOptions().lookup("spirv-ext"))
    option->addOccurrence(0, option->ArgStr, Extensions + ",+" + SpuriousExtension);
  // `default<O2>` asks for these whatever the tuning says, and legalisation would undo their work.
  for (const char *name : {"vectorize-slp", "vectorize-loops", "interleave-loops"})
    if (cl::Option *option = cl::getRegisteredOptions().lookup(name))
      option->addOccurrence(0, name, "false");
  // PoCL and Intel's runtimes take versions up to 1.4.
  const Triple triple("spirv64v1.4-unknown-unknown");
  std::string problem;
  const Target *target = TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    return createStringError(problem);
  // The code generator's own optimisations would undo legalisation.
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, "", "", {}, std::nullopt, std::nullopt, CodeGenOptLevel::None));
}

Expected<std::string> emitWithBackEnd(Module &module, TargetMachine &machine) {
  Expected<std::string> code = emitCode(module, machine, CodeGenFileType::ObjectFile);
  if (!code)
    return code;
  constexpr uint32_t OpExtension = 10;
  const uint32_t words = 1 + divideCeil(SpuriousExtension.size() + 1, 4);
  std::string instruction(4, 0);
  support::endian::write32le(instruction.data(), words << 16 | OpExtension);
  if (const size_t at = code->find(instruction + SpuriousExtension); at != std::string::npos)
    code->erase(at, size_t{4} * words);
  return code;
}

static AttributeList keepExpressible(LLVMContext &context, AttributeList attributes) {
  AttributeList kept;
  for (const unsigned index : attributes.indexes())
    for (const Attribute::AttrKind kind : {Attribute::Alignment, Attribute::ByVal,
                                           Attribute::NoInline, Attribute::SExt, Attribute::ZExt})
      if (attributes.hasAttributeAtIndex(index, kind) &&
          (kind != Attribute::Alignment || index != AttributeList::ReturnIndex))
        kept =
            kept.addAttributeAtIndex(context, index, attributes.getAttributeAtIndex(index, kind));
  return kept;
}

static void keepExpressible(Instruction &instruction) {
  instruction.setName("");
  instruction.dropUnknownNonDebugMetadata();
  if (auto *call = dyn_cast<CallInst>(&instruction)) {
    call->setAttributes(keepExpressible(call->getContext(), call->getAttributes())
                            .removeFnAttributes(call->getContext()));
    call->setCallingConv(CallingConv::SPIR_FUNC);
    call->setTailCall(false);
  }
  if (auto *address = dyn_cast<GetElementPtrInst>(&instruction)) {
    address->setNoWrapFlags(address->isInBounds() ? GEPNoWrapFlags::inBounds()
                                                  : GEPNoWrapFlags::none());
  } else if (!isa<BinaryOperator>(instruction) || isa<PossiblyDisjointInst>(instruction)) {
    instruction.dropPoisonGeneratingFlags();
    if (isa<FPMathOperator>(instruction))
      instruction.copyFastMathFlags(FastMathFlags());
  }
}

static void addNamedMetadata(Module &module, StringRef name, ArrayRef<uint32_t> values) {
  SmallVector<Metadata *> operands;
  for (const uint32_t value : values)
    operands.push_back(
        ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(module.getContext()), value)));
  module.getOrInsertNamedMetadata(name)->addOperand(MDNode::get(module.getContext(), operands));
}

void keepOnlyExpressible(Module &module, bool allowContraction) {
  for (NamedMDNode &node : make_early_inc_range(module.named_metadata()))
    node.eraseFromParent();
  constexpr uint32_t OpenClCpp = 4, LanguageVersion = 100000;
  addNamedMetadata(module, "spirv.Source", {OpenClCpp, LanguageVersion});
  if (allowContraction)
    module.getOrInsertNamedMetadata("opencl.enable.FP_CONTRACT");

  for (GlobalObject &object : module.global_objects()) {
    object.setComdat(nullptr);
    object.setSection("");
    object.setVisibility(GlobalValue::DefaultVisibility);
    // Drivers take a function called `min` or `dot` for their own. Profilers look for their stubs.
    if (object.hasLocalLinkage() && object.getAddressSpace() != Local &&
        !object.getName().starts_with("__itt_"))
      object.setName("dpcxx." + object.getName().str());
  }
  module.getComdatSymbolTable().clear();
  for (GlobalVariable &variable : module.globals()) {
    variable.setAttributes({});
    variable.clearMetadata();
  }
  for (Function &function : module) {
    function.setAttributes(keepExpressible(module.getContext(), function.getAttributes()));
    if (!function.hasKernelCallingConv()) {
      function.setCallingConv(CallingConv::SPIR_FUNC);
      function.clearMetadata();
    }
    for (BasicBlock &block : function) {
      block.setName("");
      for (Instruction &instruction : block)
        keepExpressible(instruction);
    }
  }
}

Expected<std::string> runTranslator(StringRef program, ArrayRef<std::string> arguments,
                                    StringRef input) {
  if (program.empty())
    return createStringError(
        "llvm-spirv was not found: run scripts/setup --tests, or put it on the path");
  // Files in memory, which nothing has to clean up.
  const int files[] = {memfd_create("input", 0), memfd_create("output", 0)};
  const scope_exit closeFiles([&] { for_each(files, close); });
  if (is_contained(files, -1))
    return createStringError("cannot make a file for llvm-spirv: " + sys::StrError());
  const auto path = [](int file) { return "/proc/self/fd/" + std::to_string(file); };
  if (Error error = writeFile(path(files[0]), input))
    return error;
  std::vector<std::string> command = {program.str(), path(files[0]), "-o", path(files[1])};
  append_range(command, arguments);
  if (Error error = runProgram(command))
    return error;
  auto output = readFile(path(files[1]));
  if (!output)
    return output.takeError();
  return (*output)->getBuffer().str();
}

Expected<std::string> emitWithTranslator(Module &module, StringRef program,
                                         ArrayRef<std::string> userArguments) {
  // At version 1.4 the translator leaves constants out of an entry point's interface.
  std::string version = "--spirv-max-version=1.3";
  std::string extensions = "--spirv-ext=" + Extensions;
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
