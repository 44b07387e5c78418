#pragma once

#include "runtime/src/commands/bindings.hpp"

#include <sycl/interop_handle.hpp>

#include <map>
#include <memory>

namespace dpcxx::runtime {

class HostTask {
public:
  explicit HostTask(sycl::detail::host_function *function) : function(function) {}

  /// If not, even accessors with `target::device` give it the host's copy.
  bool wantsDeviceMemory() const { return function->takes_interop_handle(); }
  /// Runs the function on this thread.
  void issue(Timeline &, const Bindings &);

private:
  friend class sycl::interop_handle;
  /// Throws unless the back end is the timeline's.
  Timeline &timelineOf(sycl::backend) const;

  std::unique_ptr<sycl::detail::host_function> function;
  Timeline *timeline = nullptr;
  const Bindings *bindings = nullptr;
  /// By the index of the accessor in `bindings`.
  std::map<size_t, std::shared_ptr<void>> nativeMemory;
  bool usesStream = false;
};

} // namespace dpcxx::runtime
