#include "../product_struct.h"
#include "harness.h"

void run(void) {
  Matrix a = {380, 400, floats(380 * 400)}, b = {400, 420, floats(400 * 420)}, out = {380, 420, floats(380 * 420)};
  while (again()) matrix_multiply(&out, &a, &b);
}
