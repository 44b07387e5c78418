#include "toolchains/frontend/kernels/device_legality.hpp"

#include "toolchains/device/link/linked_units.hpp"
#include "toolchains/frontend/kernels/identity.hpp"
#include "toolchains/frontend/session/diagnostic_recorder.hpp"

#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace dpcxx::frontend {

bool isThrowCall(llvm::StringRef callee) {
  return callee == "__cxa_allocate_exception" || callee == "__cxa_throw" ||
         callee == "__cxa_rethrow";
}

bool isVirtualTable(llvm::StringRef symbol) {
  return symbol.starts_with("_ZTV") || symbol.starts_with("_ZTT") || symbol.starts_with("_ZTC");
}

namespace {

using clang::SourceLocation;
using llvm::Function;
using llvm::Instruction;

constexpr const char *UsesRtti = "use run-time type information";

bool isExtendedPrecision(const llvm::Value *value) {
  const llvm::Type *type = value->getType()->getScalarType();
  return type->isFP128Ty() || type->isX86_FP80Ty();
}

/// What a call of this undefined function means, after "device code cannot"; null if it is legal.
const char *faultOfLibraryCall(llvm::StringRef name) {
  if (isThrowCall(name))
    return "throw an exception";
  if (name.starts_with("_Znw") || name.starts_with("_Zna"))
    return "allocate memory with 'new'";
  if (name.starts_with("_Zdl") || name.starts_with("_Zda"))
    return "free memory with 'delete'";
  if (name == "__dynamic_cast" || name == "__cxa_bad_typeid" || name == "__cxa_bad_cast")
    return UsesRtti;
  return nullptr;
}

const char *faultOfInstruction(const Instruction &instruction) {
  if (const auto *allocation = dyn_cast<llvm::AllocaInst>(&instruction))
    return isa<llvm::Constant>(allocation->getArraySize()) ? nullptr
                                                           : "have a variable-length array";
  if (isa<llvm::VAStartInst>(instruction))
    return "define a function with C-style variadic arguments";
  if (isa<llvm::IndirectBrInst>(instruction))
    return "use a computed 'goto'";
  // Copying is fine: a shared struct may hold a long double.
  if (isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::FCmpInst,
          llvm::CallBase>(instruction) &&
      (isExtendedPrecision(&instruction) ||
       llvm::any_of(instruction.operand_values(), isExtendedPrecision)))
    return "do arithmetic in 'long double' or '__float128'";
  return nullptr;
}

bool hasDynamicInitializer(const clang::VarDecl &variable) {
  const clang::VarDecl *definition = variable.getInitializingDeclaration();
  return definition && definition->getInit() && !definition->hasConstantInitialization() &&
         !definition->getInit()->isConstantInitializer(variable.getASTContext(), false);
}

/// Empty if device code may use the variable.
std::string faultOfVariable(const clang::VarDecl &variable, const llvm::GlobalVariable &global) {
  const std::string name = "'" + variable.getQualifiedNameAsString() + "'";
  const clang::CXXRecordDecl *record =
      variable.getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  const bool isClass = record && record->hasDefinition();
  if (global.isThreadLocal())
    return "use the thread_local variable " + name;
  if ((global.isConstant() && !global.isDeclaration()) || (isClass && record->isEmpty()))
    return "";
  if (!isSharedVariable(variable)) {
    if (!variable.getType().isConstant(variable.getASTContext()) ||
        (isClass && record->hasMutableFields()))
      return "use the mutable " + std::string(variable.isStaticLocal() ? "static" : "global") +
             " variable " + name +
             (variable.isInStdNamespace() ? "; print with sycl::stream"
                                          : "; use a capture or a device_global");
    if (global.isDeclaration())
      return "use the constant " + name + ", whose value this file does not give";
  }
  return hasDynamicInitializer(variable) ? "use " + name + ", which is initialised at run time"
                                         : "";
}

/// The first statement of a function's own body that `matches`, or null.
const clang::Stmt *findStatement(const clang::Stmt *statement,
                                 llvm::function_ref<bool(const clang::Stmt &)> matches) {
  if (!statement || isa<clang::LambdaExpr>(statement))
    return nullptr;
  if (matches(*statement))
    return statement;
  // The operand of any other `typeid` is not evaluated.
  if (isa<clang::CXXTypeidExpr>(statement))
    return nullptr;
  for (const clang::Stmt *child : statement->children())
    if (const clang::Stmt *found = findStatement(child, matches))
      return found;
  return nullptr;
}

/// `typeid` of a polymorphic object leaves no symbol in the generated code.
bool isDynamicTypeid(const clang::Stmt &statement) {
  const auto *query = dyn_cast<clang::CXXTypeidExpr>(&statement);
  return query && query->isPotentiallyEvaluated();
}

/// Sema lets such assembly pass on a device, since it may be the host's, and a back end may crash.
bool isForeignAssembly(const clang::Stmt &statement, const clang::TargetInfo &target) {
  const auto *assembly = dyn_cast<clang::GCCAsmStmt>(&statement);
  if (!assembly)
    return false;
  std::vector<clang::TargetInfo::ConstraintInfo> outputs;
  for (const unsigned index : llvm::seq(assembly->getNumOutputs()))
    if (!target.validateOutputConstraint(outputs.emplace_back(assembly->getOutputConstraint(index),
                                                              assembly->getOutputName(index))))
      return true;
  return llvm::any_of(llvm::seq(assembly->getNumInputs()), [&](unsigned index) {
    clang::TargetInfo::ConstraintInfo input(assembly->getInputConstraint(index),
                                            assembly->getInputName(index));
    return !target.validateInputConstraint(outputs, input);
  });
}

class Checker {
public:
  Checker(clang::ASTContext &context, clang::CodeGenerator &generator)
      : context(context), sources(context.getSourceManager()), generator(generator) {}

  void check(const DeviceRoot &start) {
    root = &start;
    if (visited.insert(start.function).second)
      visit(*start.function);
  }

private:
  /// A place in a function: a call on the way, or the fault itself.
  struct Frame {
    const Function *function;
    SourceLocation location;
  };

  void visit(Function &function) {
    active.insert(&function);
    bool hasAssembly = false;
    for (Instruction &instruction : llvm::instructions(function)) {
      path.push_back(&instruction);
      if (const char *fault = faultOfInstruction(instruction))
        refuse(fault);
      auto *call = dyn_cast<llvm::CallBase>(&instruction);
      for (const llvm::Use &operand : instruction.operands())
        if (auto *constant = dyn_cast<llvm::Constant>(operand);
            constant && !(call && call->isCallee(&operand)))
          visitConstant(*constant);
      if (call && call->isInlineAsm())
        hasAssembly = true;
      else if (call)
        visitCall(*call);
      path.pop_back();
    }
    const clang::FunctionDecl *declaration = declarationOf(function);
    if (declaration && !sources.isInSystemHeader(declaration->getLocation()))
      refuseStatement(function, UsesRtti, isDynamicTypeid);
    if (declaration && hasAssembly)
      refuseStatement(function, "use inline assembly with another target's constraints",
                      [&](const clang::Stmt &statement) {
                        return isForeignAssembly(statement, context.getTargetInfo());
                      });
    active.erase(&function);
  }

  void refuseStatement(const Function &function, const char *fault,
                       llvm::function_ref<bool(const clang::Stmt &)> matches) {
    if (const clang::Stmt *found = findStatement(declarationOf(function)->getBody(), matches)) {
      std::vector<Frame> frames = currentFrames();
      frames.push_back({&function, found->getBeginLoc()});
      report(fault, frames);
    }
  }

  void visitCall(llvm::CallBase &call) {
    auto *callee = dyn_cast<Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
    if (!callee)
      refuse("call a virtual function or through a function pointer from the host");
    else if (callee->isIntrinsic())
      return;
    else if (active.contains(callee))
      refuse("be recursive, as " + nameOf(*callee) + " is");
    else if (const char *fault =
                 callee->isDeclaration() ? faultOfLibraryCall(callee->getName()) : nullptr)
      refuse(fault);
    else if (!visited.insert(callee).second)
      return;
    else if (!callee->isDeclaration())
      visit(*callee);
    else if (!callee->getName().starts_with("__dpcxx_"))
      recordCallPath(*callee);
  }

  void visitConstant(llvm::Constant &constant) {
    assert(!isa<Function>(constant) && "addresses of functions have become numbers");
    if (auto *global = dyn_cast<llvm::GlobalVariable>(&constant)) {
      visitVariable(*global);
    } else if (!isa<llvm::BlockAddress>(constant)) {
      for (llvm::Value *operand : constant.operands())
        visitConstant(*cast<llvm::Constant>(operand));
    }
  }

  void visitVariable(llvm::GlobalVariable &global) {
    const auto *variable =
        dyn_cast_or_null<clang::VarDecl>(generator.GetDeclForMangledName(global.getName()));
    if (global.getName().starts_with("_ZTI")) {
      if (!isThrown())
        refuse(UsesRtti);
      return;
    }
    if (isVirtualTable(global.getName())) {
      const auto *method =
          dyn_cast_or_null<clang::CXXMethodDecl>(declarationOf(*path.back()->getFunction()));
      if (method && method->getParent()->getNumVBases() != 0)
        refuse("construct an object that has a virtual base class");
      return;
    }
    if (global.getName().starts_with("_ZGR") && !global.isConstant())
      return refuse("use a mutable temporary that a global or static reference is bound to");
    // Other globals without a declaration are the compiler's own: constants, such as strings and
    // the initial values of arrays, and the tables of sanitizers.
    if (variable && !legalVariables.contains(&global))
      if (const std::string fault = faultOfVariable(*variable, global); !fault.empty())
        return refuse(fault);
    if (legalVariables.insert(&global).second && global.hasInitializer() &&
        (variable || global.isConstant()))
      visitConstant(*global.getInitializer());
  }

  /// Whether the current instruction is part of a `throw`, which has an error of its own.
  bool isThrown() const {
    const auto *call = dyn_cast<llvm::CallBase>(path.back());
    return call && isThrowCall(call->getCalledOperand()->getName());
  }

  const clang::FunctionDecl *declarationOf(const Function &function) const {
    return dyn_cast_or_null<clang::FunctionDecl>(
        generator.GetDeclForMangledName(function.getName()));
  }

  std::string plainNameOf(const Function &function) const {
    const clang::FunctionDecl *declaration = declarationOf(function);
    if (!declaration)
      return llvm::demangle(function.getName());
    const auto *method = dyn_cast<clang::CXXMethodDecl>(declaration);
    if (method && method->getParent()->isLambda())
      return "lambda";
    std::string name;
    llvm::raw_string_ostream stream(name);
    clang::PrintingPolicy policy = context.getPrintingPolicy();
    policy.AnonymousTagLocations = false;
    declaration->printQualifiedName(stream, policy);
    return name;
  }

  std::string nameOf(const Function &function) const {
    const std::string name = plainNameOf(function);
    return name == "lambda" ? "a lambda" : "'" + name + "'";
  }

  /// Finds the instruction's line among those of its function, which may have line markers.
  SourceLocation locationOf(const Instruction &instruction) const {
    const clang::FunctionDecl *declaration = declarationOf(*instruction.getFunction());
    if (!declaration)
      return {};
    const SourceLocation start = sources.getExpansionLoc(declaration->getBeginLoc());
    const SourceLocation end = sources.getExpansionLoc(declaration->getEndLoc());
    const llvm::DebugLoc &place = instruction.getDebugLoc();
    if (place && start.isValid() && end.isValid())
      for (unsigned line = sources.getExpansionLineNumber(start),
                    last = sources.getExpansionLineNumber(end);
           line <= last; ++line) {
        const SourceLocation candidate =
            sources.translateLineCol(sources.getFileID(start), line, std::max(place.getCol(), 1U));
        if (sources.getPresumedLineNumber(candidate) == place.getLine())
          return candidate;
      }
    return declaration->getLocation();
  }

  bool isUserCode(SourceLocation location) const {
    return location.isValid() && !sources.isInSystemHeader(location);
  }

  /// From the root down, without the SYCL headers' own way into the user's function object.
  std::vector<Frame> currentFrames() const {
    std::vector<Frame> frames;
    for (const Instruction *step : path) {
      const clang::FunctionDecl *declaration = declarationOf(*step->getFunction());
      const bool isWayIn =
          frames.empty() && declaration && outermostNamespaceOf(*declaration) == "sycl";
      if (!isWayIn || step == path.back())
        frames.push_back({step->getFunction(), locationOf(*step)});
    }
    return frames;
  }

  void recordCallPath(Function &callee) {
    std::string text;
    bool isFirst = true;
    for (const auto &[function, location] : currentFrames()) {
      const SourceRange place = positionOf(sources, location);
      const std::string name = std::exchange(isFirst, false) && root->kernel
                                   ? "kernel " + root->kernel->record.displayName
                                   : plainNameOf(*function);
      text += recordedFileName(context, place.file) + ":" + std::to_string(place.line) + ":" +
              std::to_string(place.column) + ": " + name + "\n";
    }
    callee.addFnAttr(CallPathAttribute, text);
  }

  void refuse(const std::string &fault) { report(fault, currentFrames()); }

  /// The error points at the innermost place in the user's own code; notes lead to it and on.
  void report(const std::string &fault, llvm::ArrayRef<Frame> frames) {
    size_t blamed = frames.size() - 1;
    while (blamed > 0 && !isUserCode(frames[blamed].location))
      --blamed;
    const SourceLocation location = frames[blamed].location;
    // One expression is many instructions, and one call into a library may meet many faults.
    const SourceRange place = positionOf(sources, location);
    if (!reported.insert(place.file + ":" + std::to_string(place.line) + fault.substr(0, 12))
             .second)
      return;

    clang::DiagnosticsEngine &engine = context.getDiagnostics();
    reportError(engine, location, "device code cannot " + fault);
    if (blamed + 1 != frames.size())
      reportNote(engine, frames.back().location,
                 "the call leads to " + nameOf(*frames.back().function) + ", which does so here");
    for (size_t index = blamed; index > 0; --index)
      if (isUserCode(frames[index - 1].location) || isUserCode(frames[index].location))
        reportNote(engine, frames[index - 1].location,
                   nameOf(*frames[index].function) + " is called here");
    if (root->kernel)
      reportNote(engine, root->kernel->location,
                 "in kernel '" + root->kernel->record.displayName + "'");
    else
      reportNote(engine, declarationOf(*root->function)->getLocation(),
                 "in the SYCL_EXTERNAL function " + nameOf(*root->function));
  }

  clang::ASTContext &context;
  const clang::SourceManager &sources;
  clang::CodeGenerator &generator;
  const DeviceRoot *root = nullptr;
  /// The calls from the root down, then the instruction being checked.
  std::vector<const Instruction *> path;
  llvm::DenseSet<const Function *> visited, active;
  llvm::DenseSet<const llvm::GlobalVariable *> legalVariables;
  llvm::StringSet<> reported;
};

} // namespace

void checkDeviceCode(clang::ASTContext &context, clang::CodeGenerator &generator,
                     llvm::ArrayRef<DeviceRoot> roots) {
  Checker checker(context, generator);
  for (const DeviceRoot &root : roots)
    checker.check(root);
}

} // namespace dpcxx::frontend
