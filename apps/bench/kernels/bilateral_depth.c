/* Edge-preserving smoothing of a depth map, with spatial weights and a biweight on the depth difference. */
void bilateral_depth(const float *depth, float *out, int rows, int cols, const float *spatial, int r,
                     float range) {
  const int side = 2 * r + 1;
  for (int y = r; y < rows - r; y++) {
    for (int x = r; x < cols - r; x++) {
      float centre = depth[y * cols + x];
      float sum = 0.0f, norm = 0.0f;
      for (int dy = -r; dy <= r; dy++) {
        const float *line = depth + (y + dy) * cols;
        for (int dx = -r; dx <= r; dx++) {
          float d = (line[x + dx] - centre) / range;
          float near = d * d < 1.0f ? 1.0f - d * d : 0.0f;
          float w = spatial[(dy + r) * side + dx + r] * near * near;
          sum += w * line[x + dx];
          norm += w;
        }
      }
      out[y * cols + x] = sum / norm;
    }
  }
}
