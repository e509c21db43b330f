#include "../blur.h"
#include "harness.h"

void run(void) {
  struct image src = {4000, 3000, 4032, bytes(4032 * 3000, 256)}, dst = {4000, 3000, 4032, bytes(4032 * 3000, 1)};
  while (again()) blur_vertically(&src, &dst);
}
