#include "harness.h"
#include "../coil_field.h"

void run(void) {
  std::vector<Segment> wire(1800);
  std::vector<Vector3> probes(8000), field(8000);
  fill_doubles(reinterpret_cast<double *>(wire.data()), 6 * wire.size());
  fill_doubles(reinterpret_cast<double *>(probes.data()), 3 * probes.size());
  fill_doubles(reinterpret_cast<double *>(field.data()), 3 * field.size());
  while (again()) coil_field(wire, 12.5, probes, field);
}
