#pragma once

// Many programs use these without including them, since DPC++'s headers bring them in.
#include <algorithm>
#include <array>
#include <atomic>
#include <bitset>
#include <cassert>
#include <cfenv>
#include <cfloat>
#include <chrono>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <limits>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <sstream>
#include <string>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#include <sycl/version.hpp>

#include <sycl/detail/all_commands.hpp>
#include <sycl/detail/all_extensions.hpp>
#include <sycl/detail/all_kernels.hpp>
#include <sycl/detail/all_objects.hpp>
