#include <sycl/sycl.hpp>

#include <cstdio>

int main() {
  constexpr size_t Count = 1024;
  sycl::queue queue;
  float *values = sycl::malloc_shared<float>(Count, queue);
  queue
      .parallel_for(sycl::range<1>(Count),
                    [=](sycl::id<1> i) { values[i] = 2.0f * static_cast<float>(i[0]); })
      .wait();
  const bool isRight = values[21] == 42.0f;
  std::puts(isRight ? "PASS" : "FAIL");
  sycl::free(values, queue);
  return isRight ? 0 : 1;
}
