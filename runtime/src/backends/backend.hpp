// What the runtime needs from a back end. Every member may be called from any
// thread, and reports failure by throwing `sycl::exception`. A device has one native context.
#pragma once

#include "runtime/abi/image_table.hpp"
#include "runtime/src/backends/device_properties.hpp"

#include <sycl/backend.hpp>
#include <sycl/detail/kernel_abi.hpp>
#include <sycl/exception.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace dpcxx::runtime {

enum class MemoryKind { Host, Device, Shared };
enum class NativeObject { Context, Stream, Program, Kernel };

/// A point in a stream.
class Marker {
public:
  virtual ~Marker() = default;
  virtual void wait() = 0;
  virtual bool isReached() = 0;
  /// When the point was reached, on the clock of `Device::now`. Needs a timed, reached marker.
  virtual uint64_t nanoseconds() = 0;
  virtual void *nativeHandle() = 0;
};

class Kernel {
public:
  struct Limits {
    size_t maxWorkGroupSize;
    size_t preferredWorkGroupMultiple;
    size_t privateMemorySize;
    size_t staticLocalMemorySize;
    uint32_t subGroupSize;
    /// Work-groups beyond `maxWorkGroupSize` run up to this size, by slower code.
    size_t maxSlowWorkGroupSize = 0;
  };
  virtual ~Kernel() = default;
  virtual const Limits &limits() const = 0;
  virtual void *nativeHandle() = 0;
};

/// An image that is loaded on a device. The runtime finishes its launches before destroying it,
/// unless it has specialization constants compiled in: those launches may still be in streams.
class Program {
public:
  virtual ~Program() = default;
  /// The result lives as long as the program.
  virtual Kernel &kernel(const abi::Kernel &) = 0;
  virtual void *nativeHandle() = 0;
};

struct Launch {
  Kernel &kernel;
  /// Copied before `Stream::launch` returns.
  std::span<const std::byte> closure;
  /// No axis of its range is zero. A back end may split a plain range into several launches.
  abi::LaunchInfo info;
  /// By axis. All zero for a plain range: the back end chooses. It may then round the range up
  /// if its target's kernels check their ids. The size chosen for a long range of one dimension is
  /// a power of two.
  size_t localSize[3];
  /// Fits the device, together with the kernel's static local memory.
  size_t localMemorySize;
  /// The addresses in this many bytes at the end of the closure receive a reduction's results.
  size_t resultsSize = 0;
  /// The work-groups, no more than `Device::concurrentGroups`, must run at the same time.
  bool isCooperative = false;
};

/// Rows of bytes, whose starts are a pitch apart.
struct Rows {
  size_t width, count;
};

/// Takes the device's commands, to run them or to record them.
class CommandSink {
public:
  virtual ~CommandSink() = default;
  virtual void launch(const Launch &) = 0;
  /// Either side may be any kind of this device's memory, or ordinary host memory.
  virtual void copy(void *destination, const void *source, size_t size) = 0;
  /// Writes `count` copies of a pattern of any size, which is copied before this returns.
  virtual void fill(void *destination, std::span<const std::byte> pattern, size_t count) = 0;
  virtual void prefetch(const void *address, size_t size) = 0;

  virtual void copyRows(std::byte *destination, size_t destinationPitch, const std::byte *source,
                        size_t sourcePitch, Rows rows) {
    for (size_t row = 0; row < rows.count; ++row)
      copy(destination + row * destinationPitch, source + row * sourcePitch, rows.width);
  }
  /// A row holds a whole number of patterns.
  virtual void fillRows(std::byte *destination, size_t pitch, std::span<const std::byte> pattern,
                        Rows rows) {
    for (size_t row = 0; row < rows.count; ++row)
      fill(destination + row * pitch, pattern, rows.width / pattern.size());
  }
};

enum class Priority { Low, Normal, High };

struct StreamOptions {
  bool isTimed = false;
  Priority priority = Priority::Normal;

  bool operator==(const StreamOptions &) const = default;
};

/// Runs its commands in order. No member but `finish` waits for the device.
class Stream : public CommandSink {
public:
  virtual std::shared_ptr<Marker> mark(bool timed) = 0;
  /// Holds later commands back until a marker of this device, or of a peer, is reached.
  virtual void waitFor(const std::shared_ptr<Marker> &) = 0;
  virtual void finish() = 0;
  /// Brings what was written through the result of `Device::nativeMemory` to its address.
  virtual void collect(void * /*nativeMemory*/) {}
  /// Called once the user has put commands of their own into the native stream.
  virtual void noteNativeWork() {}
  virtual void *nativeHandle() = 0;
};

/// The driver's own form of a command graph. The runtime finishes its launches before destroying
/// or reusing it.
class NativeGraph {
public:
  virtual ~NativeGraph() = default;
  virtual void launch(Stream &) = 0;
};

/// Records commands as nodes, which are numbered from 0. Throws for what the driver cannot record.
/// It stays on the thread that made it.
class GraphBuilder : public CommandSink {
public:
  /// The commands from here to the next call run in order, after those of the given earlier nodes.
  virtual void beginNode(std::span<const size_t> predecessors) = 0;
  /// Updates `reusable`, which may be null, if that is cheaper than making a new graph.
  virtual std::unique_ptr<NativeGraph> finish(std::unique_ptr<NativeGraph> reusable) = 0;
};

class Device {
public:
  virtual ~Device() = default;
  virtual const DeviceProperties &properties() const = 0;
  /// Called at discovery if the program may choose the device. No other device is ever used.
  virtual void noteVisible() {}
  /// Zero if the device cannot run the image; of several images, the highest wins.
  virtual unsigned suitability(const abi::Image &) const = 0;
  /// What an image of the device's own format needs and the device lacks; empty if nothing.
  virtual std::string unmetNeed(const abi::Image &) const { return ""; }
  /// Whether the image loads in no time to speak of while the device is idle, but waits for it if
  /// not.
  virtual bool wantsEarlyLoad(const abi::Image &) const { return false; }
  /// `code` is the image's code, uncompressed. `specializationConstants` holds their layout, and
  /// is empty unless `DeviceProperties::nativeSpecializationConstants`.
  virtual std::unique_ptr<Program> load(const abi::Image &, std::span<const std::byte> code,
                                        std::span<const std::byte> specializationConstants) = 0;
  virtual std::unique_ptr<Stream> createStream(StreamOptions) = 0;
  /// Null if the driver has no graphs.
  virtual std::unique_ptr<GraphBuilder> createGraphBuilder() { return nullptr; }
  /// Null if there is not enough memory.
  virtual void *allocate(MemoryKind, size_t size, size_t alignment) = 0;
  /// Programs free memory without waiting, so it must outlast the commands already in streams.
  virtual void free(MemoryKind, void *) = 0;
  /// The same, from a caller who names the streams that are most likely to be using the memory.
  /// It waits for no others.
  virtual void freeAfter(std::span<Stream *const>, MemoryKind kind, void *address) {
    free(kind, address);
  }
  /// For memory that no command is still to use. Waits for nothing.
  virtual void freeUnused(MemoryKind kind, void *address) { freeAfter({}, kind, address); }
  /// Hints that ordinary host memory will be copied often, and that this has ended.
  virtual void pinHostMemory(const void *, size_t /*size*/) {}
  virtual void unpinHostMemory(const void *) {}
  /// Whether kernels can be given access to the memory of another device of the platform.
  virtual bool canAccessPeer(Device &, bool /*withAtomics*/) { return false; }
  /// Only for a peer that can be accessed.
  virtual void setPeerAccess(Device &, bool /*isEnabled*/) {}
  /// A device that shares this one's memory. Only for those with `maxSubDevices`.
  virtual std::unique_ptr<Device> createSubDevice(uint32_t /*computeUnits*/) { return nullptr; }
  /// How many work-groups of a cooperative launch can run at once.
  virtual size_t concurrentGroups(Kernel &, size_t /*groupSize*/, size_t /*localMemorySize*/) {
    return 1;
  }
  /// In bytes; only for devices with `DeviceProperties::reportsFreeMemory`.
  virtual uint64_t freeMemory() { return 0; }
  /// Nanoseconds, on the clock of timed markers.
  virtual uint64_t now() = 0;
  virtual void *nativeHandle() = 0;
  virtual void *nativeContext() = 0;
  /// What the native interface calls a range of device memory, for as long as the result lives.
  virtual std::shared_ptr<void> nativeMemory(void *address, size_t /*size*/) {
    return {std::shared_ptr<void>(), address};
  }
  /// For `get_native`, where the native interface makes the caller release what it gets.
  virtual void retainNative(NativeObject, void *) {}
  /// Prepares the calling thread for the user's own calls to the native interface, unless the user
  /// has done that, for any device.
  virtual void bindToThread() {}
  /// Calls the user's code with the thread bound to this device, and then undoes that.
  virtual void runBound(const std::function<void()> &code) { code(); }
};

struct Platform {
  std::string name, vendor, version;
  std::vector<std::string> extensions;
  void *nativeHandle = nullptr;
  /// Includes unusable devices, which only `dpcxx-ls` and messages show.
  std::vector<std::unique_ptr<Device>> devices;
};

struct Discovery {
  std::vector<Platform> platforms;
  /// Why there are no platforms, such as a driver library that is not installed.
  std::string absenceReason;
};

/// A back end joins the runtime by defining one of these at namespace scope.
struct Backend {
  /// What the runtime knows of a back end without loading it.
  struct Traits {
    /// From 0 to 9. The higher is listed first, and wins among devices of one type.
    int preference = 0;
    /// If not, selectors need not load the back end to look for one.
    bool (*mayHaveGpu)() = [] { return true; };
    bool mayHaveCpu = true;
    /// Its kernels are a part of the program, and it costs nothing to open.
    bool isHost = false;
    /// If not, the runtime calls nothing of it in a child of the process that loaded it.
    bool survivesFork = false;
    /// If not, the runtime saves what its devices hold before static objects are destroyed.
    bool outlivesStaticObjects = false;
    /// Its devices are peers: a stream can wait for a marker of any, and copy any one's memory.
    bool devicesArePeers = false;
    /// How the names begin of the driver's threads that poll, and never run the program's code.
    const char *threadPrefix = nullptr;
    /// Of images that its devices run as well.
    std::optional<abi::ImageFormat> otherFormat;
    /// Called for each image of its format, before the image's owner makes its static objects.
    void (*noteImage)(const abi::Image &) = [](const abi::Image &) {};
  };

  /// `discover` is called at most once, and never throws.
  Backend(const char *name, sycl::backend id, const char *target, abi::ImageFormat format,
          Discovery (*discover)(), Traits traits)
      : name(name), id(id), target(target), format(format), discover(discover), traits(traits),
        next(first) {
    first = this;
  }
  /// Its word in ONEAPI_DEVICE_SELECTOR.
  const char *name;
  sycl::backend id;
  /// What its devices run: the word in -fsycl-targets, and the images that this gives.
  const char *target;
  abi::ImageFormat format;
  Discovery (*discover)();
  Traits traits;
  const Backend *next;
  static inline const Backend *first = nullptr;
};

} // namespace dpcxx::runtime
