#pragma once

#include "tests/support/workspace.hpp"

namespace dpcxx::test {

/// Makes `k` of `k.cpp`, for the CPU target alone.
inline void buildForCpu(const Workspace &workspace, const Arguments &flags) {
  workspace.succeed(Arguments{"dpcxx", "-fsycl", "-fsycl-targets=native_cpu", "k.cpp", "-o", "k"} +
                    flags);
}

} // namespace dpcxx::test
