/* The Harris corner response: image gradients, then their structure tensor summed over a window. */
void corner_response(const float *img, float *gx, float *gy, float *response, long width, long height,
                     long stride, int radius, float kappa) {
  for (long y = 1; y < height - 1; y++) {
    const float *row = img + y * stride;
    for (long x = 1; x < width - 1; x++) {
      gx[y * stride + x] = 0.5f * (row[x + 1] - row[x - 1]);
      gy[y * stride + x] = 0.5f * (row[x + stride] - row[x - stride]);
    }
  }
  for (long y = radius + 1; y < height - radius - 1; y++) {
    for (long x = radius + 1; x < width - radius - 1; x++) {
      float xx = 0, xy = 0, yy = 0;
      for (long v = y - radius; v <= y + radius; v++) {
        for (long u = x - radius; u <= x + radius; u++) {
          float a = gx[v * stride + u], b = gy[v * stride + u];
          xx += a * a;
          xy += a * b;
          yy += b * b;
        }
      }
      response[y * stride + x] = xx * yy - xy * xy - kappa * (xx + yy) * (xx + yy);
    }
  }
}
