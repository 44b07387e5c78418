#pragma once

#include <string>

namespace dpcxx::test {

/// Ends a test case that cannot run here. If no other case fails, the program reports a skip.
[[noreturn]] void skipCase(const std::string &missing);

} // namespace dpcxx::test
