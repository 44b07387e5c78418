#include "toolchains/frontend/sharing/followers.hpp"

#include "toolchains/frontend/kernels/device_module.hpp"
#include "toolchains/frontend/sharing/retarget.hpp"
#include "toolchains/frontend/sharing/test_recorder.hpp"

#include <clang/Basic/TargetInfo.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/Support/TimeProfiler.h>

namespace dpcxx::frontend {
namespace {

using namespace clang;

/// Keeps diagnostics from the user while it lives, and errors from counting afterwards.
class Muting {
public:
  explicit Muting(DiagnosticsEngine &engine)
      : engine(engine), client(engine.getClient()), owned(engine.takeClient()) {
    assert(!engine.hasErrorOccurred());
    engine.setClient(&counter, /*ShouldOwnClient=*/false);
  }
  Muting(const Muting &) = delete;
  Muting &operator=(const Muting &) = delete;
  ~Muting() {
    engine.setClient(client, /*ShouldOwnClient=*/owned.release() != nullptr);
    engine.Reset(/*soft=*/true);
  }

  bool wasSilent() const { return counter.getNumErrors() + counter.getNumWarnings() == 0; }

private:
  DiagnosticsEngine &engine;
  DiagnosticConsumer counter, *client;
  std::unique_ptr<DiagnosticConsumer> owned;
};

} // namespace

void Followers::compare(const TestRecorder &recorder, llvm::ArrayRef<Kernel> kernels) {
  if (options.followers.empty())
    return;
  const llvm::TimeTraceScope scope("CompareTargets");
  const TargetTests own = recorder.tests();
  std::vector<const TargetTests *> tests = options.earlierTests;
  tests.push_back(&own);
  const TargetView leader(compiler.getInvocation(), tests);
  for (const Follower &follower : options.followers) {
    std::string obstacle =
        views.emplace_back(*follower.invocation, tests).differenceFrom(leader, tests);
    for (const Kernel &kernel : kernels)
      if (kernel.exceeds(follower.closureLimit) != kernel.exceeds(options.closureLimit))
        obstacle = "a kernel captures too much for one of them";
    results.push_back({.obstacle = obstacle});
  }
}

void Followers::addLate(DeclGroupRef group) {
  late.push_back(group);
  if (running)
    running->HandleTopLevelDecl(group);
}

bool Followers::finishLeader(CodeGenerator &generator, llvm::function_ref<bool()> finish) {
  const unsigned warnings = compiler.getDiagnostics().getNumWarnings();
  const bool succeeded = finish();
  const bool wasSilent = succeeded && compiler.getDiagnostics().getNumWarnings() == warnings;
  const bool hasAssembly =
      succeeded && !views.empty() && hasAssemblyOrVaArg(*generator.GetModule());
  for (auto [view, result] : llvm::zip_equal(views, results)) {
    if (!result.obstacle.empty())
      continue;
    if (!wasSilent)
      result.obstacle = "the code generator has something to report";
    else if (hasAssembly &&
             view.compiler().getTarget().getTriple() != compiler.getTarget().getTriple())
      result.obstacle = "device code has inline assembly or va_arg";
  }
  return succeeded;
}

void Followers::generate(const OffloadedCode &code, const llvm::Module &leader,
                         llvm::function_ref<void(llvm::Module &, PassCode &)> deliver) {
  for (auto [follower, view, result] : llvm::zip_equal(options.followers, views, results)) {
    if (!result.obstacle.empty())
      continue;
    const llvm::TimeTraceScope scope("GenerateForTarget", follower.target);
    llvm::LLVMContext context;
    if (const auto module = generateOne(code, leader, follower, view.compiler(), context))
      deliver(*module, result.code);
    else
      result.obstacle = "its code generator has something to report";
  }
}

std::unique_ptr<llvm::Module> Followers::generateOne(const OffloadedCode &code,
                                                     const llvm::Module &leader,
                                                     const Follower &follower,
                                                     CompilerInstance &own,
                                                     llvm::LLVMContext &context) {
  // A parse of the follower's own then reports it, under the follower's name.
  const Muting muting(compiler.getDiagnostics());
  const TargetSwitch target(compiler.getASTContext(), own.getTarget());
  configureDeviceCodeGeneration(own.getCodeGenOpts());
  const std::unique_ptr<CodeGenerator> generator =
      CreateLLVMCodeGen(compiler.getDiagnostics(), leader.getModuleIdentifier(),
                        compiler.getVirtualFileSystemPtr(), compiler.getHeaderSearchOpts(),
                        compiler.getPreprocessorOpts(), own.getCodeGenOpts(), context);
  generator->Initialize(compiler.getASTContext());
  running = generator.get();
  for (const DeclGroupRef group : std::vector(late))
    generator->HandleTopLevelDecl(group);

  PassOptions ownOptions = options;
  ownOptions.target = follower.target;
  generateDeviceModule(compiler, *generator, code, ownOptions, [&] {
    generator->HandleTranslationUnit(compiler.getASTContext());
    running = nullptr;
    if (muting.wasSilent())
      restoreCallingConvention(*generator->GetModule(), leader);
    return muting.wasSilent();
  });
  return muting.wasSilent() ? std::unique_ptr<llvm::Module>(generator->ReleaseModule()) : nullptr;
}

} // namespace dpcxx::frontend
