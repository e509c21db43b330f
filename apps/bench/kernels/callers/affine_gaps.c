#include "harness.h"

int affine_gaps(const unsigned char *a, int n, const unsigned char *b, int m, const int subst[20][20],
                int open, int extend, int *best, int *ins, int *del);

void run(void) {
  const int n = 3685, m = 3433, cells = (n + 1) * (m + 1);
  unsigned char *a = bytes(n, 20), *b = bytes(m, 20);
  int *subst = ints(400, 5), *best = ints(cells, 1), *ins = ints(cells, 1), *del = ints(cells, 1);
  for (int i = 0; i < 400; i++) subst[i] += i % 21 == 0 ? 4 : -3;
  while (again()) affine_gaps(a, n, b, m, (void *)subst, 11, 1, best, ins, del);
}
