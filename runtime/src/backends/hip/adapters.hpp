#pragma once

namespace dpcxx::runtime::hip {

/// Fills in the members of `Driver` for which the library has no function of the right form.
void addAdapters();

} // namespace dpcxx::runtime::hip
