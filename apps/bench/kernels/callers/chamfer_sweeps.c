#include "harness.h"
#include "../chamfer_sweeps.h"

void run(void) {
  fill_ints((int *)clearance, MAP_W * MAP_H, 2000);
  for (int y = 0; y < MAP_H; y++)
    for (int x = 0; x < MAP_W; x++) clearance[y][x] = clearance[y][x] ? 1000000 : 0;
  while (again()) chamfer_sweeps();
}
