#pragma once

#include <functional>

namespace dpcxx::runtime {

/// Polls the condition until it holds, or until no other thread can make it hold: each sleeps until
/// another wakes it, belongs to a driver, or is in this function too.
void waitUnlessDeadlocked(const std::function<bool()> &condition);

} // namespace dpcxx::runtime
