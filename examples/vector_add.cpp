// Adds two vectors on the default device, and sums the result with a reduction.
#include <sycl/sycl.hpp>

#include <iostream>

int main() {
  constexpr size_t Count = 1 << 20;
  sycl::queue queue{sycl::property::queue::in_order()};
  auto *left = sycl::malloc_device<long>(Count, queue);
  auto *right = sycl::malloc_device<long>(Count, queue);
  auto *sum = sycl::malloc_shared<long>(1, queue);
  *sum = 0;

  queue.fill(right, 1L, Count);
  queue.parallel_for(Count, [=](size_t i) { left[i] = static_cast<long>(i) + right[i]; });
  queue.parallel_for(sycl::range(Count), sycl::reduction(sum, sycl::plus<>()),
                     [=](sycl::id<1> i, auto &total) { total += left[i]; });
  queue.wait();

  const bool isRight = *sum == Count * (Count + 1) / 2;
  std::cout << "1 + 2 + ... + " << Count << " = " << *sum << (isRight ? "" : ", which is wrong,")
            << " on " << queue.get_device().get_info<sycl::info::device::name>() << '\n';
  for (long *memory : {left, right, sum})
    sycl::free(memory, queue);
  return isRight ? 0 : 1;
}
