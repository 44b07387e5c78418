// The driver's compiler, which is ptxas as a library.
#pragma once

#include "runtime/src/backends/cuda/driver_api.hpp"

#include <functional>
#include <string>

namespace dpcxx::runtime::cuda {

/// The compiler's static objects are destroyed at exit, before those of the program that are older.
/// So a program whose destructors may need it must open it before it makes them.
void openCompiler();

/// Loads a fatbinary, machine code or PTX into the current context. Throws `errc::build`, with the
/// driver's log and the result of `describe`.
opaque::Module *loadModule(const void *image, bool isPtx,
                           const std::function<std::string()> &describe);

/// Machine code for the current context's device; empty if the driver makes none. Unlike loading,
/// this does not wait for the device.
std::string assemble(const std::string &ptx);

/// Runs jobs one at a time, on a thread that lives only while there are some. As the program exits,
/// the running one is waited for and the others are dropped. While the compiler is not open, which
/// takes milliseconds, they wait for `startCompiling` on one of the program's own threads.
void compileInBackground(std::function<void()>);
void startCompiling();

} // namespace dpcxx::runtime::cuda
