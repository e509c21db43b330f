#include <stdint.h>

/* The number of bits in which each two codes differ. Both halves of the table are filled. */
void hamming_table(long n, long words, const uint32_t *codes, int *table) {
  for (long i = 0; i < n; i++) {
    table[i * n + i] = 0;
    for (long j = i + 1; j < n; j++) {
      int bits = 0;
      for (long w = 0; w < words; w++) bits += __builtin_popcount(codes[i * words + w] ^ codes[j * words + w]);
      table[i * n + j] = table[j * n + i] = bits;
    }
  }
}
