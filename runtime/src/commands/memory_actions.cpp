#include "runtime/src/commands/memory_actions.hpp"

#include "runtime/src/scheduler/timeline.hpp"

#include <algorithm>
#include <cstring>
#include <span>

namespace dpcxx::runtime {
namespace {

/// Where an operand's bytes are, counted without the gaps between its rows.
class Bytes {
public:
  Bytes(const Operand &operand, const Bindings &bindings, size_t size)
      : base(operand.binding ? bindings.address(*operand.binding)
                             : static_cast<std::byte *>(const_cast<void *>(operand.address))),
        region(operand.binding ? bindings.region(*operand.binding) : Region{0, size}) {}

  /// To the end of the row.
  std::span<std::byte> from(size_t position) const {
    const size_t column = position % region.rowSize;
    return {base + region.rowOffset(position / region.rowSize) + column, region.rowSize - column};
  }

private:
  std::byte *base;
  Region region;
};

} // namespace

void CopyAction::issue(Timeline &timeline, const Bindings &bindings) const {
  const Bytes to(destination, bindings, size), from(source, bindings, size);
  for (size_t done = 0; done < size;) {
    const std::span<std::byte> output = to.from(done), input = from.from(done);
    const size_t count = std::min(output.size(), input.size());
    timeline.stream->copy(output.data(), input.data(), count);
    done += count;
  }
}

void FillAction::issue(Timeline &timeline, const Bindings &bindings) const {
  const Bytes to(destination, bindings, size);
  for (size_t done = 0; done < size;) {
    const std::span<std::byte> row = to.from(done);
    timeline.stream->fill(row.data(), std::as_bytes(std::span(pattern)),
                          row.size() / pattern.size());
    done += row.size();
  }
}

void UpdateHostAction::issue(Timeline &, const Bindings &bindings) const {
  const Requirement &buffer = bindings.requirements[binding];
  std::byte *const original = buffer.object->originalMemory();
  if (!original || original + buffer.begin == buffer.address)
    return;
  const Region &region = bindings.region(binding);
  for (size_t row = 0; row < region.rowCount(); ++row)
    std::memcpy(original + buffer.begin + region.rowOffset(row),
                buffer.address + region.rowOffset(row), region.rowSize);
}

void PrefetchAction::issue(Timeline &timeline, const Bindings &) const {
  if (size != 0)
    timeline.stream->prefetch(address, size);
}

} // namespace dpcxx::runtime
