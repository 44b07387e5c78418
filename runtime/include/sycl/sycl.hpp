#pragma once

// Many programs use these without including them, since DPC++'s headers bring them in.
#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <chrono>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <iterator>
#include <limits>
#include <memory>
#include <sstream>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <sycl/version.hpp>

#include <sycl/detail/all_commands.hpp>
#include <sycl/detail/all_kernels.hpp>
#include <sycl/detail/all_objects.hpp>
