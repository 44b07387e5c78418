// A driver's compiler has static objects. Exit destroys them before any older ones of the program,
// whose destructors would then crash or hang in the compiler. Exit handlers run in reverse order,
// so one that is registered after the compiler has run tells us before its objects go.
#pragma once

namespace dpcxx::runtime::opencl {

/// To be called after a driver was loaded or has compiled.
void noteCompilerUse();

/// Throws if exit has got as far as the compiler's objects.
void requireCompiler();

} // namespace dpcxx::runtime::opencl
