#include "wrapper/image_format.hpp"

namespace dpcxx::toy {

static const ImageFormat Format({.target = "toy",
                                 .name = "listing",
                                 .extension = ".txt",
                                 .number = abi::ImageFormat{1000},
                                 .kind = llvm::object::IMG_Object});

} // namespace dpcxx::toy
