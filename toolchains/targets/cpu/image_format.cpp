// CPU images have no bytes of their own: their code is in the program's text section.
#include "wrapper/image_format.hpp"

#include "runtime/abi/cpu_kernel.hpp"

namespace dpcxx::cpu {

static const ImageFormat Format({.target = "native_cpu",
                                 .name = "host",
                                 .number = abi::HostCodeFormat,
                                 .kind = llvm::object::IMG_Object,
                                 .hostEntryPrefix = "__dpcxx_cpu_"});

} // namespace dpcxx::cpu
