#include "harness.h"

int edit_distance(const char *s, int n, const char *t, int m, int *d);

void run(void) {
  const int n = 3600, m = 3400;
  char *s = (char *)bytes(n, 4), *t = (char *)bytes(m, 4);
  int *d = ints((n + 1) * (m + 1), 1);
  while (again()) edit_distance(s, n, t, m, d);
}
