#include "../cholesky.h"
#include "harness.h"

void run(void) {
  const int n = 720;
  Spd m(n);
  fill_doubles(m.data(), n * n);
  for (int i = 0; i < n; i++) m.data()[i * n + i] += n;
  while (again()) m.Factor();
}
