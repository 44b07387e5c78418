#pragma once

#include <string>
#include <vector>

namespace dpcxx {

/// The words of a command. They are never joined and split again.
using Arguments = std::vector<std::string>;

} // namespace dpcxx
