#include "harness.h"

#include <stdint.h>

void hamming_table(long n, long words, const uint32_t *codes, int *table);

void run(void) {
  const long n = 1500, words = 64;
  uint32_t *codes = (uint32_t *)ints(n * words, 1 << 24);
  int *table = ints(n * n, 1);
  while (again()) hamming_table(n, words, codes, table);
}
