#pragma once

#include <cfenv>

namespace dpcxx::runtime {

/// Suspends the thread's rounding mode, traps and flushing to zero. A new thread inherits them, so
/// a driver's threads would otherwise keep those of whichever thread came first.
class DefaultFloatingPoint {
public:
  DefaultFloatingPoint() {
    std::fegetenv(&saved);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&saved); }
  DefaultFloatingPoint(const DefaultFloatingPoint &) = delete;
  DefaultFloatingPoint &operator=(const DefaultFloatingPoint &) = delete;

private:
  std::fenv_t saved;
};

} // namespace dpcxx::runtime
