#pragma once

#include "support/descriptor.hpp"

#include <vector>

namespace dpcxx {

/// Decides how many steps run at once. The first needs no permission, since whoever started dpcxx
/// counted it. Under make, each further one needs a token from its jobserver.
class JobSlots {
public:
  /// A limit of 0 means one more than the cores that this process may use. Construct this before
  /// opening other files: they could take the numbers of a jobserver that make has closed.
  explicit JobSlots(unsigned limit);
  JobSlots(const JobSlots &) = delete;
  ~JobSlots();

  bool tryAcquire();
  void release(bool wasExcused = false);

  /// Lets one more step start without asking make, until the step that this was called for is
  /// released. For work that other commands wait for while they hold tokens.
  void excuse() { ++excused; }

private:
  bool tryTakeSharedSlot();
  bool setSharedSlot(unsigned slot, short lock);

  unsigned limit, used = 0, excused = 0;
  Descriptor jobserver;
  std::string tokens;
  /// Where make hides its jobserver: a file whose bytes are slots, and those that we have locked.
  Descriptor sharedSlots;
  std::vector<unsigned> heldSlots;
};

} // namespace dpcxx
