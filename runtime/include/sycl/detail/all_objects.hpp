// The platform model, memory allocation and kernel bundles.
#pragma once

#include <sycl/aspect.hpp>
#include <sycl/backend.hpp>
#include <sycl/context.hpp>
#include <sycl/device.hpp>
#include <sycl/device_copyable.hpp>
#include <sycl/device_selector.hpp>
#include <sycl/exception.hpp>
#include <sycl/ext/oneapi/device_global.hpp>
#include <sycl/ext/oneapi/device_info.hpp>
#include <sycl/info.hpp>
#include <sycl/interop.hpp>
#include <sycl/kernel.hpp>
#include <sycl/kernel_bundle.hpp>
#include <sycl/kernel_handler.hpp>
#include <sycl/platform.hpp>
#include <sycl/properties.hpp>
#include <sycl/property_list.hpp>
#include <sycl/property_traits.hpp>
#include <sycl/specialization_id.hpp>
#include <sycl/usm.hpp>
#include <sycl/usm_allocator.hpp>
