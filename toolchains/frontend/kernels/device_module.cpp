#include "toolchains/frontend/kernels/device_module.hpp"

#include "toolchains/device/link/library_functions.hpp"
#include "toolchains/device/link/linked_units.hpp"
#include "toolchains/device/passes/coverage.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/device/passes/instrument.hpp"
#include "toolchains/device/passes/long_double.hpp"
#include "toolchains/frontend/kernels/canonical_form.hpp"
#include "toolchains/frontend/kernels/device_legality.hpp"
#include "toolchains/frontend/kernels/function_pointers.hpp"
#include "toolchains/frontend/kernels/identity.hpp"
#include "toolchains/frontend/kernels/kernel_attributes.hpp"
#include "toolchains/frontend/kernels/work_group_statics.hpp"
#include "toolchains/frontend/session/diagnostic_recorder.hpp"
#include "toolchains/steps/module_files.hpp"

#include <clang/AST/Attr.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/Basic/DiagnosticFrontend.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/Support/TimeProfiler.h>
#include <llvm/Transforms/Utils/Local.h>

namespace dpcxx::frontend {
namespace {

using llvm::Function;
using llvm::GlobalValue;
using llvm::GlobalVariable;

/// The symbols that a function's definition provides.
llvm::SmallVector<clang::GlobalDecl, 2> variantsOf(const clang::FunctionDecl &function) {
  if (const auto *constructor = dyn_cast<clang::CXXConstructorDecl>(&function))
    return {{constructor, clang::Ctor_Complete}, {constructor, clang::Ctor_Base}};
  if (const auto *destructor = dyn_cast<clang::CXXDestructorDecl>(&function))
    return {{destructor, clang::Dtor_Complete}, {destructor, clang::Dtor_Base}};
  return {clang::GlobalDecl(&function)};
}

void replaceByTrap(llvm::CallBase &call) {
  llvm::CallInst *trap = llvm::CallInst::Create(
      llvm::Intrinsic::getOrInsertDeclaration(call.getModule(), llvm::Intrinsic::trap), "",
      call.getIterator());
  trap->setDebugLoc(call.getDebugLoc());
  llvm::changeToUnreachable(&call);
}

llvm::Triple hostTripleOf(const clang::CompilerInstance &compiler) {
  return (compiler.getAuxTarget() ? *compiler.getAuxTarget() : compiler.getTarget()).getTriple();
}

class DeviceModule {
public:
  DeviceModule(clang::CompilerInstance &compiler, clang::CodeGenerator &generator,
               const OffloadedCode &code)
      : compiler(compiler), generator(generator), module(*generator.GetModule()), code(code) {}

  /// In a SYCL device pass the generator defers every definition until something refers to it.
  void requestRoots(bool exportsFunctions) {
    // Without exceptions there are no landing pads, and a `throw` is a plain call to find later.
    compiler.getLangOpts().Exceptions = compiler.getLangOpts().CXXExceptions = false;
    for (clang::FunctionDecl *function : code.functions) {
      const bool isRoot = exportsFunctions && isExported(*function);
      if (!isRoot && !function->isReferenced() && !function->isUsed())
        continue;
      prepareForDevice(*function);
      generator.HandleTopLevelDecl(clang::DeclGroupRef(function));
      if (isRoot)
        llvm::append_range(exports, variantsOf(*function));
    }
    for (clang::VarDecl *variable : code.variables) {
      const bool isRoot =
          exportsFunctions && isSharedVariable(*variable) &&
          compiler.getASTContext().GetGVALinkageForVariable(variable) == clang::GVA_StrongExternal;
      if (isRoot || variable->isReferenced() || variable->isUsed())
        generator.HandleTopLevelDecl(clang::DeclGroupRef(variable));
      if (isRoot)
        exports.emplace_back(variable);
    }
    for (const Kernel &kernel : code.kernels)
      generator.GetAddrOfGlobal(kernel.instance, /*isForDefinition=*/false);
    for (const clang::GlobalDecl &exported : exports)
      generator.GetAddrOfGlobal(exported, /*isForDefinition=*/false);
  }

  /// Says whether the code is legal.
  bool check() {
    for (const Kernel &kernel : code.kernels)
      roots.push_back({cast<Function>(globalFor(kernel.instance)), &kernel});
    for (const clang::GlobalDecl &exported : exports) {
      exportedGlobals.insert(globalFor(exported));
      if (auto *function = dyn_cast<Function>(globalFor(exported)))
        roots.push_back({function, nullptr});
    }
    module.setSourceFileName(
        recordedFileName(compiler.getASTContext(), module.getSourceFileName()));
    trapInPlaceOfLibraryFailures();
    emptyVirtualTables();
    removeUnreached();
    resolveFunctionPointers(module,
                            llvm::map_to_vector(roots, [](auto &root) { return root.function; }));
    placeWorkGroupStatics(compiler.getASTContext(), generator);
    removeUnreached();
    checkDeviceCode(compiler.getASTContext(), generator, roots);
    return !compiler.getDiagnostics().hasErrorOccurred();
  }

  void finalize() {
    const std::string level = std::to_string(compiler.getCodeGenOpts().OptimizationLevel);
    std::vector<KernelRecord> records;
    for (const auto &[function, kernel] : llvm::ArrayRef(roots).take_front(code.kernels.size())) {
      records.push_back(kernel->record);
      if (const clang::FunctionDecl *body = callOperatorOf(*function, *kernel))
        readKernelAttributes(*body, records.back());
      readProperties(*function, records.back());
    }
    const bool hidesFailedPasses =
        compiler.getDiagnostics().isIgnored(clang::diag::warn_fe_backend_optimization_failure, {});
    for (Function &function : module) {
      if (function.isDeclaration()) {
        relaxConvergence(function);
        continue;
      }
      function.addFnAttr(OptimizationLevelAttribute, level);
      if (hidesFailedPasses)
        function.addFnAttr(NoPassFailedAttribute);
    }
    for (llvm::GlobalObject &global : module.global_objects())
      settleLinkage(global);
    for (const auto &[root, record] : llvm::zip(roots, records)) {
      publish(*root.function, root.kernel->symbol);
      root.function->removeFnAttr(llvm::Attribute::NoInline);
      setKernelRecord(*root.function, record);
    }
    if (compiler.getCodeGenOpts().getDebugInfo() == llvm::codegenoptions::LocTrackingOnly)
      llvm::StripDebugInfo(module);
  }

private:
  GlobalValue *globalFor(clang::GlobalDecl declaration) {
    return module.getNamedValue(generator.GetMangledName(declaration));
  }

  const clang::Decl *declarationOf(const GlobalValue &global) {
    return generator.GetDeclForMangledName(global.getName());
  }

  /// So that `at()` and `value()` work in kernels.
  void trapInPlaceOfLibraryFailures() {
    std::vector<llvm::WeakVH> failures;
    for (Function &callee : module) {
      const bool isThrow = isThrowCall(callee.getName());
      if (!isThrow && !isFailureFunction(callee.getName()))
        continue;
      for (llvm::User *user : callee.users()) {
        auto *call = dyn_cast<llvm::CallBase>(user);
        if (call && (!isThrow || isInStandardLibrary(*call->getFunction())))
          failures.emplace_back(call);
      }
    }
    llvm::SetVector<Function *> changed;
    for (const llvm::WeakVH &failure : failures)
      if (auto *call = cast_or_null<llvm::CallBase>(failure)) {
        changed.insert(call->getFunction());
        replaceByTrap(*call);
      }
    for (Function *function : changed)
      llvm::removeUnreachableBlocks(*function);
  }

  bool isInStandardLibrary(const Function &function) {
    const clang::Decl *declaration = declarationOf(function);
    return declaration &&
           llvm::is_contained({"std", "__gnu_cxx"}, outermostNamespaceOf(*declaration));
  }

  /// A kernel may build a polymorphic object, but it never looks into the table.
  void emptyVirtualTables() {
    for (GlobalVariable &global : module.globals())
      if (isVirtualTable(global.getName())) {
        global.setInitializer(llvm::Constant::getNullValue(global.getValueType()));
        makeInternal(global);
      }
  }

  void removeUnreached() {
    GlobalSet reached;
    for (const DeviceRoot &root : roots)
      addReachable(*root.function, reached);
    for (GlobalValue *global : exportedGlobals)
      addReachable(*global, reached);
    // Coverage records are kept alive by these.
    if (!reached.empty())
      for (const char *name : {"llvm.used", "llvm.compiler.used", "__llvm_coverage_names"})
        if (GlobalValue *list = module.getNamedValue(name))
          addReachable(*list, reached);

    std::vector<GlobalValue *> unreached;
    for (GlobalValue &global : module.global_values())
      if (!reached.contains(&global))
        unreached.push_back(&global);
    for (GlobalValue *global : unreached)
      if (auto *function = dyn_cast<Function>(global))
        function->dropAllReferences();
      else
        global->dropAllReferences();
    for (GlobalValue *global : unreached) {
      global->removeDeadConstantUsers();
      global->eraseFromParent();
    }
  }

  /// The overload of the user's call operator that this kernel uses.
  const clang::FunctionDecl *callOperatorOf(Function &entry, const Kernel &kernel) {
    const clang::CXXRecordDecl *object = kernel.function->getAsCXXRecordDecl();
    llvm::SmallSetVector<Function *, 16> queue;
    queue.insert(&entry);
    for (size_t next = 0; object && next < queue.size(); ++next) {
      const auto *method = dyn_cast_or_null<clang::CXXMethodDecl>(declarationOf(*queue[next]));
      if (method && method->getOverloadedOperator() == clang::OO_Call &&
          (clang::declaresSameEntity(method->getParent(), object) ||
           object->isDerivedFrom(method->getParent())))
        return method;
      for (llvm::Instruction &instruction : llvm::instructions(*queue[next]))
        if (const auto *call = dyn_cast<llvm::CallBase>(&instruction))
          if (Function *callee = call->getCalledFunction())
            queue.insert(callee);
    }
    return nullptr;
  }

  std::vector<std::pair<Function *, const clang::FunctionDecl *>> calleesOf(Function &caller) {
    std::vector<std::pair<Function *, const clang::FunctionDecl *>> callees;
    for (llvm::Instruction &instruction : llvm::instructions(caller))
      if (const auto *call = dyn_cast<llvm::CallBase>(&instruction))
        if (Function *callee = call->getCalledFunction())
          if (const auto *declaration =
                  dyn_cast_or_null<clang::FunctionDecl>(declarationOf(*callee)))
            callees.emplace_back(callee, declaration);
    return callees;
  }

  /// See sycl/detail/launch_options.hpp.
  void readProperties(Function &entry, KernelRecord &record) {
    for (const auto &[callee, declaration] : calleesOf(entry))
      if (declaration->getIdentifier() && declaration->getName() == "declare_properties")
        for (const auto &property : calleesOf(*callee))
          readKernelAttributes(*property.second, record);
  }

  /// Any function might hold a barrier, except those of libraries that do not say so.
  void relaxConvergence(Function &function) {
    const clang::Decl *declaration = declarationOf(function);
    if (function.isIntrinsic() ||
        (declaration && (declaration->hasAttr<clang::ConvergentAttr>() ||
                         !(cast<clang::FunctionDecl>(declaration)->getBuiltinID() != 0 ||
                           function.getName().starts_with("__dpcxx_")))))
      return;
    function.setNotConvergent();
    for (llvm::User *user : function.users())
      if (auto *call = dyn_cast<llvm::CallBase>(user))
        call->removeFnAttr(llvm::Attribute::Convergent);
  }

  void settleLinkage(llvm::GlobalObject &global) {
    const clang::Decl *declaration = declarationOf(global);
    const auto *variable = dyn_cast_or_null<clang::VarDecl>(declaration);
    if (variable && isSharedVariable(*variable)) {
      auto &shared = cast<GlobalVariable>(global);
      shared.addAttribute(VariableAttribute);
      if (!variable->isExternallyVisible())
        shared.addAttribute(FileLocalAttribute);
      publish(shared, symbolOf(*variable));
      return;
    }
    // What remains of variables after the check is constant or empty.
    if (variable) {
      auto &constant = cast<GlobalVariable>(global);
      if (constant.isDeclaration())
        constant.setInitializer(llvm::Constant::getNullValue(constant.getValueType()));
      constant.setConstant(true);
    }
    if (declaration && !global.isDeclaration() && !global.hasLinkOnceODRLinkage() &&
        !global.hasLocalLinkage() && !exportedGlobals.contains(&global))
      makeInternal(global);
  }

  static void makeInternal(llvm::GlobalObject &global) {
    global.setComdat(nullptr);
    global.setLinkage(GlobalValue::InternalLinkage);
  }

  static void publish(llvm::GlobalObject &global, llvm::StringRef symbol) {
    global.setName(symbol);
    global.setComdat(nullptr);
    global.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    if (!global.isDeclaration())
      global.setLinkage(GlobalValue::WeakODRLinkage);
    global.setVisibility(GlobalValue::DefaultVisibility);
  }

  clang::CompilerInstance &compiler;
  clang::CodeGenerator &generator;
  llvm::Module &module;
  const OffloadedCode &code;
  std::vector<clang::GlobalDecl> exports;
  GlobalSet exportedGlobals;
  /// The kernels, then the exported functions.
  std::vector<DeviceRoot> roots;
};

} // namespace

bool isExported(const clang::FunctionDecl &function) {
  return llvm::any_of(
             function.specific_attrs<clang::AnnotateAttr>(),
             [](const auto *mark) { return mark->getAnnotation() == ExternalAnnotation; }) &&
         !clang::isDiscardableGVALinkage(
             function.getASTContext().GetGVALinkageForFunction(&function));
}

void configureDeviceCodeGeneration(clang::CodeGenOptions &options) {
  options.CXXCtorDtorAliases = false;
  options.DisableO0ImplyOptNone = true;
  options.UnwindTables = 0;
  // With its file's checksum, every kernel would change with any edit.
  options.setDebugSrcHash(clang::CodeGenOptions::DSH_NONE);
  // Messages about illegal code take their positions from the instructions.
  if (options.getDebugInfo() == llvm::codegenoptions::NoDebugInfo) {
    options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
    options.DebugColumnInfo = true;
    options.DwarfVersion = 0;
  }
}

void prepareForDevice(clang::FunctionDecl &function) {
  // No other file provides an `extern template` for the device.
  if (function.getTemplateSpecializationKind() == clang::TSK_ExplicitInstantiationDeclaration)
    function.setTemplateSpecializationKind(clang::TSK_ImplicitInstantiation);
}

void generateDeviceModule(clang::CompilerInstance &compiler, clang::CodeGenerator &generator,
                          const OffloadedCode &code, const PassOptions &options,
                          llvm::function_ref<bool()> finish) {
  DeviceModule device(compiler, generator, code);
  device.requestRoots(options.exportsFunctions);
  if (!finish())
    return;
  const llvm::TimeTraceScope scope("CheckDeviceCode");
  if (!device.check())
    return;
  const clang::CodeGenOptions &codegen = compiler.getCodeGenOpts();
  addCoverageCounters(*generator.GetModule(), options.target,
                      {{codegen.CoverageVersion, sizeof codegen.CoverageVersion},
                       codegen.ProfileFilterFiles,
                       codegen.ProfileExcludeFiles});
  device.finalize();
  if (generator.GetModule()->getTargetTriple() != hostTripleOf(compiler))
    carryLongDoubleAsBytes(*generator.GetModule());
  if (options.instruments)
    if (llvm::Error error = instrumentDeviceCode(*generator.GetModule()))
      reportError(compiler.getDiagnostics(), {}, llvm::toString(std::move(error)));
}

} // namespace dpcxx::frontend
