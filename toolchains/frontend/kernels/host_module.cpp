#include "toolchains/frontend/kernels/host_module.hpp"

#include "runtime/abi/image_table.hpp"
#include "support/digest.hpp"

#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace dpcxx::frontend {

using llvm::Constant;
using llvm::GlobalVariable;

constexpr llvm::StringLiteral HandleMark = "dpcxx-handle", VariableMark = "dpcxx-variable",
                              FileLocalMark = "dpcxx-file-local";

static void mark(GlobalVariable &global, llvm::StringRef kind, llvm::StringRef symbol,
                 bool isFileLocal) {
  global.addAttribute(kind, symbol);
  if (isFileLocal)
    global.addAttribute(FileLocalMark);
}

/// The static variable in a handle function, or null if no generated code calls the function.
static GlobalVariable *handleOf(const Kernel &kernel, clang::CodeGenerator &generator) {
  for (const clang::Decl *member : kernel.instance->decls())
    if (const auto *variable = dyn_cast<clang::VarDecl>(member);
        variable && variable->isStaticLocal())
      return generator.GetModule()->getNamedGlobal(generator.GetMangledName(variable));
  return nullptr;
}

std::vector<Kernel> generateHostModule(clang::ASTContext &context, clang::CodeGenerator &generator,
                                       const OffloadedCode &code,
                                       llvm::function_ref<bool()> finish) {
  // The runtime must know of a variable even if only kernels use it.
  for (const clang::VarDecl *variable : code.variables)
    if (isSharedVariable(*variable))
      generator.GetAddrOfGlobal(variable, /*isForDefinition=*/false);
  if (!finish())
    return {};

  std::vector<Kernel> submitted;
  for (const Kernel &kernel : code.kernels)
    if (GlobalVariable *handle = handleOf(kernel, generator)) {
      mark(*handle, HandleMark, kernel.symbol, kernel.record.fileLocal);
      submitted.push_back(kernel);
    }
  for (const Kernel &name : findKernelNames(context))
    if (GlobalVariable *handle = handleOf(name, generator))
      mark(*handle, HandleMark, name.record.name, name.record.fileLocalName);
  for (GlobalVariable &global : generator.GetModule()->globals()) {
    const auto *variable =
        dyn_cast_or_null<clang::VarDecl>(generator.GetDeclForMangledName(global.getName()));
    if (variable && !global.isDeclarationForLinker() && isSharedVariable(*variable))
      mark(global, VariableMark, symbolOf(*variable), !variable->isExternallyVisible());
  }
  return submitted;
}

std::string fingerprintOf(const llvm::Module &module, llvm::StringRef bitcode) {
  std::vector<llvm::StringRef> names;
  for (const llvm::GlobalValue &global : module.global_values())
    if (global.hasExternalLinkage() && !global.isDeclaration())
      names.push_back(global.getName());
  llvm::sort(names);
  // Files that only register themselves have no name that the linker would keep apart.
  return digest(names.empty() ? bitcode : llvm::join(names, llvm::StringRef("", 1)));
}

static GlobalVariable *addConstant(llvm::Module &module, Constant *value, llvm::StringRef name) {
  return new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                            GlobalVariable::PrivateLinkage, value, name);
}

/// Adds a function that passes `table` to the runtime's function of the given name.
static llvm::Function *addRuntimeCall(llvm::Module &module, llvm::StringRef callee,
                                      Constant *table) {
  llvm::LLVMContext &context = module.getContext();
  llvm::Type *voidType = llvm::Type::getVoidTy(context);
  llvm::Function *function = llvm::Function::createWithDefaultAttr(
      llvm::FunctionType::get(voidType, false), llvm::Function::InternalLinkage, 0,
      callee + ".caller", &module);
  auto *block = llvm::BasicBlock::Create(context, "", function);
  llvm::CallInst::Create(module.getOrInsertFunction(callee, voidType, table->getType()), {table},
                         "", block);
  llvm::ReturnInst::Create(context, block);
  return function;
}

/// Builds an `abi::VariableTable` of the given `abi::Variable` values.
static void registerVariables(llvm::Module &module, llvm::ArrayRef<Constant *> variables) {
  llvm::LLVMContext &context = module.getContext();
  auto *owner = cast<GlobalVariable>(
      module.getOrInsertGlobal("__dso_handle", llvm::Type::getInt8Ty(context)));
  owner->setVisibility(GlobalVariable::HiddenVisibility);
  llvm::IntegerType *word = llvm::Type::getInt32Ty(context);
  Constant *array = llvm::ConstantArray::get(
      llvm::ArrayType::get(variables.front()->getType(), variables.size()), variables);
  Constant *table = addConstant(
      module,
      llvm::ConstantStruct::getAnon({llvm::ConstantInt::get(word, abi::ImageTableVersion),
                                     llvm::ConstantInt::get(word, variables.size()),
                                     addConstant(module, array, "dpcxx.variables"), owner}),
      "dpcxx.variable_table");
  constexpr int BeforeUserCode = 1;
  llvm::appendToGlobalCtors(module, addRuntimeCall(module, "__dpcxx_register_variables_v2", table),
                            BeforeUserCode);
  llvm::appendToGlobalDtors(
      module, addRuntimeCall(module, "__dpcxx_unregister_variables_v2", table), BeforeUserCode);
}

/// Empty for a global without one.
static llvm::StringRef markOf(const GlobalVariable &global) {
  for (const llvm::StringRef kind : {HandleMark, VariableMark})
    if (global.hasAttribute(kind))
      return kind;
  return "";
}

std::vector<KernelTable::Symbol> takeSymbols(llvm::Module &module) {
  std::vector<KernelTable::Symbol> symbols;
  for (GlobalVariable &global : module.globals())
    if (const llvm::StringRef kind = markOf(global); !kind.empty()) {
      symbols.push_back(
          {global.getAttribute(kind).getValueAsString().str(), global.hasAttribute(FileLocalMark)});
      global.addAttribute(kind, std::to_string(symbols.size() - 1));
    }
  return symbols;
}

SymbolText::SymbolText(llvm::ArrayRef<KernelTable::Symbol> symbols, llvm::StringRef unitId) {
  for (const auto &[text, isFileLocal] : symbols) {
    offsets.push_back(bytes.size());
    bytes += isFileLocal && !unitId.empty() ? qualifyWithUnit(text, unitId) : text;
    bytes += '\0';
  }
}

GlobalVariable *resolveSymbols(llvm::Module &module, const SymbolText &symbols) {
  if (symbols.offsets.empty())
    return nullptr;
  llvm::LLVMContext &context = module.getContext();
  GlobalVariable *all = addConstant(
      module, llvm::ConstantDataArray::getString(context, symbols.bytes, /*AddNull=*/false),
      "dpcxx.symbols");
  std::vector<Constant *> variables;
  for (GlobalVariable &global : module.globals()) {
    const llvm::StringRef kind = markOf(global);
    size_t index = 0;
    if (kind.empty() || !llvm::to_integer(global.getAttribute(kind).getValueAsString(), index))
      continue;
    assert(index < symbols.offsets.size() && "the table belongs to the module");
    Constant *text = llvm::ConstantExpr::getInBoundsGetElementPtr(
        llvm::Type::getInt8Ty(context), all,
        llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), symbols.offsets[index]));
    if (kind == HandleMark) {
      Constant *handle = global.getInitializer();
      global.setInitializer(llvm::ConstantStruct::get(
          cast<llvm::StructType>(handle->getType()),
          {text, handle->getAggregateElement(1U), handle->getAggregateElement(2U)}));
    } else {
      const uint64_t size = module.getDataLayout().getTypeAllocSize(global.getValueType());
      variables.push_back(llvm::ConstantStruct::getAnon(
          {text, &global, llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), size)}));
    }
  }
  if (!variables.empty())
    registerVariables(module, variables);
  return all;
}

} // namespace dpcxx::frontend
