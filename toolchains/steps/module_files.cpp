#include "toolchains/steps/module_files.hpp"

#include "support/files.hpp"
#include "toolchains/steps/llvm_setup.hpp"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

#include <deque>

namespace dpcxx {

static SourceRange placeOf(const llvm::DiagnosticInfoOptimizationBase &info) {
  const llvm::DiagnosticLocation place = info.getLocation();
  if (!place.isValid())
    return {};
  return {place.getRelativePath().str(), place.getLine(), place.getColumn()};
}

static void reportToStep(const llvm::DiagnosticInfo *info, void *receiver) {
  Step &step = *static_cast<Step *>(receiver);
  if (const auto *remark = llvm::dyn_cast<llvm::OptimizationRemarkMissed>(info);
      remark && remark->isEnabled())
    step.report(
        {.severity = Severity::Remark,
         .message = remark->getMsg() + " [-Rpass-missed=" + remark->getPassName().str() + "]",
         .range = placeOf(*remark)});
  if (const auto *failure = llvm::dyn_cast<llvm::DiagnosticInfoOptimizationFailure>(info)) {
    if (!failure->getFunction().hasFnAttribute(NoPassFailedAttribute))
      step.report({.severity = Severity::Warning,
                   .message = failure->getMsg(),
                   .range = placeOf(*failure),
                   .flag = "pass-failed"});
    return;
  }
  if (info->getSeverity() != llvm::DS_Error && info->getSeverity() != llvm::DS_Warning)
    return;
  std::string message;
  llvm::raw_string_ostream stream(message);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  info->print(printer);
  step.report(
      {.severity = info->getSeverity() == llvm::DS_Error ? Severity::Error : Severity::Warning,
       .message = llvm::StringRef(message).rtrim().str()});
}

llvm::LLVMContext &lastingContext() {
  // Leak checkers find them here.
  static auto &contexts = *new std::deque<llvm::LLVMContext>;
  return contexts.emplace_back();
}

void sendDiagnosticsTo(Step &step, llvm::LLVMContext &context) {
  context.setDiagnosticHandlerCallBack(reportToStep, &step);
}

llvm::Expected<std::unique_ptr<llvm::Module>> loadModule(Step &step, llvm::StringRef path,
                                                         llvm::LLVMContext &context) {
  sendDiagnosticsTo(step, context);
  trustBitcode();
  auto buffer = readFile(path);
  if (!buffer)
    return buffer.takeError();
  // The path may name a temporary file, which must not reach an output.
  llvm::SMDiagnostic problem;
  auto module =
      llvm::parseIR(llvm::MemoryBufferRef((*buffer)->getBuffer(), "device"), problem, context);
  if (!module)
    return llvm::createStringError("cannot read the module '" + path +
                                   "': " + problem.getMessage());
  return module;
}

llvm::Error generateCode(Step &step, llvm::StringRef input, const step::CodeGeneration &generation,
                         llvm::StringRef output,
                         llvm::function_ref<llvm::Expected<std::string>(llvm::Module &)> generate) {
  if (llvm::Error error = applyLlvmOptions(generation.llvmOptions))
    return error;
  auto module = loadModule(step, input, lastingContext());
  if (!module)
    return module.takeError();
  llvm::Expected<std::string> code = generate(*module->release());
  return code ? writeFile(output, *code) : code.takeError();
}

} // namespace dpcxx
