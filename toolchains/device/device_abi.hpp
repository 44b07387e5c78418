// What the passes that serve all targets must know of the IR of one. A target that differs from the
// defaults defines an object of its own subclass at namespace scope.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace dpcxx {

class DeviceAbi {
public:
  static const DeviceAbi &of(const llvm::Module &);

  virtual ~DeviceAbi() = default;

  /// The address space of the pointers that SYCL code passes around.
  virtual unsigned genericAddressSpace() const { return 0; }
  /// Of functions other than kernels.
  virtual llvm::CallingConv::ID callingConvention() const { return llvm::CallingConv::C; }
  /// Whether LLVM's idea of the triple's C library is true, so that it may add calls to that.
  virtual bool hasKnownLibrary() const { return true; }

  /// Whether the driver fills specialization constants in. Otherwise kernels read them from memory.
  virtual bool hasSpecializationConstants() const { return false; }
  /// The value of the constant `id`, which has 8 or 32 bits.
  virtual llvm::Value *specializationConstant(llvm::IRBuilderBase &, uint32_t /*id*/,
                                              llvm::Constant *defaultValue) const {
    return defaultValue;
  }

protected:
  /// Makes this object the one for modules of that architecture.
  explicit DeviceAbi(llvm::Triple::ArchType);

private:
  DeviceAbi() = default;
};

} // namespace dpcxx
