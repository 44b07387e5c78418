// The options that any step takes from whoever runs it. They never change its result.
#pragma once

#include "phases/steps/fields.hpp"

namespace dpcxx::step {

struct Supervision {
  /// Gets LLVM's and Clang's events of `traceGranularity` microseconds or more.
  std::string trace;
  unsigned traceGranularity = 0;
  /// The step writes to this file when it starts work that other commands wait for.
  std::string sharedWork;

  void fields(auto &field) {
    field("trace", trace);
    field("trace-granularity", traceGranularity);
    field("shared-work", sharedWork);
  }
};

} // namespace dpcxx::step
