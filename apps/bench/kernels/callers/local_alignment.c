#include "harness.h"

void local_alignment(size_t la, size_t lb, const char a[la], const char b[lb], int score[la + 1][lb + 1], int gap);

void run(void) {
  const size_t la = 3900, lb = 3700;
  char *a = (char *)bytes(la, 4), *b = (char *)bytes(lb, 4);
  void *score = ints((la + 1) * (lb + 1), 1);
  while (again()) local_alignment(la, lb, a, b, score, 1);
}
