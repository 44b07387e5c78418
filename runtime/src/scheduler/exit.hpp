// What becomes of pending commands as the process exits, or as a library is closed.
#pragma once

namespace dpcxx::runtime {

/// Makes this process finish its commands as it exits. A forked child does so only once it has
/// submitted one itself.
void finishCommandsAtExit();
bool ownsCommands();
/// For each host task, which may call `exit` while a static object is to wait for it.
void renewExitHandler();

/// To be called as `exit` starts, before any static object is destroyed.
void beginExit() noexcept;
bool isExiting();
/// For the end of a wait. If that is because a host task has called `exit`, the main thread stops
/// here for good: it would go on without the task's results, and then exit a second time.
void yieldToExit();

/// Waits for the kernels and host tasks of the library with this `__dso_handle`, unless a host
/// accessor holds them back.
void finishCommandsOf(const void *library) noexcept;

} // namespace dpcxx::runtime
