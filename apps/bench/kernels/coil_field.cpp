// The magnetic field of a coil at each probe point, by the Biot-Savart law over its wire segments.
#include "coil_field.h"

#include <cmath>

void coil_field(const std::vector<Segment> &wire, double current, const std::vector<Vector3> &probes,
                std::vector<Vector3> &field) {
  for (std::size_t i = 0; i < probes.size(); ++i) {
    Vector3 b;
    for (const Segment &segment : wire) {
      const Vector3 r = probes[i] - segment.centre;
      const double r2 = r.dot(r) + 1e-9;
      b += segment.direction.cross(r) * (1.0 / (r2 * std::sqrt(r2)));
    }
    field[i] = b * (1e-7 * current);
  }
}
