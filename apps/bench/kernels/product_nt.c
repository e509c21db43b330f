/* C += alpha * A * B^T */
void sgemm_nt(int M, int N, int K, float alpha, float *A, int lda, float *B, int ldb, float *C, int ldc)
{
    int i, j, k;
    for (i = 0; i < M; ++i) {
        for (j = 0; j < N; ++j) {
            float dot = 0;
            for (k = 0; k < K; ++k) {
                dot += alpha * A[i*lda + k] * B[j*ldb + k];
            }
            C[i*ldc + j] += dot;
        }
    }
}
