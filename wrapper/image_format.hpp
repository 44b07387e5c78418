// How one target's code is stored in objects and programs. Each target defines one of these at
// namespace scope, in its own folder.
#pragma once

#include "runtime/abi/image_table.hpp"

#include <llvm/IR/Module.h>
#include <llvm/Object/OffloadBinary.h>

#include <vector>

namespace dpcxx {

class ImageFormat {
public:
  /// Released files hold all of these, so none may change.
  struct Traits {
    llvm::StringRef target;
    /// What `inspect` calls it, and the extension of the files that it extracts.
    llvm::StringRef name, extension;
    abi::ImageFormat number;
    llvm::object::ImageKind kind;
    /// If set, the code is linked like the host's, and this comes before a kernel's entry point.
    llvm::StringRef hostEntryPrefix;
    /// If set, uncompressed code is not in its record but in this section, where the vendor's
    /// tools look.
    llvm::StringRef codeSection;
  };

  explicit ImageFormat(Traits);
  virtual ~ImageFormat() = default;

  static llvm::ArrayRef<const ImageFormat *> all();
  static llvm::Expected<const ImageFormat &> of(llvm::StringRef target);

  const Traits traits;

  bool isHostCode() const { return !traits.hostEntryPrefix.empty(); }

  /// Makes one image from the code of its parts. Only a format that overrides this takes several.
  virtual llvm::Expected<std::string> link(llvm::ArrayRef<llvm::StringRef> parts) const;

  /// The images in the contents of `codeSection`, which may also hold those of other compilers.
  virtual std::vector<llvm::StringRef> splitSection(llvm::StringRef) const { return {}; }
  /// What else the vendor's tools need to find `code` in that section; the wrapper keeps it.
  virtual llvm::GlobalVariable *describe(llvm::GlobalVariable & /*code*/) const { return nullptr; }

  /// Turns code that is not linked yet back into IR. `reader` is `Target::moduleReader`.
  virtual llvm::Expected<std::unique_ptr<llvm::Module>>
  readModule(llvm::StringRef code, llvm::StringRef reader, llvm::LLVMContext &) const;
};

} // namespace dpcxx
