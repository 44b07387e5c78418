#include "runtime/src/interop/adopted_device.hpp"

#include "runtime/src/programs/kernel_resolution.hpp"
#include "runtime/src/scheduler/timeline.hpp"

#include <map>
#include <mutex>

namespace dpcxx::runtime {
namespace {

struct Adopted {
  std::mutex mutex;
  std::map<std::pair<DeviceState *, void *>, std::weak_ptr<DeviceState>> open;
  /// By their originals. Old events may point to these, so they are reused instead of freed.
  std::multimap<DeviceState *, DeviceState *> closed;
} &adopted = *new Adopted;

void close(DeviceState *state) {
  if (state->isLost())
    return;
  Timeline::closeAll(*state);
  unloadFrom(*state);
  delete &state->native;
  const std::lock_guard lock(adopted.mutex);
  std::erase_if(adopted.open, [](const auto &each) { return each.second.expired(); });
  adopted.closed.emplace(state->original, state);
}

} // namespace

std::shared_ptr<DeviceState> adoptDevice(DeviceState &original, void *nativeContext,
                                         const std::function<std::unique_ptr<Device>()> &open) {
  original.throwIfLost();
  const std::lock_guard lock(adopted.mutex);
  std::weak_ptr<DeviceState> &known = adopted.open[{&original, nativeContext}];
  if (auto lease = known.lock())
    return lease;
  const DeviceState fresh{*open().release(),       original.properties, original.platform,
                          original.indexInBackend, original.aspects,    &original};
  const auto spare = adopted.closed.extract(&original);
  if (spare)
    std::destroy_at(spare.mapped());
  const std::shared_ptr<DeviceState> lease(
      spare ? std::construct_at(spare.mapped(), fresh) : new DeviceState(fresh), close);
  lease->lease = known = lease;
  return lease;
}

} // namespace dpcxx::runtime
