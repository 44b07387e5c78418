// The `backend` step puts a file's device code into its host module, and has Clang finish that.
#include "phases/steps/source_steps.hpp"
#include "support/files.hpp"
#include "toolchains/frontend/kernels/host_module.hpp"
#include "toolchains/frontend/session/session.hpp"
#include "wrapper/device_unit.hpp"

#include <clang/CodeGen/CodeGenAction.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>

namespace dpcxx::frontend {

static llvm::Expected<std::unique_ptr<llvm::Module>> readModule(llvm::StringRef path,
                                                                llvm::LLVMContext &context) {
  auto bitcode = readFile(path);
  if (!bitcode)
    return bitcode.takeError();
  // The path may name a file in memory, and must not become the module's name.
  return llvm::parseBitcodeFile(llvm::MemoryBufferRef((*bitcode)->getBuffer(), ""), context);
}

using Options = step::HostBackend<Path>;

static llvm::Error addDeviceCode(const Options &options, llvm::Module &host) {
  std::unique_ptr<llvm::MemoryBuffer> package;
  std::vector<DeviceUnit> units;
  if (options.package)
    if (llvm::Error error = readFile(*options.package).moveInto(package))
      return error;
  if (package && package->getBufferSize() != 0)
    if (llvm::Error error = readPackage(package->getBuffer()).moveInto(units))
      return error;
  resolveSymbols(host, units.empty() ? "" : units.front().id);
  if (!units.empty())
    embedPackage(host, package->getBuffer(), units.front().id);
  return llvm::Error::success();
}

static std::unique_ptr<clang::FrontendAction> createAction(step::HostOutput emit) {
  switch (emit) {
  case step::HostOutput::Object:
    return std::make_unique<clang::EmitObjAction>();
  case step::HostOutput::Assembly:
    return std::make_unique<clang::EmitAssemblyAction>();
  case step::HostOutput::Ir:
    return std::make_unique<clang::EmitLLVMAction>();
  case step::HostOutput::Bitcode:
    break;
  }
  return std::make_unique<clang::EmitBCAction>();
}

static llvm::Error emit(const Options &options, Step &step, clang::CompilerInvocation &invocation) {
  std::unique_ptr<clang::FrontendAction> action = createAction(options.emit);
  auto context = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> host;
  if (llvm::Error error = readModule(options.module, *context).moveInto(host))
    return error;
  if (llvm::Error error = addDeviceCode(options, *host))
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
  invocation.getFrontendOpts().OutputFile = options.output;
  invocation.getCodeGenOpts().LinkBitcodeFiles.clear();

  Session session(invocation);
  session.run(*action);
  session.reportTo(step);
  llvm::BuryPointer(std::move(action));
  return llvm::Error::success();
}

static llvm::Error backend(const Options &options, Step &step) {
  const std::shared_ptr<clang::CompilerInvocation> invocation =
      parseArguments(step, options.clangArguments);
  if (!invocation)
    return llvm::Error::success();
  return withLlvm(step, *invocation, [&] { return emit(options, step, *invocation); });
}

static llvm::Error printModule(const step::PrintModule<Path> &options, Step &) {
  llvm::LLVMContext context;
  auto module = readModule(options.module, context);
  if (!module)
    return module.takeError();
  std::string text;
  llvm::raw_string_ostream stream(text);
  (*module)->print(stream, nullptr);
  return writeFile(options.text, text);
}

static const StepRegistration backendStep(backend), printModuleStep(printModule);

} // namespace dpcxx::frontend
