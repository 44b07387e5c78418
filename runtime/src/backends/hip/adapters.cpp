#include "runtime/src/backends/hip/adapters.hpp"

#include "runtime/src/backends/hip/library.hpp"

#include <cstdint>

namespace dpcxx::runtime::hip {
namespace {

// HIP's contexts are deprecated, and partly missing. What counts is a thread's current device,
// which is the first until the thread sets one. So our context is the device's number, plus one.

opaque::Context *contextOf(int device) {
  return reinterpret_cast<opaque::Context *>(intptr_t{device} + 1);
}

int deviceOf(opaque::Context *context) {
  return static_cast<int>(reinterpret_cast<intptr_t>(context) - 1);
}

Status getCurrentContext(opaque::Context **context) {
  int device = -1;
  const Status status = library.getCurrentDevice(&device);
  *context = contextOf(device);
  return status;
}

Status canAccessPeer(bool *answer, int device, int peer, bool withAtomics) {
  int value = 0;
  const Status status = library.getPeerAttribute(
      &value, withAtomics ? PeerAttribute::NativeAtomics : PeerAttribute::AccessSupported, device,
      peer);
  *answer = value != 0;
  return status;
}

Status copyRows(const Copy &task, opaque::Stream *stream) {
  const Status status =
      library.copy2D(task.destination, task.destinationPitch, task.source, task.sourcePitch,
                     task.rows.width, task.rows.count, CopyKind::ByAddress, stream);
  return status == InvalidPitch ? Status::InvalidValue : status;
}

Status set(const Memset &task, opaque::Stream *stream) {
  const auto &[start, pitch, value, elementSize, width, height] = task;
  if (elementSize == 1)
    return height == 1
               ? library.setBytes(start, value, width, stream)
               : library.setByteRows(start, pitch, static_cast<int>(value), width, height, stream);
  return height == 1 ? library.setWords(start, value, width, stream) : Status::InvalidValue;
}

using Node = opaque::GraphNode;

Status addKernelNode(Node **node, opaque::Graph *graph, Node *const *after, size_t count,
                     const KernelCall *call) {
  const KernelNode native = {.block = {call->block[0], call->block[1], call->block[2]},
                             .function = call->function,
                             .grid = {call->grid[0], call->grid[1], call->grid[2]},
                             .arguments = call->arguments,
                             .sharedSize = call->sharedSize};
  return library.addNativeKernelNode(node, graph, after, count, &native);
}

/// Makes a chain with a node for each row: only HIP's nodes of one dimension take any address and
/// pitch. A graph with a longer chain is better replayed in a stream.
template <typename AddRow>
Status addRows(Node **last, Node *const *after, size_t count, size_t rows, const AddRow &addRow) {
  constexpr size_t MaxRows = 64;
  if (rows > MaxRows)
    return Status::NotSupported;
  Status status = addRow(0, after, count);
  for (size_t row = 1; row < rows && status == Status::Success; ++row) {
    Node *const previous = *last;
    status = addRow(row, &previous, 1);
  }
  return status;
}

Status addCopyNode(Node **node, opaque::Graph *graph, Node *const *after, size_t count,
                   const Copy *task, opaque::Context *) {
  return addRows(node, after, count, task->rows.count, [&](size_t row, auto... predecessors) {
    return library.addCopy1DNode(
        node, graph, predecessors...,
        static_cast<std::byte *>(task->destination) + row * task->destinationPitch,
        static_cast<const std::byte *>(task->source) + row * task->sourcePitch, task->rows.width,
        CopyKind::ByAddress);
  });
}

/// The version does not tell which of two layouts the library reads, so we offer both. With one row
/// and no pitch, each has 0 where the other has its element size, which is refused.
Status addMemsetNode(Node **node, opaque::Graph *graph, Node *const *after, size_t count,
                     const Memset *task, opaque::Context *) {
  return addRows(node, after, count, task->height, [&](size_t row, auto... predecessors) {
    void *const start = static_cast<std::byte *>(task->destination) + row * task->pitch;
    const MemsetNode older = {start, task->elementSize, 1, 0, task->value, task->width};
    const Status status = library.addNativeMemsetNode(node, graph, predecessors..., &older);
    if (status != Status::InvalidValue)
      return status;
    const struct {
      Memset task;
      size_t padding = 0;
    } newer = {{start, 0, task->value, task->elementSize, task->width, 1}};
    static_assert(sizeof newer == sizeof older);
    return library.addNativeMemsetNode(node, graph, predecessors...,
                                       reinterpret_cast<const MemsetNode *>(&newer));
  });
}

} // namespace

void addAdapters() {
  // Only bytes can be set in several rows.
  library.maxMemsetRows = 1;
  // Streams of one priority share a few hardware queues.
  library.clockPriority = -1;

  library.retainPrimaryContext = [](opaque::Context **context, int device) {
    *context = contextOf(device);
    return Status::Success;
  };
  library.getCurrentContext = getCurrentContext;
  library.setCurrentContext = [](opaque::Context *context) {
    return library.setCurrentDevice(deviceOf(context));
  };
  library.canAccessPeer = canAccessPeer;
  library.enablePeerAccess = [](opaque::Context *peer, unsigned flags) {
    return library.enablePeerDevice(deviceOf(peer), flags);
  };
  library.disablePeerAccess = [](opaque::Context *peer) {
    return library.disablePeerDevice(deviceOf(peer));
  };
  // Every kernel may have all local memory.
  library.setFunctionAttribute = [](opaque::Function *, FunctionAttribute, int) {
    return Status::Success;
  };
  library.copy = [](void *destination, const void *source, size_t size, opaque::Stream *stream) {
    return library.copy1D(destination, source, size, CopyKind::ByAddress, stream);
  };
  library.copyRows = copyRows;
  library.set = set;
  library.addKernelNode = addKernelNode;
  library.addCopyNode = addCopyNode;
  library.addMemsetNode = addMemsetNode;
  // HIP's update compares only how many dependencies a node has, and would keep wrong ones.
  library.updateInstance = [](opaque::GraphInstance *, opaque::Graph *, Node **, int *) {
    return Status::NotSupported;
  };
}

} // namespace dpcxx::runtime::hip
