#include "runtime/src/commands/memory_actions.hpp"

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

void CopyAction::issue(IssueTarget &target, const Bindings &bindings) const {
  const Bytes to(destination, bindings, size), from(source, bindings, size);
  for (size_t done = 0; done < size;) {
    const std::span<std::byte> output = to.from(done), input = from.from(done);
    const size_t count = std::min(output.size(), input.size());
    target.sink->copy(output.data(), input.data(), count);
    done += count;
  }
}

void FillAction::issue(IssueTarget &target, const Bindings &bindings) const {
  const Bytes to(destination, bindings, size);
  for (size_t done = 0; done < size;) {
    const std::span<std::byte> row = to.from(done);
    target.sink->fill(row.data(), std::as_bytes(std::span(pattern)), row.size() / pattern.size());
    done += row.size();
  }
}

void CopyRowsAction::issue(IssueTarget &target, const Bindings &) const {
  if (rows.width == 0 || rows.count == 0)
    return;
  if (rows.count == 1 || (rows.width == destinationPitch && rows.width == sourcePitch))
    return target.sink->copy(destination, source, rows.width * rows.count);
  target.sink->copyRows(static_cast<std::byte *>(destination), destinationPitch,
                        static_cast<const std::byte *>(source), sourcePitch, rows);
}

void FillRowsAction::issue(IssueTarget &target, const Bindings &) const {
  const auto bytes = std::as_bytes(std::span(pattern));
  if (rows.width == 0 || rows.count == 0)
    return;
  if (rows.count == 1 || rows.width == pitch)
    return target.sink->fill(destination, bytes, rows.width / bytes.size() * rows.count);
  target.sink->fillRows(static_cast<std::byte *>(destination), pitch, bytes, rows);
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

void PrefetchAction::issue(IssueTarget &target, const Bindings &) const {
  if (size != 0)
    target.sink->prefetch(address, size);
}

} // namespace dpcxx::runtime
