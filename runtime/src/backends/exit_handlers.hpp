#pragma once

namespace dpcxx::runtime {

/// Keeps the exit handlers that a library from `dlopen` registers from now on from ever running.
///
/// A driver shuts down in such a handler, which would run before the destructor of every static
/// object that is older than the first queue, and those may still need the device. Nothing is lost
/// without it: the runtime finishes all streams, and the system frees the rest. Starting the driver
/// before those objects instead would cost every program its start, and its use in forked children.
void ignoreExitHandlersOf(void *library);

} // namespace dpcxx::runtime
