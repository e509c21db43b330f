#include <stddef.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Smith-Waterman scores. Row 0 and column 0 are already set. */
void local_alignment(size_t la, size_t lb, const char a[la], const char b[lb], int score[la + 1][lb + 1], int gap) {
  for (size_t i = 1; i <= la; i++) {
    for (size_t j = 1; j <= lb; j++) {
      int diagonal = score[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 2 : -1);
      int up = score[i - 1][j] - gap, left = score[i][j - 1] - gap;
      score[i][j] = MAX(MAX(diagonal, 0), MAX(up, left));
    }
  }
}
