/* The cheapest vertical seam down to each pixel, and the step that it took, for content-aware resizing. */
void seam_costs(const unsigned char *energy, int width, int height, int *cost, signed char *step) {
  for (int x = 0; x < width; x++) cost[x] = energy[x];
  for (int y = 1; y < height; y++) {
    const int *above = cost + (y - 1) * width;
    for (int x = 0; x < width; x++) {
      int best = above[x], from = 0;
      if (x > 0 && above[x - 1] < best) {
        best = above[x - 1];
        from = -1;
      }
      if (x < width - 1 && above[x + 1] < best) {
        best = above[x + 1];
        from = 1;
      }
      cost[y * width + x] = best + energy[y * width + x];
      step[y * width + x] = from;
    }
  }
}
