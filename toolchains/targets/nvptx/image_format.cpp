// NVIDIA's tools read only uncompressed fatbinaries, in a section of their own.
#include "wrapper/image_format.hpp"

#include "runtime/abi/cuda_kernel.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/Endian.h>

namespace dpcxx::nvptx {
namespace {

class Fatbinaries : public ImageFormat {
  using ImageFormat::ImageFormat;

  std::vector<llvm::StringRef> splitSection(llvm::StringRef section) const override {
    constexpr llvm::StringLiteral Magic = "\x50\xed\x55\xba";
    constexpr size_t HeaderSize = 16, PayloadSizeOffset = 8;
    std::vector<llvm::StringRef> fatbinaries;
    while ((section = section.substr(section.find(Magic))).size() >= HeaderSize) {
      const uint64_t size = llvm::support::endian::read64le(section.data() + PayloadSizeOffset);
      fatbinaries.push_back(
          section.take_front(HeaderSize + std::min<uint64_t>(size, section.size())));
      section = section.drop_front(fatbinaries.back().size());
    }
    return fatbinaries;
  }

  /// In a linked program, cuobjdump goes by the descriptors that nvcc's objects have.
  llvm::GlobalVariable *describe(llvm::GlobalVariable &code) const override {
    constexpr uint32_t Magic = 0x466243b1, Version = 1;
    llvm::IRBuilder<> builder(code.getContext());
    llvm::Constant *value =
        llvm::ConstantStruct::getAnon({builder.getInt32(Magic), builder.getInt32(Version), &code,
                                       llvm::ConstantPointerNull::get(builder.getPtrTy())});
    auto *descriptor =
        new llvm::GlobalVariable(*code.getParent(), value->getType(), /*isConstant=*/true,
                                 llvm::GlobalValue::PrivateLinkage, value);
    descriptor->setSection(".nvFatBinSegment");
    descriptor->setAlignment(llvm::Align(8));
    return descriptor;
  }
};

const Fatbinaries Format({.target = "nvptx64",
                          .name = "fatbinary",
                          .extension = ".fatbin",
                          .number = abi::FatbinaryFormat,
                          .kind = llvm::object::IMG_Fatbinary,
                          .codeSection = ".nv_fatbin"});

} // namespace
} // namespace dpcxx::nvptx
