#pragma once

#include <dlfcn.h>
#include <sys/auxv.h>

namespace dpcxx::runtime {

/// Whether the address is in the executable, which unlike a library is never unmapped.
inline bool isInMainProgram(const void *address) {
  Dl_info own, program;
  return dladdr(address, &own) && dladdr(reinterpret_cast<void *>(getauxval(AT_PHDR)), &program) &&
         own.dli_fbase == program.dli_fbase;
}

} // namespace dpcxx::runtime
