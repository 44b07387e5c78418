// Calls cuBLAS between two kernels, on the queue's own stream and with no wait on the host.
//   dpcxx -fsycl --offload-arch=native cuda_library.cpp -I$CUDA/include -L$CUDA/lib64 -lcublas
#include <sycl/sycl.hpp>

#include <cublas_v2.h>

#include <iostream>

static void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(cublasGetStatusString(status));
}

int main() {
  constexpr int Count = 1024;
  sycl::queue queue(sycl::gpu_selector_v, sycl::property::queue::in_order());
  float *numbers = sycl::malloc_shared<float>(Count, queue);
  cublasHandle_t blas = nullptr;

  queue.parallel_for(Count, [=](size_t i) { numbers[i] = static_cast<float>(i); });
  queue.submit([&](sycl::handler &group) {
    group.ext_codeplay_enqueue_native_command([&](sycl::interop_handle task) {
      const float factor = 2;
      check(cublasCreate(&blas));
      check(cublasSetStream(blas, task.get_native_queue<sycl::backend::ext_oneapi_cuda>()));
      check(cublasSscal(blas, Count, &factor, numbers, 1));
    });
  });
  queue.parallel_for(Count, [=](size_t i) { numbers[i] += 1; });
  queue.wait_and_throw();

  std::cout << "2 * 20 + 1 = " << numbers[20] << '\n';
  check(cublasDestroy(blas));
  sycl::free(numbers, queue);
}
