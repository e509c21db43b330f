#include <math.h>

/* Mean and standard deviation of each column of a table. */
void column_stats(int rows, int cols, const double *table, double *mean, double *deviation) {
  for (int j = 0; j < cols; j++) {
    double sum = 0;
    for (int i = 0; i < rows; i++) sum += table[i * cols + j];
    mean[j] = sum / rows;

    double squares = 0;
    for (int i = 0; i < rows; i++) {
      double d = table[i * cols + j] - mean[j];
      squares += d * d;
    }
    deviation[j] = sqrt(squares / (rows - 1));
  }
}
