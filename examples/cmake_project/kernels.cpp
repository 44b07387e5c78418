#include <sycl/sycl.hpp>

#include "kernels.hpp"

float norm(const std::vector<float> &values) {
  float squares = 0;
  {
    sycl::buffer input(values.data(), sycl::range(values.size()));
    sycl::buffer total(&squares, sycl::range(1));
    sycl::queue().submit([&](sycl::handler &group) {
      const sycl::accessor x(input, group, sycl::read_only);
      group.parallel_for(x.get_range(), sycl::reduction(total, group, sycl::plus<>()),
                         [=](sycl::id<1> i, auto &sum) { sum += x[i] * x[i]; });
    });
  }
  return std::sqrt(squares);
}
