#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace dpcxx {

/// The byte arrays that an LTO object places in a section. LLVM's IR reader can crash on a damaged
/// file, and this runs in the driver's own process, so it reads only the bitstream's records.
llvm::Expected<std::vector<std::string>> readBitcodeSection(llvm::StringRef bitcode,
                                                            llvm::StringRef section);

} // namespace dpcxx
