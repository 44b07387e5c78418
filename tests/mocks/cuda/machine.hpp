// A stand-in for libcuda.so.1. It is as strict about contexts, limits and shutdown as the driver's
// documentation allows, and as lazy: a stream runs only as far as someone waits for it, and a graph
// runs its nodes as late as its edges permit. So a missing dependency always shows. Memory is host
// memory. A launch is printed instead of run, except of the kernel "call" (see hooks.hpp).
//   MOCK_CUDA_CAPABILITY  the GPUs' architecture, such as 86; 0 for no GPU (default 90)
//   MOCK_CUDA_DEVICES     how many GPUs there are (default 1); only the first two are peers
//   MOCK_CUDA_REFUSE      refuse every module, with this text as the log
//   MOCK_CUDA_GLOBAL_SIZE the size of each of a module's variables (default 1)
//   MOCK_CUDA_NO_PAGING   managed memory cannot move while a kernel runs, as under WSL
//   MOCK_CUDA_NO_GRAPHS   refuse to instantiate graphs
//   MOCK_CUDA_LONG_KERNEL the first kernel runs until someone waits for it, and says who did
#pragma once

#include "runtime/src/backends/cuda/driver_api.hpp"
#include "tests/mocks/cuda/hooks.hpp"

#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>

namespace dpcxx::runtime::cuda {

// A definition with another signature than the runtime's does not compile.
extern "C" {
#define DPCXX_DECLARE(member, name, ...) Status name(__VA_ARGS__);
DPCXX_CUDA_FUNCTIONS(DPCXX_DECLARE)
DPCXX_CUDA_HINTS(DPCXX_DECLARE)
#undef DPCXX_DECLARE
}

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
  CUctx_st *context;
  std::deque<Command> pending = {};
  size_t done = 0;
};

/// Guards everything.
std::recursive_mutex &machineMutex();
CUctx_st *currentContext();
bool isShutDown();
void countCall(const char *name);
/// For what the real driver would leave undefined.
[[noreturn]] void violate(const char *rule);

/// Runs `action` if the driver is up and the thread has a context.
template <typename Action> Status inContext(const Action &action) {
  const std::lock_guard lock(machineMutex());
  return isShutDown() ? Deinitialized : currentContext() ? action() : InvalidContext;
}

/// The stream must be of the current context.
Status enqueue(CUstream_st *, Lane::Command);
bool isBusy(const CUctx_st *);
bool isLongKernelRunning();

// These need the mutex and a context.
Work workOf(const KernelCall &);
Work workOf(const Copy2D &);
Work workOf(const Memset &);

} // namespace dpcxx::runtime::cuda

struct CUctx_st {
  std::set<const CUctx_st *> peers;
};

struct CUstream_st {
  std::shared_ptr<dpcxx::runtime::cuda::Lane> lane;
  int priority;
};
