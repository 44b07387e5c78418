// The `backend` step puts a file's device code into its host module, and has Clang finish that.
#include "phases/steps/source_steps.hpp"
#include "support/disk_store.hpp"
#include "support/file_identity.hpp"
#include "support/files.hpp"
#include "support/message.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/frontend/host_code/blank_object.hpp"
#include "toolchains/frontend/host_code/purity.hpp"
#include "toolchains/frontend/kernels/host_module.hpp"
#include "toolchains/frontend/session/session.hpp"
#include "toolchains/steps/llvm_setup.hpp"
#include "wrapper/device_unit.hpp"
#include "wrapper/offload_record.hpp"

#include <clang/Basic/Version.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstrTypes.h>

namespace dpcxx::frontend {

using Options = step::HostBackend<Path>;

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

/// Clang reports a call that survives to a function with the attribute `error` or `warning` only if
/// it has a position, and those of the pass are gone. The start of the input stands in.
static void placeForbiddenCalls(llvm::Module &module) {
  constexpr unsigned FirstPosition = 2;
  llvm::LLVMContext &context = module.getContext();
  for (llvm::Function &function : module)
    if (function.hasFnAttribute("dontcall-error") || function.hasFnAttribute("dontcall-warn"))
      for (llvm::User *user : function.users())
        if (auto *call = llvm::dyn_cast<llvm::CallBase>(user))
          call->setMetadata(
              "srcloc",
              llvm::MDNode::get(context, llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(
                                             llvm::Type::getInt64Ty(context), FirstPosition))));
}

namespace {

class HostBackend {
public:
  HostBackend(const Options &options, Step &step, clang::CompilerInvocation &invocation)
      : options(options), step(step), invocation(invocation) {}

  llvm::Error run() {
    if (llvm::Error error = readInputs())
      return error;
    const SymbolText symbols(table.symbols, unitId);
    // The arguments alone choose the way, so the bytes do not depend on the cache.
    if (const std::optional<Arguments> arguments = pureArguments(options.clangArguments);
        arguments && options.emit == step::HostOutput::Object &&
        canFillBlanks(llvm::Triple(invocation.getTargetOpts().Triple)))
      return emitThroughBlanks(symbols, keyFor(symbols, *arguments));
    return generate([&](llvm::Module &host) {
      resolveSymbols(host, symbols);
      embedPackage(host, package, unitId);
    });
  }

private:
  llvm::Error readInputs() {
    if (llvm::Error error = readFile(options.module).moveInto(bitcode))
      return error;
    if (llvm::Error error = readTable(options.kernelTable, table))
      return error;
    if (!options.package)
      return llvm::Error::success();
    if (llvm::Error error = readFile(*options.package).moveInto(packageFile))
      return error;
    package = packageFile->getBuffer();
    auto records = readRecords(package);
    if (!records)
      return records.takeError();
    unitId = records->empty() ? "" : describeUnit(records->front()).id;
    return llvm::Error::success();
  }

  /// Covers all that `generateWithBlanks` reads. Nothing if there is no cache.
  std::optional<std::string> keyFor(const SymbolText &symbols, const Arguments &arguments) const {
    if (options.cacheFolder.empty())
      return std::nullopt;
    const std::optional<std::string> tools =
        identityOfFiles({"/proc/self/exe", libraryOf(reinterpret_cast<void *>(&llvm::outs)),
                         libraryOf(reinterpret_cast<void *>(&clang::getClangFullVersion))});
    if (!tools)
      return std::nullopt;
    return DiskStore::keyOf({*tools, toBytes(arguments), bitcode->getBuffer().str(),
                             toBytes(symbols.offsets), std::to_string(symbols.bytes.size()),
                             package.empty() ? "plain" : "fat"});
  }

  llvm::Error generateWithBlanks(SymbolText symbols) {
    symbols.bytes.assign(symbols.bytes.size(), '?');
    return generate([&](llvm::Module &host) {
      isReusable = !includesFiles(host);
      if (llvm::GlobalVariable *text = resolveSymbols(host, symbols)) {
        text->setSection(SymbolTextSection);
        // The optimiser must not read it.
        text->setExternallyInitialized(true);
      }
      if (!package.empty())
        embedBlankPackage(host);
    });
  }

  llvm::Error emitThroughBlanks(const SymbolText &symbols, const std::optional<std::string> &key) {
    const DiskStore cache(options.cacheFolder, "objects");
    std::string object;
    if (const std::optional<DiskStore::Entry> entry = key ? cache.find(*key) : std::nullopt) {
      object = entry->bytes;
      if (options.verbose)
        step.report({.severity = Severity::Remark, .message = "host code taken from the cache"});
    } else {
      if (llvm::Error error = generateWithBlanks(symbols); error || hasFailed)
        return error;
      auto generated = readFile(options.output);
      if (!generated)
        return generated.takeError();
      object = (*generated)->getBuffer();
      if (key && isReusable)
        cache.store(*key, object);
    }
    if (llvm::Error error = fillBlanks(object, symbols.bytes, package, unitId))
      return error;
    return writeFile(options.output, object);
  }

  llvm::Error generate(llvm::function_ref<void(llvm::Module &)> addDeviceCode) {
    trustBitcode();
    return withLlvm(step, invocation, [&]() -> llvm::Error {
      auto context = std::make_unique<llvm::LLVMContext>();
      std::unique_ptr<llvm::Module> host;
      // The path may name a file in memory, and must not become the module's name.
      if (llvm::Error error =
              llvm::parseBitcodeFile({bitcode->getBuffer(), ""}, *context).moveInto(host))
        return error;
      addDeviceCode(*host);
      emit(*host);
      llvm::BuryPointer(std::move(host));
      llvm::BuryPointer(std::move(context));
      return llvm::Error::success();
    });
  }

  void emit(llvm::Module &host) {
    // Clang leaves this name unmapped, and objects for link-time optimisation hold it.
    llvm::SmallString<128> name(host.getSourceFileName());
    invocation.getLangOpts().remapPathPrefix(name);
    host.setSourceFileName(name);
    placeForbiddenCalls(host);

    // Only as an input file does a module get all that Clang does: remarks, records, LTO summaries.
    const std::string input = toBitcode(host);
    invocation.getFrontendOpts().Inputs = {clang::FrontendInputFile(
        llvm::MemoryBufferRef(input, name), clang::InputKind(clang::Language::LLVM_IR))};
    invocation.getFrontendOpts().OutputFile = options.output;
    invocation.getCodeGenOpts().LinkBitcodeFiles.clear();
    // The pass has written this file, and Clang would replace it.
    invocation.getDiagnosticOpts().DiagnosticSerializationFile.clear();

    std::unique_ptr<clang::FrontendAction> action = createAction(options.emit);
    Session session(invocation);
    hasFailed = !session.run(*action);
    // What a step reports must be reported again by the next build.
    const size_t reported = step.diagnosticCount();
    session.reportTo(step);
    isReusable &= step.diagnosticCount() == reported;
    llvm::BuryPointer(std::move(action));
  }

  const Options &options;
  Step &step;
  clang::CompilerInvocation &invocation;
  std::unique_ptr<llvm::MemoryBuffer> bitcode, packageFile;
  KernelTable table;
  /// Both are empty if the file has no device code.
  llvm::StringRef package;
  std::string unitId;
  bool hasFailed = false, isReusable = false;
};

} // namespace

static llvm::Error backend(const Options &options, Step &step) {
  const std::shared_ptr<clang::CompilerInvocation> invocation =
      parseArguments(step, options.clangArguments);
  return invocation ? HostBackend(options, step, *invocation).run() : llvm::Error::success();
}

static const StepRegistration registration(backend);

} // namespace dpcxx::frontend
