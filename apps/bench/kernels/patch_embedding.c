/* A vision transformer's first layer: projects each image patch to a token and adds its position's vector. */
void patch_embedding(int channels, int side, int patch, int dim, const float *image, const float *weight,
                     const float *position, float *tokens) {
  int grid = side / patch;
  for (int py = 0; py < grid; py++) {
    for (int px = 0; px < grid; px++) {
      int token = py * grid + px;
      for (int d = 0; d < dim; d++) {
        float val = 0.0f;
        for (int c = 0; c < channels; c++)
          for (int y = 0; y < patch; y++)
            for (int x = 0; x < patch; x++)
              val += image[(c * side + py * patch + y) * side + px * patch + x] *
                     weight[((d * channels + c) * patch + y) * patch + x];
        tokens[token * dim + d] = val + position[token * dim + d];
      }
    }
  }
}
