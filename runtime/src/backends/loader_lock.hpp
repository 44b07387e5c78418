#pragma once

namespace dpcxx::runtime {

/// False on the runtime's workers. A thread holds the dynamic loader's lock while it waits for them
/// in a library's constructor or in `dlclose`, so they must not open a library.
inline constinit thread_local bool mayTakeLoaderLock = true;

} // namespace dpcxx::runtime
