/* Each entry becomes the sum of all those above it and to its left: first down the columns, then along the rows. */
void summed_area(double *image, int rows, int cols, int pitch) {
  for (int c = 0; c < cols; c++) {
    double running = 0;
    for (double *p = image + c; p < image + rows * pitch; p += pitch) *p = running += *p;
  }
  for (int r = 0; r < rows; r++) {
    double *row = &image[r * pitch];
    for (int c = 1; c < cols; c++) row[c] += row[c - 1];
  }
}
