#include "../problems/nbody.hpp"
#include "device.hpp"

using namespace bench;

int main(int argc, char **argv) {
  const Nbody problem(argc, argv);
  const int count = problem.count;
  const Body *bodies = upload(problem.bodies);
  Body *pulls = allocate<Body>(count);
  const double seconds = measure([&] {
    queue().submit([&](sycl::handler &handler) {
      const sycl::local_accessor<Body> tile(Nbody::Tile, handler);
      handler.parallel_for(sycl::nd_range<1>(count, Nbody::Tile), [=](sycl::nd_item<1> item) {
        const int lane = item.get_local_id(0);
        const Body self = bodies[item.get_global_id(0)];
        Body pull = {};
        for (int start = 0; start < count; start += Nbody::Tile) {
          tile[lane] = bodies[start + lane];
          sycl::group_barrier(item.get_group());
          for (int k = 0; k < Nbody::Tile; ++k) {
            const Body other = tile[k];
            const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
            const float inverse = sycl::rsqrt(dx * dx + dy * dy + dz * dz + Nbody::Softening);
            const float strength = other.mass * inverse * inverse * inverse;
            pull.x += dx * strength, pull.y += dy * strength, pull.z += dz * strength;
          }
          sycl::group_barrier(item.get_group());
        }
        pulls[item.get_global_id(0)] = pull;
      });
    });
  });
  problem.report("nbody/usm", seconds, download(pulls, count));
}
