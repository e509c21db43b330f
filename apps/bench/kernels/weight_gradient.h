typedef struct layer {
  int batch, in_features, out_features;
  float *input, *delta, *weight_updates, *bias_updates;
} layer;

void backward_weights(layer l);
