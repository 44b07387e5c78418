#include "toolchains/device/link/library_functions.hpp"
#include "toolchains/device/link/linked_units.hpp"
#include "toolchains/device/passes/image_tools.hpp"
#include "toolchains/device/post_link/passes.hpp"
#include "toolchains/device/post_link/references.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Regex.h>

namespace dpcxx {

static std::string readableName(const llvm::GlobalValue &value) {
  return llvm::demangle(originalNameOf(value));
}

static bool isProvided(const llvm::GlobalValue &declaration) {
  const auto *variable = llvm::dyn_cast<llvm::GlobalVariable>(&declaration);
  return isProvidedByTarget(declaration.getName()) ||
         (variable && variable->hasAttribute(VariableAttribute));
}

static llvm::StringRef callPathOf(const Reference &reference) {
  const auto *call = llvm::dyn_cast_or_null<llvm::CallBase>(reference.site);
  return call ? call->getFnAttr(CallPathAttribute).getValueAsString() : "";
}

/// One note for each "file:line:column: function" of the front end's text.
static void appendCallPath(llvm::StringRef text, std::vector<Diagnostic> &notes) {
  const llvm::Regex pattern("^(.*):([0-9]+):([0-9]+): (.*)$");
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    llvm::SmallVector<llvm::StringRef> parts;
    if (!pattern.match(line, &parts))
      continue;
    Diagnostic note{.severity = Severity::Note,
                    .message = "called from '" + parts[4].str() + "'",
                    .range = {.file = parts[1].str()}};
    llvm::to_integer(parts[2], note.range.line, 10);
    llvm::to_integer(parts[3], note.range.column, 10);
    notes.push_back(std::move(note));
  }
}

namespace {

/// Searches depth first from each kernel, so that the stack is the call path.
class Checker {
public:
  void checkKernel(llvm::Function &function) {
    kernel = &function;
    visit(function);
  }

  std::vector<Diagnostic> errors;

private:
  void visit(llvm::GlobalValue &value) {
    if (const auto [state, isNew] = isOnPath.try_emplace(&value, true); !isNew) {
      if (state->second && isCallCycleTo(value))
        report("device code cannot recurse, but '" + readableName(value) +
               "' calls itself through another file");
      return;
    }
    if (value.isDeclaration() && !isProvided(value))
      reportUndefined(value);
    for (const Reference &reference : referencesOf(value)) {
      path.push_back(reference);
      visit(*reference.target);
      path.pop_back();
    }
    isOnPath[&value] = false;
  }

  /// Tables may point to one another and to functions; only calls make recursion.
  bool isCallCycleTo(const llvm::GlobalValue &start) const {
    for (const Reference &step : llvm::reverse(path)) {
      const auto *call = llvm::dyn_cast_or_null<llvm::CallBase>(step.site);
      if (!call || call->getCalledOperand() != step.target)
        return false;
      if (call->getFunction() == &start)
        break;
    }
    return true;
  }

  void reportUndefined(const llvm::GlobalValue &value) {
    const bool isFunction = llvm::isa<llvm::Function>(value);
    report(std::string("undefined ") + (isFunction ? "function" : "variable") + " '" +
           readableName(value) + "' in device code; " +
           (isFunction ? "mark its definition SYCL_EXTERNAL, and have that file in this device link"
                       : "define it in the file whose kernels use it"));
  }

  void report(std::string message) {
    std::vector<Diagnostic> calls;
    for (const Reference &step : path)
      appendCallPath(callPathOf(step), calls);
    // Where the front end left no positions, the module still has the names.
    if (calls.empty())
      for (const Reference &step : llvm::drop_end(path))
        calls.push_back({.severity = Severity::Note,
                         .message = "called from '" + readableName(*step.target) + "'"});
    const KernelRecord record = getKernelRecord(*kernel).value_or(KernelRecord());
    const SourceRange kernelRange{record.file, record.line, record.column};
    Diagnostic error{.message = std::move(message),
                     .range = callPathOf(path.back()).empty() || calls.empty() ? kernelRange
                                                                               : calls.back().range,
                     .notes = {calls.rbegin(), calls.rend()}};
    error.notes.push_back({.severity = Severity::Note,
                           .message = "in the kernel '" + record.displayName + "'",
                           .range = kernelRange});
    errors.push_back(std::move(error));
  }

  llvm::Function *kernel = nullptr;
  std::vector<Reference> path;
  llvm::DenseMap<const llvm::GlobalValue *, bool> isOnPath;
};

} // namespace

std::vector<Diagnostic> checkKernels(llvm::Module &module) {
  Checker checker;
  for (llvm::Function *kernel : kernelsOf(module))
    checker.checkKernel(*kernel);
  return std::move(checker.errors);
}

} // namespace dpcxx
