#include <math.h>

/* Makes the columns of a row-major matrix orthonormal. */
void gram_schmidt(unsigned rows, unsigned columns, float *a) {
  for (unsigned k = 0; k < columns; ++k) {
    float norm = 0;
    for (unsigned i = 0; i < rows; ++i) norm += a[i * columns + k] * a[i * columns + k];
    norm = sqrtf(norm);
    if (norm < 1e-12f) continue;
    for (unsigned i = 0; i < rows; ++i) a[i * columns + k] /= norm;
    for (unsigned j = k + 1; j < columns; ++j) {
      float dot = 0;
      for (unsigned i = 0; i < rows; ++i) dot += a[i * columns + k] * a[i * columns + j];
      for (unsigned i = 0; i < rows; ++i) a[i * columns + j] -= dot * a[i * columns + k];
    }
  }
}
