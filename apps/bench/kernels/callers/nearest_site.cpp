#include "harness.h"

#include "../nearest_site.h"

void run(void) {
  std::vector<Point> points(9000), sites(4000);
  std::vector<float> distance(points.size());
  fill_floats(&points[0].x, 3 * points.size());
  fill_floats(&sites[0].x, 3 * sites.size());
  fill_floats(distance.data(), distance.size());
  while (again()) nearest_site(points, sites, distance);
}
