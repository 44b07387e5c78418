// This folder is what the back ends share whose drivers have contexts, streams, events, modules and
// graphs of the same kind. Each fills in a `Driver`, with its library's own function where that has
// the right form and with an adapter where not. Device addresses are pointers.
#pragma once

#include "runtime/src/backends/backend.hpp"

#include <atomic>
#include <cstddef>
#include <string>

namespace dpcxx::runtime::gpu {

/// The driver's objects, which only it can look into.
namespace opaque {
struct Context;
struct Module;
struct Function;
struct Stream;
struct Event;
struct Graph;
struct GraphInstance;
struct GraphNode;
} // namespace opaque

// The drivers agree on the numbers here.

enum class Status : int {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  Deinitialized = 4,
  NotReady = 600,
  LaunchOutOfResources = 701,
  PeerAccessAlreadyEnabled = 704,
  PeerAccessNotEnabled = 705,
  NotSupported = 801,
};

enum class FunctionAttribute : int {
  MaxThreadsPerBlock = 0,
  StaticSharedSize = 1,
  LocalSize = 3,
  Registers = 4,
  MaxDynamicSharedSize = 8,
};

enum class Advice : int {
  SetPreferredLocation = 3,
  UnsetPreferredLocation = 4,
  SetAccessedBy = 5,
  UnsetAccessedBy = 6
};

enum class PointerAttribute : int { MemoryType = 2 };

inline constexpr int HostDevice = -1;
inline constexpr unsigned StreamNonBlocking = 1, EventDisableTiming = 2, MemoryAttachGlobal = 1,
                          HostMemoryPortable = 1, HostMemoryMapped = 2;

struct Copy {
  void *destination;
  size_t destinationPitch;
  const void *source;
  size_t sourcePitch;
  Rows rows;
};

/// `width` counts elements.
struct Memset {
  void *destination;
  size_t pitch;
  unsigned value, elementSize;
  size_t width, height;
};

struct KernelCall {
  opaque::Function *function;
  unsigned grid[3], block[3], sharedSize;
  void **arguments, **extra = nullptr;

  size_t threads() const { return size_t{block[0]} * block[1] * block[2]; }
};

/// A driver that the program started before we did may shut down before static objects die. Waiting
/// and releasing then have nothing to do, and are no error.
inline bool succeeded(Status status) {
  return status == Status::Success || status == Status::Deinitialized;
}

struct Driver {
  template <typename... Parameters> using Function = Status (*)(Parameters...);
  /// Gives the new node of a graph, which follows a list of others.
  template <typename... Details>
  using AddNode = Function<opaque::GraphNode **, opaque::Graph *, opaque::GraphNode *const *,
                           size_t, Details...>;

  /// For messages.
  const char *name;
  /// How many rows of a memset are still cheaper than repeating the first by copies.
  size_t maxMemsetRows;
  /// Of the stream that reads the device's clock, which must not queue up behind kernels.
  int clockPriority;
  /// Does work that has been put off until a thread would wait for a device anyway.
  void (*beforeWaiting)() = [] {};
  /// Whether other code has been seen to use the driver. It may have streams that we do not know.
  mutable std::atomic<bool> isShared = false;

  Function<Status, const char **> getErrorName, getErrorString;
  Function<int *> getDeviceCount;
  Function<int *, int> getDevice;
  Function<char *, int, int> getDeviceName;
  Function<size_t *, int> getTotalMemory;
  /// Whether a device can reach a peer's memory, if asked with atomics.
  Function<bool *, int, int, bool> canAccessPeer;

  Function<opaque::Context **, int> retainPrimaryContext;
  Function<opaque::Context **> getCurrentContext;
  Function<opaque::Context *> setCurrentContext;

  // The rest act on the current context.
  Function<> finishContext;
  Function<size_t *, size_t *> getFreeMemory;
  Function<opaque::Context *, unsigned> enablePeerAccess;
  Function<opaque::Context *> disablePeerAccess;

  Function<opaque::Module *> unloadModule;
  Function<opaque::Function **, opaque::Module *, const char *> getFunction;
  Function<void **, size_t *, opaque::Module *, const char *> getGlobal;
  Function<int *, FunctionAttribute, opaque::Function *> getFunctionAttribute;
  Function<opaque::Function *, FunctionAttribute, int> setFunctionAttribute;
  Function<opaque::Function *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
           opaque::Stream *, void **, void **>
      launchKernel;

  Function<void **, size_t> allocateDevice;
  Function<void **, size_t, unsigned> allocateManaged, allocateHost;
  Function<void *> freeDevice, freeHost;
  Function<void *, PointerAttribute, const void *> getPointerAttribute;
  Function<void *, const void *, size_t, opaque::Stream *> copy;
  // `InvalidValue` for several rows means that they must be done one by one.
  Function<const Copy &, opaque::Stream *> copyRows;
  Function<const Memset &, opaque::Stream *> set;

  Function<int *, int *> getPriorityRange;
  Function<opaque::Stream **, unsigned, int> createStream;
  Function<opaque::Stream *> destroyStream, queryStream, finishStream;
  Function<opaque::Stream *, opaque::Event *, unsigned> streamWaitEvent;
  Function<opaque::Event **, unsigned> createEvent;
  Function<opaque::Event *> destroyEvent, queryEvent, waitForEvent;
  Function<opaque::Event *, opaque::Stream *> recordEvent;
  Function<float *, opaque::Event *, opaque::Event *> getElapsedTime;

  /// Only for a kernel that `mayStartEarly`.
  Function<const KernelCall &, opaque::Stream *> launchEarly;

  // We can do without these: they may return `NotSupported`.
  Function<int *, opaque::Function *, int, size_t> getOccupancy;
  Function<opaque::Function *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
           opaque::Stream *, void **>
      launchCooperative;
  Function<const void *, size_t, int, opaque::Stream *> prefetch;
  Function<const void *, size_t, Advice, int> advise;
  Function<void *, size_t, unsigned> pinMemory;
  Function<void *> unpinMemory;
  Function<opaque::Graph **, unsigned> createGraph;
  Function<opaque::Graph *> destroyGraph;
  AddNode<> addEmptyNode;
  AddNode<const KernelCall *> addKernelNode;
  AddNode<const Copy *, opaque::Context *> addCopyNode;
  AddNode<const Memset *, opaque::Context *> addMemsetNode;
  Function<opaque::GraphInstance **, opaque::Graph *, unsigned long long> instantiateGraph;
  Function<opaque::GraphInstance *, opaque::Graph *, opaque::GraphNode **, int *> updateInstance;
  Function<opaque::GraphInstance *, opaque::Stream *> launchInstance;
  Function<opaque::GraphInstance *> destroyInstance;

  /// Whether this is ordinary host memory, of which the driver knows nothing.
  bool isPageable(const void *) const;

  /// The error's name, and its text in parentheses.
  std::string describe(Status) const;
  /// `action` completes "could not ...".
  [[noreturn]] void fail(Status, const char *action) const;
  void check(Status status, const char *action) const {
    if (!succeeded(status))
      fail(status, action);
  }
  /// For work whose result would be missed: a driver that has shut down is an error too.
  void require(Status status, const char *action) const {
    if (status != Status::Success)
      fail(status, action);
  }
};

/// Looks up a driver's functions in the result of `dlopen`.
struct Binder {
  template <typename Function> void bind(const char *name, Function &function) const {
    function = reinterpret_cast<Function>(find(name, true));
  }
  /// Where the library lacks it, the function returns `NotSupported`.
  template <typename... Parameters>
  void bindHint(const char *name, Status (*&function)(Parameters...)) const {
    function = reinterpret_cast<Status (*)(Parameters...)>(find(name, false));
    if (!function)
      function = [](Parameters...) { return Status::NotSupported; };
  }
  void *find(const char *name, bool isRequired) const;

  void *library;
  /// For messages.
  const char *description;
};

} // namespace dpcxx::runtime::gpu
