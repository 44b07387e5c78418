// Names that headers mention before their definitions are needed.
#pragma once

/// Marks a function that the runtime library defines; it exports no others. The tag goes into the
/// symbol and follows the soname, so an object that was built with other headers does not link.
/// Unlike an inline namespace, it lets programs declare `namespace sycl { class queue; }`.
/// It is never on a template or its members, where compilers disagree about the symbol.
#define DPCXX_API __attribute__((visibility("default"), abi_tag("v2")))

namespace sycl {

class context;
class device;
class event;
class exception;
class handler;
class interop_handle;
class kernel;
class kernel_id;
class platform;
class queue;
template <typename T, int Dimensions, typename Allocator> class buffer;

enum class bundle_state { input, object, executable, ext_oneapi_source };
template <bundle_state State> class kernel_bundle;

namespace usm {
enum class alloc { host, device, shared, unknown };
} // namespace usm

namespace detail {
class dynamic_parameter_base;
class executable_graph;
class modifiable_graph;
} // namespace detail

namespace ext::oneapi::experimental {
class memory_pool;
struct cl_version;
enum class source_language { opencl, spirv, sycl };
enum class graph_state { modifiable, executable };
enum class queue_state { executing, recording };
template <graph_state State = graph_state::modifiable> class command_graph;
} // namespace ext::oneapi::experimental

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
