#include "../problems/submit.hpp"
#include "device.hpp"

using namespace bench;

int main() {
  sycl::queue &inOrder = queue();
  reportSubmission("submit/in-order", [&] { inOrder.single_task([] {}); }, [&] { inOrder.wait(); });
}
