// Walks down the columns, which is slow. Nothing says that the two pointers are separate.
void scale(int rows, int columns, float *dst, const float *src) {
  for (int j = 0; j < columns; j++)
    for (int i = 0; i < rows; i++)
      dst[i * columns + j] = 2 * src[i * columns + j];
}
