// Finds and opens the HIP library.
#pragma once

#include "runtime/src/backends/hip/library_api.hpp"

#include <string>

namespace dpcxx::runtime::hip {

/// Valid once `loadLibrary` has returned. Its functions differ from the library's own in two ways:
/// - A failure is not left for the program's next `hipGetLastError`, as ROCm 7 would have it.
/// - Once the library's static objects die, they return `Deinitialized` instead of crashing.
extern Library library;

/// Whether the kernel's driver is there, or DPCXX_HIP_LIBRARY names a library. Opens nothing.
bool mayHaveGpu();

/// Opens the library, which does not start it. It then outlives every younger static object.
void keepLibraryUntilExit();

/// Opens and starts the library. Throws the reason if it cannot.
void loadLibrary();

/// Such as "HIP 6.3".
std::string libraryVersion();

} // namespace dpcxx::runtime::hip
