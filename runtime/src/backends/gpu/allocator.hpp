// The driver's free waits for every stream of the device, so one queue's long kernel would stop all
// others at their next free. Yet programs free memory that commands still use, and count on that
// wait. So a freed block is first *retired*, with an event in each stream that may be using it:
// - A stream can be using a block only if it was given work since the block was allocated. That
//   goes for the streams of every device.
// - Once its events are reached, a retired block serves new allocations.
// - Retired blocks go back to the driver when its device is idle, or memory runs out.
#pragma once

#include "runtime/src/backends/gpu/context.hpp"
#include "runtime/src/backends/gpu/shared_scalars.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

namespace dpcxx::runtime::gpu {

class Allocator {
public:
  /// A stream, as far as it may use memory.
  struct User {
    User(Context &context, Stream &owner, opaque::Stream *stream)
        : context(context), owner(owner), stream(stream) {}
    Context &context;
    Stream &owner;
    opaque::Stream *const stream;
    /// How many allocations had been made when it last got work.
    std::atomic<uint64_t> lastWork = 0;
    /// The program has the native stream, and so may give it work at any time.
    std::atomic<bool> isExposed = false;
  };

  explicit Allocator(Context &context)
      : sharedScalars(context.driver, context.device), driver(context.driver), context(context) {}

  void add(User &);
  void remove(User &);
  static void noteWork(User &user) {
    // Storing costs more than looking.
    if (const uint64_t count = allocationCount; user.lastWork != count)
      user.lastWork = count;
  }

  /// Null if there is not enough memory.
  void *allocate(MemoryKind, size_t size, size_t alignment);
  /// Waits for the streams that may be using the memory, but not for long, and for none that
  /// `awaited` leaves out.
  void free(void *address, std::optional<std::span<Stream *const>> awaited);
  void freeUnused(void *address);
  /// Gives retired blocks back to the driver, if that would not wait.
  void trim();
  /// Whether no stream of the device has work.
  static bool isIdle(const Context &);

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
    /// Those for which `free` has waited in vain.
    Events overdue = {};
  };

  std::optional<Block> reuse(MemoryKind, size_t size);
  std::optional<Block> takeFromDriver(MemoryKind, size_t size);
  void retire(Retired);
  void release(const std::vector<Retired> &);

  // All devices share these, even those of different drivers.
  static inline std::atomic<uint64_t> allocationCount = 0;
  /// Never held while waiting for a device.
  static inline std::mutex &mutex = *new std::mutex;
  static inline std::vector<User *> &users = *new std::vector<User *>;

  const Driver &driver;
  Context &context;
  /// Whether `retired` has any, for those who hold no lock.
  std::atomic<bool> hasRetired = false;
  /// By the address that was handed out, which alignment may have moved up.
  std::unordered_map<void *, Block> live;
  std::vector<Retired> retired;
};

} // namespace dpcxx::runtime::gpu
