#include "wrapper/image_format.hpp"

namespace dpcxx {

static std::vector<const ImageFormat *> &registered() {
  static std::vector<const ImageFormat *> formats;
  return formats;
}

ImageFormat::ImageFormat(Traits traits) : traits(traits) { registered().push_back(this); }

llvm::ArrayRef<const ImageFormat *> ImageFormat::all() { return registered(); }

llvm::Expected<const ImageFormat &> ImageFormat::of(llvm::StringRef target) {
  for (const ImageFormat *format : all())
    if (format->traits.target == target)
      return *format;
  return llvm::createStringError("unknown target '" + target + "'");
}

llvm::Expected<std::unique_ptr<llvm::Module>>
ImageFormat::readModule(llvm::StringRef, llvm::StringRef, llvm::LLVMContext &) const {
  return llvm::createStringError("the device code for " + traits.target + " is not bitcode");
}

llvm::Expected<std::string> ImageFormat::link(llvm::ArrayRef<llvm::StringRef> parts) const {
  if (parts.size() != 1)
    return llvm::createStringError("an image for " + traits.target + " must have one part");
  return parts.front().str();
}

} // namespace dpcxx
