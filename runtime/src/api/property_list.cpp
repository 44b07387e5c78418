#include <sycl/property_list.hpp>

#include <utility>

namespace sycl {
namespace {

/// A link in an immutable list, which copies of a `property_list` share.
struct Entry {
  detail::property_kind kind;
  std::shared_ptr<void> value, next;
};

} // namespace

void property_list::add_value(detail::property_kind kind, std::shared_ptr<void> value) {
  m_values = std::make_shared<Entry>(Entry{kind, std::move(value), m_values});
}

const void *property_list::find_value(detail::property_kind kind) const {
  const auto *entry = static_cast<const Entry *>(m_values.get());
  while (entry->kind != kind)
    entry = static_cast<const Entry *>(entry->next.get());
  return entry->value.get();
}

} // namespace sycl
