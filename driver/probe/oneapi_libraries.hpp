// oneDPL and oneMath, which icpx has beside it and its users never name.
#pragma once

#include "driver/probe/probe.hpp"

#include <optional>

namespace dpcxx {

/// The prefixes that they are installed in.
std::optional<std::string> findOneDpl(const Prefix &);
std::optional<std::string> findOneMath(const Prefix &);

/// For `clang -cc1`. Their own folders come last, so that they hide no other header.
Arguments libraryIncludeArguments(const Request &, const Prefix &);
/// For Clang's driver, after the user's arguments.
Arguments libraryLinkArguments(const Request &, const Prefix &);

} // namespace dpcxx
