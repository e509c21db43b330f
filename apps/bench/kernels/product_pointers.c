/* A product as embedded code has it: pointers walk through the matrices. */
void product_pointers(const float *a, const float *b, float *c, int rows, int inner, int columns) {
  for (int i = 0; i < rows; i++) {
    for (int j = 0; j < columns; j++) {
      const float *pa = a + i * inner;
      const float *pb = b + j;
      float sum = 0.0f;
      for (int k = 0; k < inner; k++) {
        sum += *pa++ * *pb;
        pb += columns;
      }
      *c++ = sum;
    }
  }
}
