#pragma once

#include <sycl/ext/oneapi/free_function_queries.hpp>

#define SYCL_KHR_WORK_ITEM_QUERIES 1

namespace sycl::khr {
using ext::oneapi::experimental::this_group, ext::oneapi::experimental::this_nd_item,
    ext::oneapi::experimental::this_sub_group;
} // namespace sycl::khr
