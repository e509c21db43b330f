void scatter(int n, float *restrict out,
             const int *index, const float *in) {
  for (int i = 0; i < n; i++)
    out[index[i]] = in[i];
}
