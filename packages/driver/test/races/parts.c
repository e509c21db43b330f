// Arrays of which only a part is mapped, or set. Names are as in traps.c.
#include <math.h>
#include <stdio.h>
#include <string.h>
#define P(x) _Pragma(#x)
#define R restrict
#define EACH(clauses) P(omp parallel for clauses) for (int i = 0; i < n; i++)
#define DEVICE(clauses) P(omp target teams distribute parallel for clauses) for (int i = 0; i < n; i++)
#define UPTO(j, n) for (int j = 0; j < (n); j++)
double grid[8][8], line[100], *far;
struct pair { double x; int k; };
struct field { double *cells; int size; double edge[8]; };

void safe_section(int n, double *R a) { DEVICE(map(a[0:n])) a[i] += 1; }
void safe_shifted(int n, double *R a) { DEVICE(map(a[1:n])) a[i + 1] += 1; }
void safe_halo(int n, double *R a, double *R b) { DEVICE(map(to: a[:n + 2]) map(b[:n])) b[i] = a[i] + a[i + 2]; }
void safe_flat(int n, int m, double *R a) { DEVICE(map(a[0:n * m])) UPTO(j, m) a[i * m + j] = 0; }
void safe_unsigned(size_t n, double *R a) { P(omp target teams distribute map(a[0:n])) for (size_t i = 0; i < n; i++) a[i] = 0; }
void safe_rows(void) { int n = 4; DEVICE(map(grid[0:4][:])) UPTO(j, 8) grid[i][j] = 0; }
void safe_all_rows(void) { int n = 8; DEVICE(map(grid[:][:])) UPTO(j, 8) grid[i][j] = 0; }
void safe_rest(void) { int n = 90; DEVICE(map(line[10:])) line[i + 10] = 0; }
void safe_whole_table(int n, int *R k, double *R a) { DEVICE(map(to: line[0:100], k[0:n]) map(a[0:n])) a[i] = line[k[i]]; }
void safe_guarded(int n, double *R a, double *R b) { DEVICE(map(to: a[0:n]) map(b[0:n])) if (i > 0) b[i] = a[i - 1]; }
void safe_global_pointer(int n) { DEVICE(map(to: far[0:n]) map(line)) if (i < 100) { double t = far[i]; (void)t; } }
void safe_member(int n, struct field *R f) { DEVICE(map(f->cells[0:n])) f->cells[i] = 0; }
void safe_present(int n, double *R a) { P(omp target data map(a[0:n])) DEVICE(map(a[0:1])) a[i] = 0; }
void safe_steps(int n, double *R a) { P(omp target data map(a[0:n])) UPTO(t, 9) DEVICE() a[i] += t; }
void race_past_the_end(int n, double *R a) { DEVICE(map(a[0:n - 1])) a[i] += 1; }
void race_before_the_start(int n, double *R a) { DEVICE(map(a[1:n])) a[i] += 1; }
void race_no_halo(int n, double *R a, double *R b) { DEVICE(map(to: a[0:n]) map(b[0:n])) b[i] = a[i + 1]; }
void race_half(void) { int n = 100; DEVICE(map(line[0:50])) line[i] = 0; }
void race_more_rows(void) { int n = 5; DEVICE(map(grid[0:4][:])) UPTO(j, 8) grid[i][j] = 0; }
void race_before_the_rest(void) { int n = 90; DEVICE(map(line[10:])) line[i + 9] = 0; }
void race_one_element(double *R a) { P(omp target map(a[0:4])) a[4] = 0; }
void race_data_region(int n, double *R a) { P(omp target data map(a[0:n])) DEVICE() a[i + 1] = 0; }
void open_other_length(int n, int m, double *R a) { DEVICE(map(a[0:m])) a[i] += 1; }
void open_gather(int n, int *R k, double *R a, double *R b) { DEVICE(map(to: k[0:n], a[0:n]) map(b[0:n])) b[i] = a[k[i]]; }
void open_empty_section(int n, double *R a) { DEVICE(map(a[:0])) a[i] = 0; }
void unsafe_member(int n, struct field *R f) { DEVICE(map(f->cells[0:n])) f->cells[i + 1] = 0; }
void innocent_two_sections(int n, double *R a) { P(omp target data map(a[0:n])) DEVICE(map(a[n:n])) a[n + i] = 0; }

static void fill(double *t, int m, double x) { UPTO(j, m) t[j] = x + j; }
void safe_filled(int n, double *R a) { double t[8]; EACH(private(t)) { UPTO(j, 8) t[j] = a[i] + j; UPTO(j, 8) a[i] += t[7 - j]; } }
void safe_same_part(int n, int m, double *R a) { double t[64]; EACH(private(t)) { UPTO(j, m) t[j] = j; UPTO(j, m) a[i] += t[j]; } }
void safe_by_callee(int n, int m, double *R a) { double t[64]; EACH(private(t)) { fill(t, m, a[i]); UPTO(j, m) a[i] += t[j]; } }
void safe_by_lanes(int n, double *R a) { double t[8]; EACH(private(t)) { P(omp simd) UPTO(j, 8) t[j] = j; a[i] = t[3]; } }
void safe_one_by_one(int n, double *R a) { double t[3]; EACH(private(t)) { t[0] = 1; t[1] = a[i]; t[2] = 3; UPTO(j, 3) a[i] += t[j]; } }
void safe_recurrence(int n, int m, double *R a) { double t[64]; EACH(private(t)) { t[0] = a[i]; UPTO(j, m) t[j + 1] = 2 * t[j]; UPTO(j, m) a[i] += t[j + 1]; } }
void safe_block(int n, double *R a) { double t[5][5]; EACH(private(t)) { UPTO(j, 5) UPTO(k, 5) t[j][k] = j; UPTO(j, 5) UPTO(k, 5) a[i] += t[k][j]; } }
void safe_cleared(int n, int *R k) { int t[16]; EACH(private(t)) { memset(t, 0, sizeof t); t[k[i]]++; k[i] = t[3]; } }
void safe_histogram(int n, int *R k, int *R sum) { int t[16]; P(omp parallel private(t)) { UPTO(j, 16) t[j] = 0; P(omp for) UPTO(i, n) t[k[i]]++; P(omp critical) UPTO(j, 16) sum[j] += t[j]; } }
void safe_either_arm(int n, double *R a) { double t[2]; EACH(private(t)) { if (a[i] > 0) t[1] = 1; else t[1] = 2; a[i] = t[1]; } }
void safe_until_done(int n, double *R a) { double t[4]; EACH(private(t)) while (a[i] > 1) { UPTO(j, 4) t[j] = a[i] / 2; a[i] = t[2]; } }
void safe_variable_length(int n, int m, double *R a) { double t[m]; EACH(private(t)) { UPTO(j, m) t[j] = j; UPTO(j, m) a[i] += t[j]; } }
void safe_copied_out(int n, double (*R a)[8]) { double t[8]; EACH(private(t)) { UPTO(j, 8) t[j] = j; memcpy(a[i], t, sizeof t); } }
void safe_padded(int n, struct pair *R a) { struct pair p; EACH(private(p)) { p.x = 1; p.k = i; a[i] = p; } }
void safe_string(int n, int *R k) { char s[32]; EACH(private(s)) { snprintf(s, 32, "%d", i); k[i] = strlen(s); } }
void safe_out_parameter(int n, double *R a) { int e; EACH(private(e)) { frexp(a[i], &e); a[i] = e; } }
double safe_last_row(int n) { double t[4]; EACH(lastprivate(t)) UPTO(j, 4) t[j] = i; return t[3]; }
void safe_constant_part(int n, double *R a) { double t[2] = {1, 2}; EACH(firstprivate(t)) { t[0] = a[i]; a[i] = t[0] * t[1]; } }
double safe_last_part(int n) { double t[4] = {0}; EACH(firstprivate(t) lastprivate(t)) UPTO(j, 2) t[j] = i; return t[3]; }
void race_half_filled(int n, double *R a) { double t[8]; EACH(private(t)) { UPTO(j, 4) t[j] = j; UPTO(j, 8) a[i] += t[j]; } }
void race_one_short(int n, int m, double *R a) { double t[64]; EACH(private(t)) { fill(t, m - 1, 0); UPTO(j, m) a[i] += t[j]; } }
void race_no_first(int n, double *R a) { double t[8]; EACH(private(t)) { UPTO(j, 7) t[j + 1] = t[j]; a[i] = t[7]; } }
void race_even_only(int n, double *R a) { double t[8]; EACH(private(t)) { UPTO(j, 4) t[2 * j] = j; UPTO(j, 8) a[i] += t[j]; } }
void race_short_clear(int n, double *R a) { double t[8]; EACH(private(t)) { memset(t, 0, 8); UPTO(j, 8) a[i] += t[j]; } }
void unsafe_triangle(int n, double *R a) { double t[5][5]; EACH(private(t)) { UPTO(j, 5) UPTO(k, j + 1) t[j][k] = j; UPTO(j, 5) UPTO(k, 5) a[i] += t[j][k]; } }
void unsafe_half_copied(int n, double (*R a)[8]) { double t[8]; EACH(private(t)) { UPTO(j, 4) t[j] = j; memcpy(a[i], t, sizeof t); } }
void unsafe_one_member(int n, struct pair *R a) { struct pair p; EACH(private(p)) { p.x = 1; a[i] = p; } }
void unsafe_shared_out(int n, double *R a) { double t[8]; P(omp parallel private(t)) { P(omp for) UPTO(j, 8) t[j] = j; P(omp for) UPTO(i, n) a[i] = t[3]; } }
void unsafe_by_one_thread(int n, double *R a) { double t[8]; P(omp parallel private(t)) { P(omp single) t[3] = 1; P(omp for) UPTO(i, n) a[i] = t[3]; } }
void unsafe_last_iteration(double *R a) { int n = 8; double t[9]; EACH(private(t)) { t[i + 1] = 1; if (i > 0) a[i] = t[i]; } }
void unsafe_swapped(int n, double *R a) { double t[4], u[4]; EACH(private(t, u)) { double *p = t, *q = u, *r; UPTO(j, 4) t[j] = j; UPTO(j, n) { a[i] += p[1]; r = p; p = q; q = r; } } }
double unsafe_last_half(int n) { double t[4] = {0}; EACH(lastprivate(t)) UPTO(j, 2) t[j] = i; return t[3]; }
double unsafe_last_of_each(void) { int n = 4; double t[4] = {0}; EACH(firstprivate(t) lastprivate(t)) t[i] = i; return t[1]; }
void unsafe_running_sum(int n, double *R a) { double t[2] = {0}; EACH(firstprivate(t)) { t[0] += a[i]; a[i] = t[0]; } }
void open_two_lengths(int n, int m, int k, double *R a) { double t[64]; EACH(private(t)) { UPTO(j, m) t[j] = j; UPTO(j, k) a[i] += t[j]; } }
void open_sometimes(int n, double *R a) { double t[8]; EACH(private(t)) { UPTO(j, 8) if (line[j] > 0) t[j] = j; a[i] = t[3]; } }
void open_stopped(int n, double *R a) { double t[8]; EACH(private(t)) { UPTO(j, 8) { if (a[i]-- < 0) break; t[j] = j; } a[i] = t[3]; } }
