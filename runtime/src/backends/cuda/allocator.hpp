// The driver's free waits for every stream of the device, so one queue's long kernel would stop all
// others at their next free. Yet programs free memory that commands still use, and count on that
// wait. So a freed block is first *retired*, with an event in each stream that may be using it:
// - A stream can be using a block only if it was given work since the block was allocated.
// - Once its events are reached, a retired block serves new allocations.
// - Retired blocks go back to the driver when all streams are idle, or memory runs out.
#pragma once

#include "runtime/src/backends/cuda/context.hpp"
#include "runtime/src/backends/cuda/shared_scalars.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

namespace dpcxx::runtime::cuda {

class Allocator {
public:
  /// A stream, as far as it may use memory.
  struct User {
    explicit User(CUstream_st *stream) : stream(stream) {}
    CUstream_st *const stream;
    /// How many allocations had been made when it last got work.
    std::atomic<uint64_t> lastWork = 0;
    /// The program has the native stream, and so may give it work at any time.
    std::atomic<bool> isExposed = false;
  };

  explicit Allocator(Context &context) : sharedScalars(context.device), context(context) {}

  void add(User &);
  void remove(User &);
  void noteWork(User &user) { user.lastWork = allocationCount.load(); }

  /// Null if there is not enough memory.
  void *allocate(MemoryKind, size_t size, size_t alignment);
  /// Waits for the streams that may be using the memory, but not for long.
  void free(void *address);
  /// Gives retired blocks back to the driver, if that would not wait.
  void trim();

  SharedScalars sharedScalars;

private:
  struct Block {
    void *start;
    size_t size;
    MemoryKind kind;
    /// Of the allocation that it serves, from 1.
    uint64_t number = 0;
  };
  using Events = std::vector<std::shared_ptr<Event>>;
  struct Retired {
    Block block;
    Events lastUses;
  };

  std::optional<Block> reuse(MemoryKind, size_t size);
  std::optional<Block> takeFromDriver(MemoryKind, size_t size);
  Events markPossibleUses(const Block &);
  void releaseRetired(std::unique_lock<std::mutex> &);

  Context &context;
  std::atomic<uint64_t> allocationCount = 0;
  /// Whether `retired` has any, for those who hold no lock.
  std::atomic<bool> hasRetired = false;
  /// Never held while waiting for the device.
  std::mutex mutex;
  std::vector<User *> users;
  /// By the address that was handed out, which alignment may have moved up.
  std::unordered_map<void *, Block> live;
  std::vector<Retired> retired;
};

} // namespace dpcxx::runtime::cuda
