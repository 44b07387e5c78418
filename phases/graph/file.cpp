#include "phases/graph/file.hpp"

namespace dpcxx {

static std::pair<llvm::StringRef, llvm::StringRef> nameAndExtension(FileType type) {
  switch (type) {
  case FileType::None:
    break;
  case FileType::Source:
    return {"c++", ".cpp"};
  case FileType::Preprocessed:
    return {"c++-cpp-output", ".ii"};
  case FileType::Includes:
    return {"dependencies", ".includes"};
  case FileType::Dependencies:
    return {"dependencies", ".d"};
  case FileType::Pch:
    return {"precompiled-header", ".pch"};
  case FileType::Ir:
    return {"ir", ".bc"};
  case FileType::IrText:
    return {"ir", ".ll"};
  case FileType::KernelTable:
    return {"kernel-table", ".kernels"};
  case FileType::Package:
    return {"ir", ".offload"};
  case FileType::Assembly:
    return {"assembler", ".s"};
  case FileType::Object:
    return {"object", ".o"};
  case FileType::Archive:
    return {"archive", ".a"};
  case FileType::Units:
    return {"ir", ".units"};
  case FileType::Properties:
    return {"properties", ".properties"};
  case FileType::SpirV:
    return {"spirv", ".spv"};
  case FileType::Ptx:
    return {"assembler", ".ptx"};
  case FileType::Cubin:
    return {"object", ".cubin"};
  case FileType::Fatbinary:
    return {"cuda-fatbin", ".fatbin"};
  case FileType::Image:
    return {"image", ".out"};
  }
  return {"none", ""};
}

llvm::StringRef nameOf(FileType type) { return nameAndExtension(type).first; }

llvm::StringRef extensionOf(FileType type) { return nameAndExtension(type).second; }

} // namespace dpcxx
