// As in constructs.c, each function's name starts with the status of its worst region.
#include <stdlib.h>
#include <string.h>
#include <math.h>
#include <omp.h>
#define P(x) _Pragma(#x)
#define R restrict
int g; double G[100];
void race_masked_histogram(int n, const int *R d) { int h[16] = {0}; P(omp parallel for) for (int i = 0; i < n; i++) h[d[i] & 15]++; g = h[0]; }
void race_byte_histogram(int n, const unsigned char *R d) { int h[256] = {0}; P(omp parallel for) for (int i = 0; i < n; i++) h[d[i]]++; g = h[0]; }
void race_own_histogram(void) { int d[1000], h[10] = {0}; for (int i = 0; i < 1000; i++) d[i] = rand() % 10; P(omp parallel for) for (int i = 0; i < 1000; i++) h[d[i]]++; g = h[0]; }
void safe_search(void) { int a[100], at = -1; for (int i = 0; i < 100; i++) a[i] = i; P(omp parallel for reduction(max:at)) for (int i = 0; i < 100; i++) if (a[i] == 5 && i > at) at = i; g = at; }
void open_search(void) { int a[100], at = -1; for (int i = 0; i < 100; i++) a[i] = i; P(omp parallel for) for (int i = 0; i < 100; i++) if (a[i] == 5) at = i; g = at; }
void open_search_above(void) { int a[100], at = -1; for (int i = 0; i < 100; i++) a[i] = i; P(omp parallel for) for (int i = 0; i < 100; i++) if (a[i] > 98) at = i; g = at; }
void open_verification(void) { int a[100], e = 0; for (int i = 0; i < 100; i++) a[i] = i; P(omp parallel for) for (int i = 0; i < 100; i++) if (a[i] != i) e = 1; g = e; }
void safe_memset(int n, char *R p) { P(omp parallel for) for (int i = 0; i < n; i++) memset(p + 16 * i, 0, 16); }
void race_memset(int n, char *R p) { P(omp parallel for) for (int i = 0; i < n; i++) memset(p + 16 * i, 0, 17); }
void safe_unsigned(unsigned n, double *R p) { P(omp parallel for) for (unsigned i = 0; i < n; i++) p[i] = 0; }
void safe_wide_rows(size_t n, double *R p) { P(omp parallel for) for (size_t i = 0; i < n; i++) for (size_t j = 0; j < n; j++) p[i * n + j] = 0; }
void safe_wide_index(size_t n, double *R p) { P(omp parallel for) for (size_t i = 0; i < n; i++) p[i] = 0; }
void safe_product(int n, double *R a, double *R b, double *R c) { int i, j, k; P(omp parallel for private(j, k)) for (i = 0; i < n; i++) for (j = 0; j < n; j++) for (k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j]; }
void race_product_outer_sum(int n, double *R a, double *R b, double *R c) { P(omp parallel for) for (int k = 0; k < n; k++) for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j]; }
void race_transpose(int n, double *R a) { P(omp parallel for) for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i * n + j] = a[j * n + i]; }
void race_stencil(int n, double *R a) { P(omp parallel for) for (int i = 1; i < n; i++) for (int j = 0; j < n; j++) a[i * n + j] = a[(i - 1) * n + j]; }
void safe_pointer_loop(double *R a, double *e) { P(omp parallel for) for (double *p = a; p < e; p++) *p = 0; }
void safe_partial_sums(int n, double *R a) { double s = 0; P(omp parallel) { double l = 0; P(omp for nowait) for (int i = 0; i < n; i++) l += a[i]; P(omp atomic) s += l; } G[0] = s; }
void safe_partial_maxima(int n, double *R a) { double s = 0, l; P(omp parallel private(l)) { l = 0; P(omp for) for (int i = 0; i < n; i++) if (a[i] > l) l = a[i]; P(omp critical) if (l > s) s = l; } G[0] = s; }
void race_double_check(int n, double *R a) { double s = 0; P(omp parallel for) for (int i = 0; i < n; i++) if (a[i] > s) { P(omp critical) if (a[i] > s) s = a[i]; } G[0] = s; }
void race_pi(int n) { int c = 0; P(omp parallel for) for (int i = 0; i < n; i++) { double x = rand() / 1e9; if (x * x < 1) c++; } g = c; }
void safe_fmax(int n, double *R a) { double s = 0; P(omp parallel for reduction(max:s)) for (int i = 0; i < n; i++) s = fmax(s, fabs(a[i])); G[0] = s; }
void safe_flag_in_region(int n, double *R a) { int f = 0; P(omp parallel) P(omp for reduction(max:f)) for (int i = 0; i < n; i++) if (a[i] > 0) f = 1; g = f; }
void safe_short(int n, short *R a) { short s = 0; P(omp parallel for reduction(+:s)) for (int i = 0; i < n; i++) s += a[i]; g = s; }
void race_assigned(int n, double *R a) { int s = 0; P(omp parallel for reduction(+:s)) for (int i = 0; i < n; i++) s = a[i]; g = s; }
void race_team_cursor(int n, double *R a) { int k = 0; P(omp parallel firstprivate(k)) P(omp for) for (int i = 0; i < n; i++) a[k++] = i; }
void race_team_private(int n, double *R a) { double c = 2; P(omp parallel private(c)) P(omp for) for (int i = 0; i < n; i++) a[i] *= c; }
void race_team_carried(int n, double *R a) { double c = 2; P(omp parallel firstprivate(c)) P(omp for) for (int i = 0; i < n; i++) { a[i] = c; c += 1; } }
void race_team_lost(int n, double *R a) { double s = 0; P(omp parallel firstprivate(s)) { P(omp for) for (int i = 0; i < n; i++) s += a[i]; } G[0] = s; }
void race_private_bound(int n, double *R a) { P(omp parallel for private(n)) for (int i = 0; i < 100; i++) for (int j = 0; j < n; j++) a[i] += j; }
void race_private_pointer(int n, double *R a) { P(omp parallel for private(a)) for (int i = 0; i < n; i++) a[i] = 1; }
void safe_csr(int n, int *R s, int *R c, double *R v, double *R x, double *R y) { P(omp parallel for) for (int r = 0; r < n; r++) { double t = 0; for (int e = s[r]; e < s[r + 1]; e++) t += v[e] * x[c[e]]; y[r] = t; } }
struct S { int n; double *v; };
void safe_struct(struct S *s) { P(omp parallel for) for (int i = 0; i < s->n; i++) s->v[i] = 0; }
void safe_counter_reused(int n, double *R a) { int i; P(omp parallel for) for (i = 0; i < n; i++) a[i] = 0; for (i = 0; i < n; i++) g += a[i]; }
void safe_while(int n, double *R a) { P(omp parallel for schedule(guided)) for (int i = n - 1; i >= 0; i -= 2) { double x = a[i]; while (x > 1) x /= 2; a[i] = x; } }
void race_guided(int n, double *R a) { P(omp parallel for schedule(guided, 4) num_threads(4)) for (int i = 0; i < n; i++) G[0] += a[i]; }
void race_variable_chunk(int n, int c, double *R a) { P(omp parallel for schedule(static, c)) for (int i = 0; i < n; i++) a[i + 1] = a[i]; }
void race_variable_team(int n, int t, double *R a) { P(omp parallel for num_threads(t) collapse(2) schedule(dynamic, 4)) for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[0] += j; }
