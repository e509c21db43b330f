/* The weighted normal equations of a least-squares fit: the lower triangle of J^T W J, and J^T W r. */
void normal_equations(int nobs, int npar, const double *jac, int ldj, const double *weight,
                      const double *resid, double *alpha, int lda, double *beta) {
  int i, j, k;
  double wt;

  for (j = 0; j < npar; j++) {
    for (k = 0; k <= j; k++) alpha[j * lda + k] = 0.0;
    beta[j] = 0.0;
  }
  for (i = 0; i < nobs; i++) {
    for (j = 0; j < npar; j++) {
      wt = jac[i * ldj + j] * weight[i];
      for (k = 0; k <= j; k++) alpha[j * lda + k] += wt * jac[i * ldj + k];
      beta[j] += wt * resid[i];
    }
  }
}
