// The user's functions that run on the host: host tasks and native commands.
#pragma once

#include "runtime/src/commands/bindings.hpp"

#include <sycl/interop_handle.hpp>

#include <functional>
#include <map>
#include <memory>

namespace dpcxx::runtime {

struct HostTask {
  std::shared_ptr<sycl::detail::host_function> function;

  /// If not, even accessors with `target::device` give it the host's copy.
  bool wantsDeviceMemory() const { return function->takes_interop_handle(); }
  /// Runs the function on this thread, and waits for what it puts into the stream.
  void issue(Timeline &, const Bindings &) const;
};

/// Its function only puts work into the stream, and so need not wait for what is ahead of that.
struct NativeCommand {
  std::shared_ptr<sycl::detail::host_function> function;

  void issue(Timeline &, const Bindings &) const;
};

/// That of the native command whose function this thread is in, or null.
Timeline *timelineOfNativeCommand();

/// What an `interop_handle` refers to, during one call of such a function.
struct NativeAccess {
  void call(sycl::detail::host_function &);
  /// Throws unless the back end is the timeline's.
  Timeline &timelineOf(sycl::backend) const;
  /// The native object for an accessor's memory. `make` is called the first time.
  void *viewOf(const sycl::detail::accessor_handle &,
               const std::function<std::shared_ptr<void>(void *address, size_t size)> &make);

  Timeline &timeline;
  const Bindings &bindings;
  /// By the index of the accessor in `bindings`.
  std::map<size_t, std::shared_ptr<void>> nativeMemory = {};
  bool usesStream = false;
};

} // namespace dpcxx::runtime
