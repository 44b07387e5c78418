// A host accessor waits until the conflicting ones are destroyed, on whichever thread they are by
// then. But programs also make one while they hold another, and that wait would never end. So one
// that the same thread made is not waited for if a copy of it is on that thread's stack, or once no
// other thread can run any more. Later commands wait for both in any case.
#pragma once

#include "runtime/src/scheduler/memory_object.hpp"

#include <atomic>
#include <cstddef>
#include <thread>

namespace dpcxx::runtime {

/// What later host accessors need to know of one.
struct HostHold {
  const std::thread::id creator = std::this_thread::get_id();
  std::atomic<int> copiesOnCreatorsStack = 0;
  std::atomic<bool> isReleased = false;
};

/// Holds a requirement on the host, and holds back the commands that conflict with it.
class HostAccess {
public:
  /// Waits for the earlier users.
  explicit HostAccess(Requirement);
  ~HostAccess() { release(); }
  HostAccess(const HostAccess &) = delete;
  HostAccess &operator=(const HostAccess &) = delete;

  std::byte *address() const { return requirement.address; }
  /// A copy of the accessor has come to be at this address (+1), or has gone from it (-1).
  void countCopy(const void *accessor, int change);

private:
  void release();

  Requirement requirement;
  const SubmissionPtr end;
  const std::span<const std::byte> creatorsStack;
};

} // namespace dpcxx::runtime
