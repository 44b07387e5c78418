// The name that SYCL 1.2.1's implementations gave this header.
#include <CL/sycl.hpp>
#include <sycl/backend/opencl.hpp>
