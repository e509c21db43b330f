// Code that invites a wrong answer. A name may also say what the status must not be.
#include <stdlib.h>
#include <stdio.h>
#include <omp.h>
#define P(x) _Pragma(#x)
#define R restrict
int g, flag; double G[100]; volatile int vf;
void race_multi(int n, double *R a) { register int i; double t;
#pragma omp parallel for \
   shared(a) \
   schedule(static) /* c
   d */
  for (i = 0;
       i < n; i++) { t = a[i]; a[i] = t; } }
void safe_dangle(int n, double *R a) { if (n > 1)
#pragma omp parallel for
  for (int i = 0; i < n; i++) if (i) a[i] = 1; else a[0] = 2;
  else g = 1; }
void safe_switch(int n, double *R a) { switch (n) { case 3:
#pragma omp parallel for
  for (int i = 0; i < n; i++) switch (i) { case 0: break; default: a[i] = 1; }
  break; default: ; } }
void safe_goto(int n, double *R a) { P(omp parallel for) for (int i = 0; i < n; i++) { if (a[i] < 0) goto next; a[i] = 1; next: ; } }
void race_static(int n, double *R a) { P(omp parallel for) for (int i = 0; i < n; i++) { static double t; t = a[i]; a[i] = t; } }
void unsafe_escape(int n) { int *p; P(omp parallel) { int x = 0; P(omp single) p = &x; *p += 1; P(omp barrier) } }
void unsafe_heap(int n) { P(omp parallel) { double *p; P(omp single copyprivate(p)) p = malloc(8); p[0] = 1; } }
void innocent_flag(void) { int x = 0; P(omp parallel num_threads(2)) { if (omp_get_thread_num() == 0) { x = 1; P(omp atomic write seq_cst) flag = 1; } else { int f; P(omp atomic read seq_cst) f = flag; if (f) g = x; } } }
void innocent_last(void) { int c = 0; P(omp parallel) { int last; G[omp_get_thread_num()] = 1; P(omp critical) last = ++c == omp_get_num_threads(); if (last) g += G[0]; } }
void innocent_first(int n) { int c = 0; P(omp parallel for) for (int i = 0; i < n; i++) { int mine; P(omp critical) { mine = !c; c = 1; } if (mine) g++; } }
void innocent_owner(void) { int o; P(omp parallel) { P(omp single) o = omp_get_thread_num(); if (o == omp_get_thread_num()) g++; } }
void innocent_once(int n) { P(omp parallel) { int did = 0; P(omp single) did = 1; if (did) g++; } }
void innocent_mine(int n) { P(omp parallel) { int has = 0; P(omp for) for (int i = 0; i < n; i++) if (i == 0) has = 1; if (has) g++; } }
void innocent_sqrt(int n, double *R a) { P(omp parallel for) for (int i = 0; i < n; i++) if ((double)i == 0.0) g++; }
void innocent_float(int n, double *R a) { P(omp parallel for) for (int i = 0; i < n; i++) if (i * 0.5 < 0.25) g = 1; }
void innocent_fidx(int n, double *R a) { P(omp parallel for) for (int i = 0; i < n; i++) a[(int)(i * 2.0)] = 1; }
void innocent_bits(int n, double *R a) { P(omp parallel for) for (int i = 0; i < n; i++) a[i ^ 1] = 1; }
void innocent_pop(int n, double *R a) { P(omp parallel for) for (int i = 0; i < n; i++) if (__builtin_popcount(i) == 0) g = 1; }
void innocent_pow2(int n, double *R a) { for (int s = 1; s < n; s *= 2) P(omp parallel for) for (int i = 0; i < n; i += 2 * s) a[i] += a[i + s]; }
void innocent_redblack(int n, double *R a) { P(omp parallel) for (int c = 0; c < 2; c++) P(omp for) for (int i = 1 + c; i < n; i += 2) a[i] = a[i - 1] + a[i + 1]; }
void safe_lu(int n) { static double m[50][50]; P(omp parallel) for (int k = 0; k < 50; k++) P(omp for) for (int i = k + 1; i < 50; i++) for (int j = k + 1; j < 50; j++) m[i][j] -= m[i][k] * m[k][j]; }
void innocent_tree(double *R s) { P(omp parallel) { int t = omp_get_thread_num(), T = omp_get_num_threads(); for (int d = 1; d < T; d *= 2) { if (t % (2 * d) == 0 && t + d < T) s[t] += s[t + d]; P(omp barrier) } } }
static int inner(int i) { int c = 0; while (i) { c += i & 1; i >>= 1; } return c; }
void innocent_loopval(int n) { P(omp parallel for) for (int i = 0; i < n; i++) if (inner(i) == 0) g = 1; }
void innocent_cache(int n, int *R k, double *R a) { int last = -1; double v = 0; P(omp parallel for firstprivate(last, v)) for (int i = 0; i < n; i++) { if (k[i] != last) { last = k[i]; v = last * 2.0; } a[i] = v; } }
void innocent_buf(int n, int (*R b)[100]) { int k = 0; P(omp parallel for firstprivate(k)) for (int i = 0; i < n; i++) b[omp_get_thread_num()][k++] = i; }
void innocent_lazy(int n, double *R a) { double t; P(omp parallel private(t)) { int init = 0; P(omp for) for (int i = 0; i < n; i++) { if (!init) { t = 2; init = 1; } a[i] = t; } } }
void unsafe_fp(int n, void (*f)(int)) { P(omp parallel for) for (int i = 0; i < n; i++) f(i); }
void unsafe_unroll(int n, double *R a) { P(omp parallel for) P(omp unroll partial(2)) for (int i = 0; i < n; i++) a[i + 1] = a[i]; }
void unsafe_scan(int n, double *R a) { double s = 0; P(omp parallel for reduction(inscan, +:s)) for (int i = 0; i < n; i++) { s += a[i]; P(omp scan inclusive(s)) a[i] = s; } }
void race_twolevel(int n, double *R a) { P(omp parallel) { P(omp for nowait) for (int i = 0; i < n; i++) a[i] = 0; P(omp critical) G[0] += a[0]; } }
void unsafe_free(int n) { double *p = malloc(8 * n); P(omp parallel) { P(omp for nowait) for (int i = 0; i < n; i++) p[i] = 0; P(omp single) free(p); } }
void innocent_dynorder(int n, double *R a) { P(omp parallel for schedule(static) num_threads(2)) for (int i = 0; i < 8; i++) a[i / 4] += 1; }
void race_before_exit(int n) { P(omp parallel for) for (int i = 0; i < n; i++) if (G[i % 100] < 0) { g = 1; fprintf(stderr, "x"); exit(1); } }
int fits(int, int);
void innocent_tested_stride(int n, int ld, double *R a) { if (fits(n, ld)) P(omp parallel for) for (int i = 0; i < n; i++) { a[i * ld] = 0; a[i * ld + n] = a[(n - i) * n]; } }
void innocent_tested_length(int n, double *R a) { if (fits(n, 8)) P(omp parallel for) for (int i = 0; i < n; i++) a[i + 8] = a[i]; }
void innocent_never_apart(int n, int r, char *a) { char *row = a + r * n; unsigned long at[2] = {(unsigned long)a, (unsigned long)row}; int ok = fits(n, r); if (ok) ok = at[ok & 1] - at[!(ok & 1)] >= n * n; if (ok && 0 <= r && r < n) P(omp parallel for) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) a[j * n + k] += row[k]; }
int apart(char *, char *);
void innocent_tested_overlap(int n, char *a) { char *b = a + 1; if (apart(a, b)) P(omp parallel for) for (int i = 0; i < n; i++) a[i] = b[i]; }
void innocent_never_entered(int n, double *R a) { if ((double)n * n < 0) P(omp parallel for) for (int i = 0; i < n; i++) a[i + 1] = a[i]; }
void innocent_small_only(int n, double *R a) { if ((double)n * n > 1e4) P(omp parallel for) for (int i = 0; i < n; i++) if (n < 50) g = i; }
void race_enough_work(int n, double *R a) { if ((double)n * n > 1e4) P(omp parallel for) for (int i = 0; i < n; i++) a[i + 1] = a[i]; }
void race_after_hidden_test(int n, double *R a) { if (fits(n, 1)) P(omp parallel for) for (int i = 0; i < n; i++) a[i + 1] = a[i]; }
void safe_read_before_private(int n, double *R a) { int t = 0; P(omp parallel) { P(omp for) for (int i = 0; i < n; i++) a[i] = t; P(omp for private(t)) for (int i = 0; i < n; i++) { t = i; a[i] += t; } } }
static void unsafe_task(int x) { P(omp task shared(x)) g = x; }
void unsafe_parameter_outlived(void) { P(omp parallel) P(omp single) unsafe_task(1); }
