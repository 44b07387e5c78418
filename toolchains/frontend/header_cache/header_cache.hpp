// The header cache starts a pass from a precompiled <sycl/sycl.hpp>, as if the file began with
// that include. `HoistingMonitor` then checks that moving the include up changed nothing.
#pragma once

#include "toolchains/frontend/header_cache/entry.hpp"
#include "toolchains/frontend/header_cache/toolchain.hpp"
#include "toolchains/frontend/pass.hpp"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace dpcxx::frontend {

class Session;

struct CachedHeaders {
  HeaderToolchain toolchain;
  HeaderEntry entry;
  bool isNew = false;

  /// Makes a session, which has not run yet, start from the entry.
  void applyTo(Session &) const;
};

/// Finds or builds the entry for a compile. The error says why the cache cannot serve it.
/// `onFill` is called before an entry is built.
llvm::Expected<CachedHeaders> acquireHeaders(llvm::StringRef cacheFolder,
                                             llvm::ArrayRef<std::string> arguments,
                                             const clang::CompilerInvocation &, const PassOptions &,
                                             llvm::function_ref<void()> onFill);

} // namespace dpcxx::frontend
