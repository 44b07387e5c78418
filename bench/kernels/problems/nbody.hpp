// The gravity of all bodies on each, in tiles that pass through local memory.
#pragma once

#include "../harness.hpp"

namespace bench {

/// A position and a mass, or an acceleration.
struct alignas(16) Body {
  float x, y, z, mass;
};

struct Nbody {
  static constexpr int Tile = 256;
  static constexpr float Softening = 0.01F;
  Nbody(int argc, char **argv) : count(scaledSide(argc, argv, 1 << 17, 2, Tile)) {
    const std::vector<float> values = randomValues<float>(4 * count, 0, 1);
    for (int i = 0; i < 4 * count; i += 4)
      bodies.push_back({values[i], values[i + 1], values[i + 2], values[i + 3] / 1024});
  }

  void report(const char *name, double seconds, const std::vector<Body> &pulls) const {
    bool isRight = true;
    for (int i = 0; i < count; i += Tile + 1) {
      double x = 0, y = 0, z = 0;
      for (const Body &other : bodies) {
        const double dx = other.x - bodies[i].x, dy = other.y - bodies[i].y,
                     dz = other.z - bodies[i].z;
        const double square = dx * dx + dy * dy + dz * dz + Softening;
        const double strength = other.mass / (square * std::sqrt(square));
        x += dx * strength, y += dy * strength, z += dz * strength;
      }
      isRight &= isClose(pulls[i].x, x, 1e-3) && isClose(pulls[i].y, y, 1e-3) &&
                 isClose(pulls[i].z, z, 1e-3);
    }
    constexpr double FlopsPerPair = 20;
    bench::report(name, seconds, {FlopsPerPair * count * count, "flops"}, isRight);
  }

  const int count;
  std::vector<Body> bodies;
};

} // namespace bench
