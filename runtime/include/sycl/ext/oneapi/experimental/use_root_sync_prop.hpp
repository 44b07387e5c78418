// DPC++ has a header of this name.
#include <sycl/sycl.hpp>
