// What the mocks of CUDA and HIP share. They are as strict about contexts, limits and shutdown as
// the drivers' documentation allows, and as lazy: a stream runs only as far as someone waits for
// it, and a graph runs its nodes as late as its edges permit. So a missing dependency always shows.
// Memory is host memory. A launch is printed instead of run, except of the kernel "call" (see
// hooks.hpp). The names of the settings begin with MOCK_CUDA_ or MOCK_HIP_:
//   DEVICES     how many GPUs there are (default 1); only the first two are peers
//   REFUSE      refuse every module, with this text as the log
//   GLOBAL_SIZE the size of each of a module's variables (default 1)
//   SHOW_EARLY  print "early " before a launch that may start early
//   MAX_THREADS what the registers of a kernel without a bound allow (default 1024)
//   NO_PAGING   managed memory cannot move while a kernel runs, as under WSL
//   NO_GRAPHS   refuse to instantiate graphs
//   LONG_KERNEL the first kernel runs until someone waits for it, and says who did
#pragma once

// Of the mock that is being built.
#include "exports.hpp"
#include "tests/mocks/gpu/hooks.hpp"

#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string_view>

namespace dpcxx::runtime::gpu::mock {

// Each function is named after its member of the driver's table, and exported as the runtime asks.
#define DPCXX_DECLARE(member, name)                                                                \
  std::remove_pointer_t<decltype(Table::member)> member asm(#name);
DPCXX_MOCK_EXPORTS(DPCXX_DECLARE)
#undef DPCXX_DECLARE

using enum Status;
inline constexpr Status NoDevice{100}, InvalidDevice{101}, InvalidImage{200}, InvalidContext{201},
    PeerAccessUnsupported{217}, UnsupportedPtxVersion{222}, InvalidHandle{400}, AlreadyPinned{712},
    NotPinned{713}, UpdateFailure{910};

inline constexpr size_t TotalMemory = size_t{1} << 30;

/// Empty for a command that the driver refuses.
using Work = std::function<void()>;

struct Lane;
/// All that a stream had at some time.
struct Point {
  std::shared_ptr<Lane> lane;
  size_t count = 0;
};

/// The commands of a stream, which outlive it.
struct Lane {
  struct Command {
    Work work;
    Point after = {};
    bool isLongKernel = false;
  };
  opaque::Context *context;
  std::deque<Command> pending = {};
  size_t done = 0;
};

/// Guards everything.
std::recursive_mutex &machineMutex();
/// Null if it is not set.
const char *setting(const char *name);
int setting(const char *name, int otherwise);
opaque::Context *contextOf(int device);
int deviceOf(const opaque::Context *);
inline bool arePeers(int device, int other) { return device + other == 1; }
opaque::Context *currentContext();
/// As in a real driver, an exit handler shuts down before the destructors of older static objects.
void start();
bool isShutDown();
void countCall(const char *name);
/// For what the real driver would leave undefined.
[[noreturn]] void violate(const char *rule);

// Each mock defines these.
/// What becomes of each result.
Status report(Status);
bool isWithinLimits(const KernelCall &);

/// Runs `action` if the driver is up and the thread has a context.
template <typename Action> Status inContext(const Action &action) {
  const std::lock_guard lock(machineMutex());
  return report(isShutDown() ? Deinitialized : currentContext() ? action() : InvalidContext);
}

/// The stream must be of the current context.
Status enqueue(opaque::Stream *, Lane::Command);
bool isBusy(const opaque::Context *);
bool isLongKernelRunning();

// These need the mutex and a context.
Work workOf(const KernelCall &);
Work workOf(const Copy &);
Work workOf(const Memset &);
/// Whether the host may touch the memory, and whether the driver knows it.
std::pair<bool, bool> accessOf(const void *);

// For the functions whose forms differ.
/// Its launches are printed with `note`.
Status createModule(opaque::Module **, const std::string &note = "", bool isBounded = false);
Status setCurrentContext(opaque::Context *);
Status enablePeerAccess(opaque::Context *, unsigned);
Status disablePeerAccess(opaque::Context *);
Status allocateHost(void **, size_t, unsigned);
Status getPointerAttribute(void *, PointerAttribute, const void *);
Status copy(void *destination, const void *source, size_t size, opaque::Stream *);
Status set(const Memset &, opaque::Stream *);
Status addNode(opaque::GraphNode **, opaque::Graph *, std::span<opaque::GraphNode *const> after,
               std::string_view kind, const std::function<Work()> &makeWork);
Status updateInstance(opaque::GraphInstance *, opaque::Graph *, opaque::GraphNode **, int *);

} // namespace dpcxx::runtime::gpu::mock

struct dpcxx::runtime::gpu::opaque::Function {
  opaque::Context *context;
  bool callsHost;
  std::string note;
  unsigned maxThreads;
  unsigned maxDynamicShared = mock::DefaultSharedSize;
};

struct dpcxx::runtime::gpu::opaque::Context {
  std::set<const opaque::Context *> peers;
};

struct dpcxx::runtime::gpu::opaque::Stream {
  std::shared_ptr<mock::Lane> lane;
  int priority;
};
