#include "wrapper/image_format.hpp"

#include "runtime/abi/spirv_entry.hpp"
#include "toolchains/targets/spirv/linker.hpp"
#include "toolchains/targets/spirv/translator.hpp"

#include <llvm/BinaryFormat/Magic.h>

namespace dpcxx::spirv {
namespace {

class SpirVModules : public ImageFormat {
  using ImageFormat::ImageFormat;

  llvm::Expected<std::string> link(llvm::ArrayRef<llvm::StringRef> parts) const override {
    return parts.size() == 1 ? parts.front().str() : linkModules(parts);
  }

  llvm::Expected<std::unique_ptr<llvm::Module>>
  readModule(llvm::StringRef code, llvm::StringRef reader,
             llvm::LLVMContext &context) const override {
    if (llvm::identify_magic(code) != llvm::file_magic::spirv_object)
      return llvm::createStringError("it is neither SPIR-V nor bitcode");
    return readSpirV(code, reader, context);
  }
};

const SpirVModules Format({.target = "spir64",
                           .name = "spirv",
                           .extension = ".spv",
                           .number = abi::SpirVFormat,
                           .kind = llvm::object::IMG_SPIRV});

} // namespace
} // namespace dpcxx::spirv
