#include "runtime/src/errors.hpp"
#include "runtime/src/platform/platform_model.hpp"

#include <sycl/device.hpp>

#include <mutex>
#include <set>
#include <utility>

using namespace dpcxx::runtime;

namespace sycl {
namespace {

struct Enabled {
  std::mutex mutex;
  /// Each device with a peer whose memory it may use.
  std::set<std::pair<DeviceState *, DeviceState *>> pairs;
} &enabled = *new Enabled;

} // namespace

bool device::ext_oneapi_can_access_peer(const device &peer, ext::oneapi::peer_access kind) const {
  DeviceState &self = state_of(*this), &other = state_of(peer);
  self.throwIfLost();
  return &self != &other && &self.platform == &other.platform &&
         self.native.canAccessPeer(other.native,
                                   kind == ext::oneapi::peer_access::atomics_supported);
}

void device::ext_oneapi_enable_peer_access(const device &peer) const {
  if (!ext_oneapi_can_access_peer(peer))
    fail(errc::feature_not_supported, "the device cannot access the memory of that peer");
  DeviceState &self = state_of(*this), &other = state_of(peer);
  const std::lock_guard lock(enabled.mutex);
  if (enabled.pairs.contains({&self, &other}))
    fail(errc::invalid, "access to that peer is enabled already");
  self.native.setPeerAccess(other.native, true);
  enabled.pairs.emplace(&self, &other);
}

void device::ext_oneapi_disable_peer_access(const device &peer) const {
  DeviceState &self = state_of(*this), &other = state_of(peer);
  self.throwIfLost();
  const std::lock_guard lock(enabled.mutex);
  if (enabled.pairs.erase({&self, &other}) == 0)
    fail(errc::invalid, "access to that peer is not enabled");
  self.native.setPeerAccess(other.native, false);
}

} // namespace sycl
