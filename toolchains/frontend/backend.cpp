// The `backend` step puts a file's device code into its host module, and has Clang finish that.
#include "support/files.hpp"
#include "toolchains/frontend/kernels/host_module.hpp"
#include "toolchains/frontend/session/session.hpp"
#include "wrapper/device_unit.hpp"

#include <clang/CodeGen/CodeGenAction.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>

namespace dpcxx::frontend {

static llvm::Expected<std::unique_ptr<llvm::Module>> readModule(const Step &step,
                                                                llvm::LLVMContext &context) {
  auto bitcode = step.readInput();
  if (!bitcode)
    return bitcode.takeError();
  // The path may name a file in memory, and must not become the module's name.
  return llvm::parseBitcodeFile(llvm::MemoryBufferRef((*bitcode)->getBuffer(), ""), context);
}

static llvm::Error addDeviceCode(const Step &step, llvm::Module &host) {
  std::unique_ptr<llvm::MemoryBuffer> package;
  std::vector<DeviceUnit> units;
  if (step.has("package"))
    if (llvm::Error error = readFile(step.value("package")).moveInto(package))
      return error;
  if (package && package->getBufferSize() != 0)
    if (llvm::Error error = readPackage(package->getBuffer()).moveInto(units))
      return error;
  resolveSymbols(host, units.empty() ? "" : units.front().id);
  if (!units.empty())
    embedPackage(host, package->getBuffer(), units.front().id);
  return llvm::Error::success();
}

static std::unique_ptr<clang::FrontendAction> createAction(llvm::StringRef emit) {
  if (emit == "object")
    return std::make_unique<clang::EmitObjAction>();
  if (emit == "assembly")
    return std::make_unique<clang::EmitAssemblyAction>();
  if (emit == "ir")
    return std::make_unique<clang::EmitLLVMAction>();
  if (emit == "bitcode" || emit == "lto")
    return std::make_unique<clang::EmitBCAction>();
  return nullptr;
}

static llvm::Error emit(Step &step, clang::CompilerInvocation &invocation) {
  std::unique_ptr<clang::FrontendAction> action = createAction(step.value("emit"));
  if (!action)
    return llvm::createStringError("unknown kind of output '" + step.value("emit") + "'");
  auto context = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> host;
  if (llvm::Error error = readModule(step, *context).moveInto(host))
    return error;
  if (llvm::Error error = addDeviceCode(step, *host))
    return error;

  // Clang leaves this name unmapped, and objects for link-time optimisation hold it.
  llvm::SmallString<128> name(host->getSourceFileName());
  invocation.getLangOpts().remapPathPrefix(name);
  host->setSourceFileName(name);

  // Only as an input file does a module get all that Clang does: remarks, records, LTO summaries.
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(*host, stream);
  llvm::BuryPointer(std::move(host));
  llvm::BuryPointer(std::move(context));
  invocation.getFrontendOpts().Inputs = {clang::FrontendInputFile(
      llvm::MemoryBufferRef(bitcode, name), clang::InputKind(clang::Language::LLVM_IR))};
  invocation.getFrontendOpts().OutputFile = step.value("output");
  invocation.getCodeGenOpts().LinkBitcodeFiles.clear();

  Session session(invocation);
  session.run(*action);
  session.reportTo(step);
  llvm::BuryPointer(std::move(action));
  return llvm::Error::success();
}

static llvm::Error backend(Step &step) {
  const std::shared_ptr<clang::CompilerInvocation> invocation =
      parseArguments(step, step.trailing());
  if (!invocation)
    return llvm::Error::success();
  return withLlvm(step, *invocation, [&] { return emit(step, *invocation); });
}

static llvm::Error printModule(Step &step) {
  llvm::LLVMContext context;
  auto module = readModule(step, context);
  if (!module)
    return module.takeError();
  std::string text;
  llvm::raw_string_ostream stream(text);
  (*module)->print(stream, nullptr);
  return step.write("output", text);
}

static const StepRegistration backendStep("backend", backend),
    printModuleStep("print-module", printModule);

} // namespace dpcxx::frontend
