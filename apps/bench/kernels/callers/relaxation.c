#include "../relaxation.h"
#include "harness.h"

void run(void) {
  Grid g = {700, 650, doubles(700 * 650), doubles(700 * 650)};
  while (again()) relax(&g, 1.5, 20);
}
