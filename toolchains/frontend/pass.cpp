#include "toolchains/frontend/pass.hpp"

#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/frontend/held_declarations.hpp"
#include "toolchains/frontend/kernels/canonical_form.hpp"
#include "toolchains/frontend/kernels/captures.hpp"
#include "toolchains/frontend/kernels/device_module.hpp"
#include "toolchains/frontend/kernels/host_module.hpp"
#include "toolchains/frontend/kernels/kernel_attributes.hpp"
#include "toolchains/frontend/lambda_numbers.hpp"
#include "toolchains/frontend/modules.hpp"
#include "toolchains/frontend/session/diagnostic_recorder.hpp"
#include "toolchains/frontend/session/type_tables.hpp"
#include "toolchains/frontend/sharing/followers.hpp"
#include "toolchains/frontend/sharing/test_recorder.hpp"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/TimeProfiler.h>

namespace dpcxx::frontend {
namespace {

using namespace clang;

/// Stands between the parser and Clang's code generator, which is null if no code is wanted.
class PassConsumer : public MultiplexConsumer {
public:
  PassConsumer(std::unique_ptr<ASTConsumer> backend, CodeGenerator *generator,
               CompilerInstance &compiler, const PassOptions &options, PassResult &result)
      : MultiplexConsumer(std::move(backend)), generator(generator), compiler(compiler),
        options(options), result(result), holdsBack(options.side != Side::Plain) {}

  const TestRecorder *recorder = nullptr;

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    settleLambdas();
    if (options.side != Side::Plain)
      for (Decl *declaration : group)
        collect(*declaration);
    if (!holdsBack && options.side == Side::Device)
      followers.addLate(group);
    return isFinished || recipient().HandleTopLevelDecl(group);
  }
  void HandleInterestingDecl(DeclGroupRef group) override {
    if (!isFinished || !options.followers.empty())
      HandleTopLevelDecl(group);
  }
  void HandleCXXStaticMemberVarInstantiation(VarDecl *variable) override {
    settleLambdas();
    collect(*variable);
    recipient().HandleCXXStaticMemberVarInstantiation(variable);
  }
  void HandleInlineFunctionDefinition(FunctionDecl *function) override {
    settleLambdas();
    recipient().HandleInlineFunctionDefinition(function);
  }
  void HandleVTable(CXXRecordDecl *record) override {
    settleLambdas();
    recipient().HandleVTable(record);
  }

  void HandleTranslationUnit(ASTContext &context) override {
    settleLambdas();
    if (options.side != Side::Plain)
      refuseLoadedModules(compiler);
    if (options.side != Side::Plain && !hasFailed())
      findAndCheckKernels(context);
    if (recorder)
      followers.compare(*recorder, code.kernels);
    if (hasFailed())
      return;
    const OffloadedCode parsed = code;
    if (generator)
      generate(context, parsed);
    isFinished = true;
    if (hasFailed())
      return;

    result.code.table = tabulate(context, code.kernels);
    if (!generator)
      return;
    followers.generate(parsed, *generator->GetModule(), [&](llvm::Module &module, PassCode &own) {
      own.table = result.code.table;
      write(module, own);
    });
    write(*generator->GetModule(), result.code);
  }

private:
  bool hasFailed() const { return compiler.getDiagnostics().hasErrorOccurred(); }

  ASTConsumer &recipient() { return holdsBack ? held : *Consumers.front(); }

  void write(llvm::Module &module, PassCode &output) const {
    if (!options.emitsBitcode)
      return;
    if (options.side == Side::Device)
      output.table.hasDeviceCode = !module.empty() || !module.global_empty();
    const llvm::TimeTraceScope scope("WriteBitcode");
    dropSourceLocations(module);
    if (options.side != Side::Plain)
      canonicalize(module);
    if (options.side == Side::Host)
      output.table.symbols = takeSymbols(module);
    output.bitcode = toBitcode(module);
    if (options.side == Side::Host)
      output.table.fingerprint = fingerprintOf(module, output.bitcode);
  }

  void settleLambdas() {
    if (options.side != Side::Plain)
      lambdas.update(compiler.getSema());
  }

  void collect(Decl &declaration) {
    if (declaration.isTemplated())
      return;
    if (auto *variable = dyn_cast<VarDecl>(&declaration)) {
      if (variable->hasDefinition() && variable->getDefinition() == variable)
        code.variables.push_back(variable);
    } else if (auto *function = dyn_cast<FunctionDecl>(&declaration)) {
      if (options.side != Side::Device || !function->doesThisDeclarationHaveABody())
        return;
      if (holdsBack)
        code.functions.push_back(function);
      else
        prepareForDevice(*function);
    } else if (isa<NamespaceDecl, LinkageSpecDecl, ExportDecl, CXXRecordDecl>(declaration)) {
      for (Decl *member : cast<DeclContext>(declaration).noload_decls())
        collect(*member);
    }
  }

  void findAndCheckKernels(ASTContext &context) {
    const llvm::TimeTraceScope scope("FindKernels");
    code.kernels =
        findKernels(context, options.side == Side::Device ? "kernel_entry" : "kernel_handle");
    // Accessors are trivially copyable only in device passes.
    if (options.side == Side::Device)
      checkCaptures(compiler.getSema(), code.kernels);
    for (const Kernel &kernel : code.kernels) {
      if (kernel.isUnnamedLambda && !options.allowsUnnamedKernels)
        reportError(context.getDiagnostics(), kernel.location,
                    "this kernel needs a name, because of -fno-sycl-unnamed-lambda");
      if (kernel.exceeds(options.closureLimit))
        reportError(context.getDiagnostics(), kernel.location,
                    "this kernel captures " + llvm::Twine(kernel.record.closureSize) +
                        " bytes, and no device of this target takes more than " +
                        llvm::Twine(options.closureLimit) + "; pass large data in a buffer or USM");
    }
  }

  void generate(ASTContext &context, const OffloadedCode &parsed) {
    const auto finish = [&] {
      MultiplexConsumer::HandleTranslationUnit(context);
      isFinished = true;
      return !hasFailed();
    };
    // From here on, what a precompiled header yields goes straight to the generator.
    holdsBack = false;
    if (options.side == Side::Device) {
      generateDeviceModule(compiler, *generator, parsed, options,
                           [&] { return followers.finishLeader(*generator, finish); });
    } else if (options.side == Side::Host) {
      held.releaseTo(recipient());
      code.kernels = generateHostModule(context, *generator, parsed, finish);
    } else {
      finish();
    }
  }

  CodeGenerator *generator;
  CompilerInstance &compiler;
  const PassOptions &options;
  PassResult &result;
  OffloadedCode code;
  LambdaNumbers lambdas;
  /// Nothing is generated during the parse. A device pass then takes only what its kernels need.
  bool holdsBack;
  HeldDeclarations held;
  bool isFinished = false;
  Followers followers{compiler, options, result.followers};
};

class PassAction : public EmitLLVMOnlyAction {
public:
  PassAction(const PassOptions &options, PassResult &result) : options(options), result(result) {}

private:
  bool PrepareToExecuteAction(CompilerInstance &compiler) override {
    // These belong to the `backend` step, which gets the same arguments.
    CodeGenOptions &codegen = compiler.getCodeGenOpts();
    codegen.DisableLLVMPasses = true;
    codegen.VerifyModule = false;
    codegen.ClearASTBeforeBackend = false;
    codegen.OptRecordFile.clear();
    codegen.OffloadObjects.clear();
    codegen.setEmbedBitcode(CodeGenOptions::Embed_Off);
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &compiler,
                                                 llvm::StringRef file) override {
    // Illegal device code is found in the generated code, so a device pass always generates it.
    if (!options.emitsBitcode && options.side != Side::Device)
      return std::make_unique<PassConsumer>(std::make_unique<ASTConsumer>(), nullptr, compiler,
                                            options, result);
    if (options.side == Side::Device)
      configureDeviceCodeGeneration(compiler.getCodeGenOpts());
    std::unique_ptr<ASTConsumer> backend = EmitLLVMOnlyAction::CreateASTConsumer(compiler, file);
    if (!backend)
      return nullptr;
    auto own = std::make_unique<PassConsumer>(std::move(backend), getCodeGenerator(), compiler,
                                              options, result);
    consumer = own.get();
    return own;
  }

  void ExecuteAction() override {
    if (options.side != Side::Plain)
      if (const TestRecorder *recorder = enableSycl(getCompilerInstance()))
        consumer->recorder = recorder;
    EmitLLVMOnlyAction::ExecuteAction();
  }

  /// The base class would take the module, which may not exist.
  void EndSourceFileAction() override {}

  const PassOptions &options;
  PassResult &result;
  PassConsumer *consumer = nullptr;
};

} // namespace

void configureLanguage(CompilerInvocation &invocation, const PassOptions &options) {
  if (options.side == Side::Plain)
    return;
  registerKernelAttributes();
  auto &macros = invocation.getPreprocessorOpts().Macros;
  macros.emplace(
      macros.begin(),
      options.side == Side::Device
          ? ("SYCL_EXTERNAL=__attribute__((annotate(\"" + ExternalAnnotation + "\")))").str()
          : "SYCL_EXTERNAL=",
      /*isUndef=*/false);
  if (options.side != Side::Device)
    return;
  // Clang then gives the device the host's intmax_t, wint_t and default alignments.
  invocation.getTargetOpts().HostTriple = invocation.getFrontendOpts().AuxTriple;
  invocation.getLangOpts().ConvergentFunctions = true;
  // These check indirect calls, which device code lacks, by taking the address of the callee.
  invocation.getLangOpts().Sanitize.clear(SanitizerKind::Function | SanitizerKind::KCFI);
}

const TestRecorder *enableSycl(CompilerInstance &compiler) {
  reserveTypeTables(compiler.getASTContext());
  Preprocessor &preprocessor = compiler.getPreprocessor();
  TestRecorder *recorder =
      compiler.getLangOpts().SYCLIsDevice ? &TestRecorder::attachTo(preprocessor) : nullptr;
  preprocessor.setTokenWatcher(
      [recorder, readAttributes = enableKernelAttributes(compiler),
       refuseModules = ModuleRefusal(preprocessor)](const Token &token) mutable {
        if (recorder && !recorder->watch(token))
          return;
        readAttributes(token);
        refuseModules(token);
      });
  return recorder;
}

std::unique_ptr<FrontendAction> createPassAction(const PassOptions &options, PassResult &result) {
  return std::make_unique<PassAction>(options, result);
}

} // namespace dpcxx::frontend
