// A part is cached by its bytes, so they must not show what else its file holds or where in the
// file its code stands. Names do show that: Clang numbers lambdas and strings through a scope or a
// file, and a kernel's symbol depends on its line and on its unit's id.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include <string>
#include <vector>

namespace dpcxx {

/// Names what is private to a part by its place there. It remembers what it learns of each
/// function.
class StableNames {
public:
  /// `library` is the bitcode of the target's device library.
  explicit StableNames(llvm::StringRef library) : library(library) {}

  /// For the copy of a definition that no other module will see. A function keeps its bare name,
  /// for profilers and messages.
  std::string nameOf(const llvm::GlobalValue &, size_t place);

  /// Makes the map number the classes in these values' alias information, one to one.
  void numberClasses(llvm::ArrayRef<llvm::GlobalValue *>, llvm::ValueToValueMapTy &);

private:
  const std::string &bareNameOf(const llvm::Function &);
  const std::vector<llvm::MDString *> &classesOf(const llvm::Function &);
  bool isPrivateClass(const llvm::MDString &);

  llvm::StringRef library;
  llvm::ItaniumPartialDemangler demangler;
  llvm::DenseMap<const llvm::Function *, std::string> bareNames;
  llvm::DenseMap<const llvm::Function *, std::vector<llvm::MDString *>> classes;
  llvm::DenseMap<const llvm::MDString *, bool> privateClasses;
};

struct NamedPart {
  std::string bitcode;
  /// The name of each kernel in the bitcode.
  std::vector<std::string> entries;
};

/// Writes a finished part. Its kernels, the copies of `originals`, are named by a hash of all its
/// other bytes and of `codeOptions`, and their records keep only what a back end needs.
NamedPart nameByContent(llvm::Module &part, llvm::ArrayRef<llvm::Function *> originals,
                        llvm::ArrayRef<std::string> codeOptions);

} // namespace dpcxx
