/* y = W x. A caller applies it once for each token. */
void matvec(float *y, const float *x, const float *w, int n, int d) {
    int i;
    for (i = 0; i < d; i++) {
        float val = 0.0f;
        for (int j = 0; j < n; j++) {
            val += w[i * n + j] * x[j];
        }
        y[i] = val;
    }
}
