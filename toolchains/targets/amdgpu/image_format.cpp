#include "wrapper/image_format.hpp"

#include "runtime/abi/hip_kernel.hpp"

namespace dpcxx::amdgpu {

static const ImageFormat Format({.target = "amdgcn",
                                 .name = "code object",
                                 .extension = ".hsaco",
                                 .number = abi::CodeObjectFormat,
                                 .kind = llvm::object::IMG_Object});

} // namespace dpcxx::amdgpu
