#include <stddef.h>

typedef struct {
  size_t rows, cols;
  float *data;
} Matrix;

void matrix_multiply(Matrix *out, const Matrix *a, const Matrix *b);
