// Data that don't reach where they are used, and paths that end the process. Names are as in traps.c.
#include <assert.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#define P(x) _Pragma(#x)
#define R restrict
#define EACH(clauses) P(omp parallel for clauses) for (int i = 0; i < n; i++)
#define DEVICE(clauses) P(omp target teams distribute parallel for clauses) for (int i = 0; i < n; i++)
int errors; double total, grid[8][8];
static double scale, scratch, kept, zero, maybe;
double visible;
#pragma omp threadprivate(scale, scratch, kept, zero, maybe, visible)

void race_no_copyin(int n, double *R a, double s) { scale = s; EACH() a[i] *= scale; }
void safe_copyin(int n, double *R a, double s) { scale = s; EACH(copyin(scale)) a[i] *= scale; }
void safe_scratch(int n, double *R a) { scratch = 1; EACH() { scratch = a[i]; a[i] = scratch * scratch; } }
void safe_kept(int n, double *R a) { P(omp parallel) kept = 2; EACH() a[i] *= kept; }
void safe_first_thread(double s) { scale = s; P(omp parallel) P(omp master) total = scale; }
void safe_copyprivate(int n, double *R a) { scale = 1; P(omp parallel) { P(omp single copyprivate(scale)) scale = 2; P(omp for) for (int i = 0; i < n; i++) a[i] = scale; } }
void open_reset(int n) { zero = 0; EACH() zero += i; }
void set_maybe(double s) { maybe = s; }
void open_set_elsewhere(int n, double *R a) { EACH() a[i] = maybe; }
void open_set_in_other_file(int n, double *R a) { EACH() a[i] = visible; }

void safe_directions(int n, double *R a, double *R b) { DEVICE(map(to: a[0:n]) map(from: b[0:n])) b[i] = a[i]; }
void safe_rows(void) { int n = 8; DEVICE(map(from: grid)) for (int j = 0; j < 8; j++) grid[i][j] = 0; }
void safe_own_scratch(int n, double *R a) { double t[64]; if (n <= 64) DEVICE(map(a[0:n]) map(alloc: t)) { t[i] = a[i]; a[i] = t[i] * 2; } }
void safe_data_region(int n, double *R a, double *R b) { P(omp target data map(to: a[0:n]) map(b[0:n])) { DEVICE() b[i] = a[i]; DEVICE(map(to: b[0:n])) b[i] += 1; } }
void race_unsent(int n, double *R a, double *R b) { DEVICE(map(from: a[0:n], b[0:n])) b[i] = a[i]; }
void race_unsent_update(int n, double *R a) { DEVICE(map(from: a[0:n])) a[i] += 1; }
double race_unsent_sum(int n) { double s = 0; DEVICE(map(from: s) reduction(+:s)) s += i; return s; }
double race_unreturned(int n, double *R a) { DEVICE(map(to: a[0:n])) a[i] = 1; return a[0]; }
double race_unreturned_data(int n, double *R a) { P(omp target data map(to: a[0:n])) DEVICE(map(a[0:n])) a[i] = 1; return a[0]; }
void open_unreturned(int n, double *R a) { DEVICE(map(always, to: a[0:n])) a[i] = 1; }
void open_alias(int n, double *a, double *b) { P(omp target map(to: a[0:n])) b[0] = 1; }
void open_some_written(int n, double *R a) { DEVICE(map(from: a[0:n])) if (i % 2) a[i] = 1; }
void open_skipped(int n, double *R a, int *R b) { DEVICE(map(from: a[0:n]) map(to: b[0:n])) { if (b[i] || b[0]) a[i] = 1; } }
void open_longer(int n, double *R a) { DEVICE(map(from: a[0:n + 1])) a[i] = 1; }
void open_host_meanwhile(int n, double *R a) { P(omp target data map(a[0:n])) { DEVICE() a[i] = 1; total = a[0]; } }

static void fail(void) { errors++; exit(1); }
static void report(int i) { fprintf(stderr, "%d\n", i); abort(); }
void safe_assert(int n, double *R a) { EACH() { assert(a[i] > 0); a[i] = 1; } }
void safe_message(int n, double *R a) { EACH() { if (a[i] < 0 || a[i] > 9) { fprintf(stderr, "%g\n", a[i]); exit(1); } a[i] = 1; } }
void safe_helper(int n, double *R a) { EACH() { if (a[i] < 0) report(i); a[i] = 1; } }
void safe_checked_index(int n, double *R a) { EACH() { if (i >= 8) { printf("%d\n", i); exit(1); } a[i % 8] = 1; } }
void safe_only_survivor(int n) { EACH() { if (i > 0) report(i); total = 1; } }
void safe_bad_case(int n, int *R a) { EACH() switch (a[i]) { case 0: a[i] = 1; break; case 1: break; default: printf("%d\n", a[i]); abort(); } }
void race_count_and_exit(int n, double *R a) { EACH() if (a[i] < 0) { errors++; exit(1); } }
void race_count_in_helper(int n, double *R a) { EACH() if (a[i] < 0) fail(); }
void unsafe_last_words(int n, double *R a) { EACH() { if (a[i] < 0) { printf("%g\n", a[i + 1]); exit(1); } a[i] = 1; } }

int safe_counter_ends_as_it_began(int n, double *R a) { int j = 0; EACH(firstprivate(j)) for (j = n; j >= 1; j--) a[i] += j; return j; }
int race_counter_ends_elsewhere(int n, double *R a) { int j = 1; EACH(firstprivate(j)) for (j = n; j >= 1; j--) a[i] += j; return j; }
int safe_put_back(int n, int k, double *R a) { EACH(firstprivate(k)) { k += 2; a[i] = k; k -= 2; } return k; }
double safe_saved(int n, double s, double *R a) { EACH(firstprivate(s)) { double old = s; s *= a[i]; a[i] = s; s = old; } return s; }
int race_not_put_back(int n, int k, double *R a) { EACH(firstprivate(k)) { k += 2; a[i] = k; k -= 1; } return k; }
int race_put_back_at_times(int n, int k, double *R a) { EACH(firstprivate(k)) { k += 2; if (i == 3) continue; k -= 2; } return k; }
