/* The M step of a diagonal Gaussian mixture: each component's weight, mean and variance. */
void mixture_update(unsigned n, unsigned dim, unsigned ncomp, const float *x, const float *resp,
                    float *weight, float *mean, float *var) {
  for (unsigned c = 0; c < ncomp; c++) {
    double mass = 0;
    for (unsigned i = 0; i < n; i++) mass += resp[i * ncomp + c];
    weight[c] = mass / n;
    for (unsigned d = 0; d < dim; d++) {
      double s = 0;
      for (unsigned i = 0; i < n; i++) s += resp[i * ncomp + c] * x[i * dim + d];
      double mu = s / mass;
      s = 0;
      for (unsigned i = 0; i < n; i++) {
        double dev = x[i * dim + d] - mu;
        s += resp[i * ncomp + c] * dev * dev;
      }
      mean[c * dim + d] = mu;
      var[c * dim + d] = s / mass + 1e-6;
    }
  }
}
