// Names that headers mention before their definitions are needed.
#pragma once

namespace sycl {

class context;
class device;
class event;
class exception;
class handler;
class kernel;
class kernel_id;
class platform;
class queue;
template <typename T, int Dimensions, typename Allocator> class buffer;

enum class bundle_state { input, object, executable };
template <bundle_state State> class kernel_bundle;

} // namespace sycl

namespace dpcxx::runtime {

struct BundleState;
struct ContextState;
struct DeviceState;
struct ImageRecord;
struct KernelRecord;
struct KernelState;
struct PlatformState;

} // namespace dpcxx::runtime
