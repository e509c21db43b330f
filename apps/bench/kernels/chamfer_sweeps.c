/* The 3-4 chamfer distance from each cell of a map to an obstacle, by two in-place raster sweeps. */
#include "chamfer_sweeps.h"

int clearance[MAP_H][MAP_W];

static int min2(int a, int b) { return a < b ? a : b; }

void chamfer_sweeps(void) {
  for (int y = 1; y < MAP_H - 1; y++)
    for (int x = 1; x < MAP_W - 1; x++) {
      int straight = min2(clearance[y - 1][x], clearance[y][x - 1]) + 3;
      int diagonal = min2(clearance[y - 1][x - 1], clearance[y - 1][x + 1]) + 4;
      clearance[y][x] = min2(clearance[y][x], min2(straight, diagonal));
    }
  for (int y = MAP_H - 2; y > 0; y--)
    for (int x = MAP_W - 2; x > 0; x--) {
      int straight = min2(clearance[y + 1][x], clearance[y][x + 1]) + 3;
      int diagonal = min2(clearance[y + 1][x + 1], clearance[y + 1][x - 1]) + 4;
      clearance[y][x] = min2(clearance[y][x], min2(straight, diagonal));
    }
}
