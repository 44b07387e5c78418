#include "wrapper/image_format.hpp"

#include "runtime/abi/intel_image.hpp"

namespace dpcxx::intel {
namespace {

class Archives : public ImageFormat {
  using ImageFormat::ImageFormat;

  /// Until it is linked, the code is plain SPIR-V.
  llvm::Expected<std::unique_ptr<llvm::Module>>
  readModule(llvm::StringRef code, llvm::StringRef reader,
             llvm::LLVMContext &context) const override {
    return llvm::cantFail(ImageFormat::of("spir64")).readModule(code, reader, context);
  }
};

const Archives Format({.target = "spir64_gen",
                       .name = "intel-archive",
                       .extension = ".a",
                       .number = abi::IntelGpuFormat,
                       .kind = llvm::object::IMG_Object});

} // namespace
} // namespace dpcxx::intel
