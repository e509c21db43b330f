// Each function's name starts with the status of its worst region. `open_` is anything but `safe` or `race`.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#define PRAGMA(x) _Pragma(#x)
#define EACH(i, n, clauses) PRAGMA(omp parallel for clauses) for (int i = 0; i < n; i++)
#define R restrict
double total, grid[64][64];
static int own, count;
#pragma omp threadprivate(own, count)
void lock(void), unlock(void), opaque(int *);
double score(int);

void safe_macro(int n, double *R a) { EACH(i, n, schedule(dynamic)) a[i] = i; }
void race_macro(int n, double *R a) { EACH(i, n, schedule(dynamic)) a[i / 2] = i; }
void unproved_pointers(int n, double *p, double *q) { EACH(i, n, ) p[i] = q[i]; }
void unproved_indices(int n, double *R a, int *R c) { EACH(i, n, ) a[c[i]] = i; }
void unproved_stride(int n, int ld, double *R a) { EACH(i, n, ) for (int j = 0; j < n; j++) a[i * ld + j] = 0; }
void unproved_rows(int n, double **g) { EACH(i, n, ) for (int j = 0; j < n; j++) g[i][j] = 0; }
void unproved_declared_row(int n, int m) { EACH(i, n, ) for (int j = 0; j < m; j++) grid[i][j] = 0; }
// loopscope: assume unique(c)
void safe_granted(int n, double *R a, int *R c) { EACH(i, n, ) a[c[i]] = i; }
void race_overrun(void) { EACH(i, 60, ) for (int j = 0; j <= 64; j++) grid[i][j] = 0; }
void safe_small_inputs(int n, double *R a) { EACH(i, n, if (n <= 8)) a[i + 8] = a[i]; }
void race_large_inputs(int n, double *R a) { EACH(i, n, if (n > 100)) a[i + 8] = a[i]; }
void safe_one_thread(int n, double *R a) { EACH(i, n, num_threads(1)) a[i + 1] = a[i]; }
void race_chunk_edge(int n, double *R a) { EACH(i, n, schedule(static, 6)) a[i / 4] += 1; }
void safe_collapse(void) { int j; EACH(i, 64, collapse(2)) for (j = 0; j < 64; j++) grid[i][j] = 0; }
void race_collapse(void) { int j; EACH(i, 64, collapse(2)) for (j = 1; j < 64; j++) grid[i][j] = grid[i][j - 1]; }
void race_inner_counter(void) { int j; EACH(i, 64, ) for (j = 0; j < 64; j++) grid[i][j] = 0; }
void safe_continue(int n, double *R a) { EACH(i, n, ) { double t[2] = {a[i], 1}; if (t[i & 1] < 0) continue; a[i] = 0; } }
void safe_assert(int n, double *R a) { EACH(i, n, ) { if (a[i] < 0) { puts("bad"); exit(1); } a[i] = 1; } }
void race_after_assert(int n, double *R a) { EACH(i, n, ) { if (a[i] < 0) abort(); total += a[i]; } }
void safe_scratch_heap(int n, double *R a) { EACH(i, n, ) { double *t = malloc(16); t[0] = a[i]; a[i] = t[0]; free(t); } }
void safe_scratch_vla(int n, double *R a) { EACH(i, n, ) { double t[n]; for (int j = 0; j < n; j++) t[j] = j; a[i] = t[i]; } }
void race_shared_seed(int n, double *R a) { unsigned seed = 1; EACH(i, n, ) a[i] = rand_r(&seed); }
void race_unknown_callee(int n) { double s = 0; EACH(i, n, ) s += score(i); total = s; }
void open_unknown_lock(int n, double *R a) { EACH(i, n, ) { lock(); total += a[i]; unlock(); } }
void race_count(int n, const double *R a, int *R out) { int c = 0; EACH(i, n, ) if (a[i] > 0) c++; *out = c; }
void race_maximum(int n, const double *R a) { double m = 0; EACH(i, n, ) if (a[i] > m) m = a[i]; total = m; }
void race_same_row(int n, double **g) { EACH(i, n, ) g[0][0] = i; }
struct flags { unsigned a : 1, b : 1, : 0, c : 1; } bits;
void race_bit_fields(void) { EACH(i, 2, ) if (i) bits.a = 1; else bits.b = 1; }
void safe_bit_fields(void) { EACH(i, 2, ) if (i) bits.a = 1; else bits.c = 1; }
void safe_threadprivate(int n) { EACH(i, n, ) count += i; }
void open_threadprivate_pointer(int n) { int *p = &own; EACH(i, n, ) if (i == 0) own = 1; else if (i == 1) *p = 2; }

// Clauses
double safe_last(int n, double *R a) { double t = 0; EACH(i, n, lastprivate(t)) t = a[i]; return t; }
double race_last_lost(int n, double *R a) { double t = 0; EACH(i, n, private(t)) t = a[i]; return t; }
int race_last_sometimes(int n, double *R a) { int t = -1; EACH(i, n, lastprivate(t)) if (a[i] > 0) t = i; return t; }
int safe_last_conditional(int n, double *R a) { int t = -1; EACH(i, n, lastprivate(conditional: t)) if (a[i] > 0) t = i; return t; }
double race_private_sum(int n, double *R a) { double s = 0; EACH(i, n, private(s)) s += a[i]; return s; }
double race_first_sum(int n, double *R a) { double s = 0; EACH(i, n, firstprivate(s)) s += a[i]; return s; }
void race_previous(int n, double *R a, double *R b) { double p = 0; EACH(i, n, firstprivate(p)) { a[i] = p; p = b[i]; } }
void race_stale(int n, double *R a, double *R b) { double t = 0; EACH(i, n, private(t)) { if (b[i] > 0) t = b[i]; a[i] = t; } }
void safe_set_twice(int n, double *R a, int *R b) { double t; EACH(i, n, private(t)) { if (b[i]) t = 1; if (b[i]) a[i] = t; } }
void race_private_table(int n, double *R a) { double w[2] = {1, 2}; EACH(i, n, private(w)) a[i] = w[i & 1]; }
void safe_first_table(int n, double *R a) { double w[2] = {1, 2}; EACH(i, n, firstprivate(w)) a[i] = w[i & 1]; }
void safe_private_scratch(int n, double *R a) { double w[4]; EACH(i, n, private(w)) { for (int k = 0; k < 4; k++) w[k] = a[i] + k; a[i] = w[3]; } }
void race_private_pointer(int n, double *R a, double *R w) { EACH(i, n, firstprivate(w)) { w[0] = a[i]; a[i] = w[0]; } }
void race_cursor(int n, double *R a) { EACH(i, n, firstprivate(a)) *a++ = i; }
double safe_sum(int n, double *R a) { double s = 0; EACH(i, n, reduction(-:s)) for (int j = 0; j < i; j++) if (a[j] > 0) s -= a[j] * a[i]; return s; }
double race_product(int n, double *R a) { double s = 0; EACH(i, n, reduction(*:s)) s += a[i]; return s; }
double race_horner(int n, double *R a) { double s = 0; EACH(i, n, reduction(+:s)) s = s * 2 + a[i]; return s; }
void race_prefix(int n, double *R a) { double s = 0; EACH(i, n, reduction(+:s)) { s += a[i]; a[i] = s; } }
double safe_maximum(int n, double *R a) { double m = 0; EACH(i, n, reduction(max:m)) if (a[i] > m) m = a[i]; return m; }
double race_minimum(int n, double *R a) { double m = 0; EACH(i, n, reduction(min:m)) if (a[i] > m) m = a[i]; return m; }
int safe_any(int n, double *R a) { int f = 0; EACH(i, n, reduction(||:f)) f = f || a[i] > 0; return f; }
int safe_all(int n, double *R a) { int f = 1; EACH(i, n, reduction(&&:f)) f = f && a[i] > 0; return f; }
int safe_flag(int n, double *R a) { int f = 0; EACH(i, n, reduction(|:f)) if (a[i] > 0) f = 1; return f; }
int race_flag(int n, double *R a) { int f = 1; EACH(i, n, reduction(max:f)) if (a[i] > 0) f = 0; return f; }
void safe_histogram(int n, int *R c, int *R h) { EACH(i, n, reduction(+:h[0:16])) h[c[i] & 15]++; }
void race_histogram(int n, int *R c, int *R h) { EACH(i, n, reduction(*:h[0:16])) h[c[i] & 15]++; }
static void tally(double x) { total += x; }
static void add_to(double *x, double by) { *x += by; }
void race_sum_in_callee(int n, double *R a) { EACH(i, n, reduction(+:total)) tally(a[i]); }
double safe_sum_by_address(int n, double *R a) { double s = 0; EACH(i, n, reduction(+:s)) add_to(&s, a[i]); return s; }
double race_sum_by_pointer(int n, double *R a) { double s = 0, *u = &s; EACH(i, n, reduction(+:s)) *u += a[i]; return s; }
void safe_linear(int n, double *R a) { int j = 0; EACH(i, n, linear(j: step(2))) { a[j] = 0; j += 2; } }
void safe_linear_pointer(int n, double *R a) { EACH(i, n, linear(a)) *a++ = 0; }
void race_linear(int n, double *R a) { int j = 0; EACH(i, n, linear(j:2)) a[j++] = 0; }

// Phases
#define PARALLEL PRAGMA(omp parallel)
#define FOR(i, n, clauses) PRAGMA(omp for clauses) for (int i = 0; i < n; i++)
#define BARRIER PRAGMA(omp barrier)
#define ME omp_get_thread_num()
#define ALL omp_get_num_threads()
void safe_phases(int n, double *R a, double *R b) { PARALLEL { FOR(i, n, ) a[i] = i; FOR(i, n, ) b[i] = a[n - 1 - i]; } }
void race_nowait(int n, double *R a, double *R b) { PARALLEL { FOR(i, n, nowait) a[i] = i; FOR(i, n, ) b[i] = a[n - 1 - i]; } }
void safe_static(int n, double *R a, double *R b) { PARALLEL { FOR(i, n, schedule(static) nowait) a[i] = i; FOR(i, n, schedule(static)) b[i] = a[i]; } }
void unproved_default(int n, double *R a, double *R b) { PARALLEL { FOR(i, n, nowait) a[i] = i; FOR(i, n, ) b[i] = a[i]; } }
void race_static_counts(int n, double *R a, double *R b) { PARALLEL { FOR(i, n, schedule(static) nowait) a[i] = i; FOR(i, n - 1, schedule(static)) b[i] = a[i]; } }
void race_dynamic(int n, double *R a, double *R b) { PARALLEL { FOR(i, n, schedule(dynamic) nowait) a[i] = i; FOR(i, n, schedule(dynamic)) b[i] = a[i]; } }
void safe_steps(int n, double *R a, double *R b) { PARALLEL for (int t = 0; t < n; t++) { FOR(i, n, ) a[i] = b[i + 1]; FOR(i, n, ) b[i] = a[i + 1]; } }
void race_steps(int n, double *R a, double *R b) { PARALLEL for (int t = 0; t < n; t++) { FOR(i, n, ) a[i] = b[i + 1]; FOR(i, n, nowait) b[i] = a[i + 1]; } }
void safe_barrier_in_loop(int n, double *R a, double *R b) { PARALLEL { FOR(i, n, nowait) a[i] = i; for (int m = 0; m < 2; m++) FOR(i, 64, ) grid[m][i] = 0; FOR(i, n, ) b[i] = a[i + 1]; } }
void open_barrier_in_loop(int n, int k, double *R a, double *R b) { PARALLEL { FOR(i, n, nowait) a[i] = i; for (int m = 0; m < k; m++) FOR(i, 64, ) grid[m][i] = 0; FOR(i, n, ) b[i] = a[i + 1]; } }
void safe_wavefront(void) { PARALLEL for (int t = 1; t < 64; t++) FOR(i, 63, ) grid[t][i] = grid[t - 1][i + 1]; }
void safe_double_buffer(int n) { PARALLEL { int p = 0; for (int t = 0; t < n; t++) { FOR(i, 63, ) grid[p][i] = grid[1 - p][i + 1]; p = 1 - p; } } }
void unproved_swapped(int n, double *a, double *b) { PARALLEL for (int t = 0; t < n; t++) { FOR(i, n, ) a[i] = b[i + 1]; PRAGMA(omp single) { double *s = a; a = b; b = s; } } }
void safe_broadcast(int n, double *R a) { int at; PARALLEL { PRAGMA(omp single) at = n / 2; FOR(i, n, ) a[i + at] += 1; } }
void race_reset(int n, double *R a) { double s; PARALLEL { s = 0; FOR(i, n, reduction(+:s)) s += a[i]; } total = s; }
void race_converge(int n, double *R a) { double e = 1; PARALLEL for (int t = 0; t < n; t++) { PRAGMA(omp single) e = 0; FOR(i, n, reduction(+:e)) e += a[i]; if (e < 1) break; } }
void race_masked(double *R a) { PARALLEL { PRAGMA(omp masked filter(1)) total = 1; a[ME] = total; } }
void safe_masked(void) { PARALLEL { PRAGMA(omp master) total = 1; if (ME == 0) total += 1; } }
void race_singles(void) { PARALLEL { PRAGMA(omp single nowait) total = 1; PRAGMA(omp single) total = 2; } }
void open_divergent_barrier(void) { PARALLEL { if (ME == 0) { total = 1; BARRIER } else { BARRIER printf("%f", total); } } }
void safe_copyprivate(double *R a) { PARALLEL { double x; PRAGMA(omp single copyprivate(x)) x = total; a[ME] = x; } }
void safe_sections(double *R a) { PRAGMA(omp parallel sections) { a[0] = 1; a[1] = a[0]; PRAGMA(omp section) a[2] = 1; a[3] = a[2]; } }
void race_sections(double *R a) { PRAGMA(omp parallel sections) { a[0] = 1; a[1] = a[0]; PRAGMA(omp section) a[2] = 1; a[3] = a[1]; } }
void race_nested(int n, double *R a) { EACH(i, n, ) EACH(j, n, ) a[j] = i; }
void safe_nested(void) { EACH(i, 64, ) { double s = 0; EACH(j, 64, reduction(+:s)) s += grid[i][j]; grid[i][0] = s; } }
static void safe_scale(int n, double *R to, const double *R from) { FOR(i, n, ) to[i] = 2 * from[i]; }
void safe_orphan(int n, double *a, double *b) { PARALLEL safe_scale(n, a, b); }

// Work divided by the thread number
void safe_cyclic(int n, double *R a) { PARALLEL for (int i = ME; i < n; i += ALL) a[i] += 1; }
void race_cyclic(int n, double *R a) { PARALLEL for (int i = ME; i < n; i += 2) a[i] += 1; }
void safe_blocks(int n, double *R a) { PARALLEL { int c = (n + ALL - 1) / ALL, lo = ME * c, hi = lo + c < n ? lo + c : n; for (int i = lo; i < hi; i++) a[i] += 1; } }
void safe_remainder(int n, double *R a) { PARALLEL { int c = n / ALL, lo = ME * c, hi = ME == ALL - 1 ? n : lo + c; for (int i = lo; i < hi; i++) a[i] += 1; } }
void safe_fractions(int n, double *R a) { PARALLEL for (int i = ME * n / ALL; i < (ME + 1) * n / ALL; i++) a[i] += 1; }
void race_blocks(int n, double *R a) { PARALLEL { int c = n / ALL; for (int i = ME * c; i <= (ME + 1) * c; i++) a[i] += 1; } }
void race_shared_number(double *R a) { int me; PARALLEL { me = ME; a[me] = 1; } }
void race_neighbour(double *R a, double *R b) { PARALLEL { a[ME] = 1; b[ME] = a[(ME + 1) % ALL]; } }
void safe_neighbour(double *R a, double *R b) { PARALLEL { a[ME] = 1; BARRIER b[ME] = a[(ME + 1) % ALL]; } }
void safe_owner(int n, int *R c, double *R h) { PARALLEL for (int i = 0; i < n; i++) if (c[i] % ALL == ME) h[c[i]] += 1; }

// Locks and atomics
omp_lock_t locks[64];
void safe_critical(int n, double *R a) { EACH(i, n, ) { PRAGMA(omp critical) total += a[i]; } }
void race_beside_atomic(int n, double *R a) { EACH(i, n, ) { PRAGMA(omp atomic) total += 1; a[i + 1] = a[i]; } }
void race_atomic_operand(int n) { EACH(i, n, ) { PRAGMA(omp atomic) grid[0][i % 2] += grid[0][1]; } }
void race_atomic_and_critical(int n) { EACH(i, n, ) { PRAGMA(omp atomic) total += 1; PRAGMA(omp critical) total += 1; } }
void race_captured(int n) { int next = 0, v; EACH(i, n, ) { PRAGMA(omp atomic capture) v = next++; } }
void open_ticket(int n, double *R a) { int next = 0; EACH(i, n, ) { int v; PRAGMA(omp atomic capture) v = next++; a[v] = i; } }
void open_first_comer(int n) { int next = 0; EACH(i, n, ) { int v; PRAGMA(omp atomic capture) v = next++; if (v == 0) total += 1; } }
void safe_builtin(int n, int *R c) { EACH(i, n, ) __sync_fetch_and_add(c, 1); }
void safe_bucket_locks(int n, int *R c) { EACH(i, n, ) { int b = c[i]; omp_set_lock(&locks[b]); grid[0][b] += 1; omp_unset_lock(&locks[b]); } }
void race_own_locks(void) { EACH(i, 64, ) { omp_set_lock(&locks[i]); total += 1; omp_unset_lock(&locks[i]); } }
void race_local_lock(void) { PARALLEL { omp_lock_t l; omp_init_lock(&l); omp_set_lock(&l); total += 1; omp_unset_lock(&l); } }
void race_after_unlock(void) { PARALLEL { omp_set_lock(locks); omp_unset_lock(locks); total += 1; } }
void open_tried_lock(void) { PARALLEL { while (!omp_test_lock(locks)); total += 1; omp_unset_lock(locks); } }
void safe_ordered(int n, double *R a) { EACH(i, n, ordered) { PRAGMA(omp ordered) a[i + 1] = a[i]; } }
void race_before_ordered(int n, double *R a) { EACH(i, n, ordered) { double t = a[i]; PRAGMA(omp ordered) a[i + 1] = t; } }
void safe_doacross(void) { EACH(i, 63, ordered(2)) for (int j = 1; j < 64; j++) { PRAGMA(omp ordered doacross(sink: i - 1, j) doacross(sink: i, j - 1)) grid[i + 1][j] = grid[i][j] + grid[i + 1][j - 1] + grid[i][j - 1]; PRAGMA(omp ordered doacross(source:)) } }
void race_doacross(int n, double *R a) { EACH(i, n, ordered(1)) { PRAGMA(omp ordered depend(sink: i - 2)) a[i + 1] = a[i]; PRAGMA(omp ordered depend(source)) } }

// Lanes
#define SIMD(i, n, clauses) PRAGMA(omp simd clauses) for (int i = 0; i < n; i++)
void safe_length(int n, double *R a) { SIMD(i, n, safelen(2)) a[i + 2] = a[i]; }
void race_length(int n, double *R a) { SIMD(i, n, safelen(3)) a[i + 2] = a[i]; }
void safe_forward(int n, double *R a) { SIMD(i, n, ) a[i] = a[i + 1]; }
void race_concurrent(int n, double *R a) { SIMD(i, n, order(concurrent)) a[i] = a[i + 1]; }
double race_lanes_sum(int n, double *R a) { double s = 0; SIMD(i, n, ) s += a[i]; return s; }
double safe_lanes_sum(int n, double *R a) { double s = 0; EACH(i, n, reduction(+:s)) SIMD(j, n, reduction(+:s)) s += a[j]; return s; }

// Tasks and devices
#define ONE PRAGMA(omp parallel) PRAGMA(omp single)
#define TASK(clauses) PRAGMA(omp task clauses)
void safe_task_each(int n, double *R a) { int i; ONE for (i = 0; i < n; i++) TASK(firstprivate(i)) a[i] = 1; }
void race_task_counter(int n, double *R a) { int i; ONE for (i = 0; i < n; i++) TASK() a[i] = 1; }
void safe_task_chain(int n, double *R a) { ONE for (int i = 0; i < n; i++) TASK(depend(in: a[i]) depend(out: a[i + 1])) a[i + 1] = a[i]; }
void race_task_chain(int n, double *R a) { ONE for (int i = 0; i < n; i++) TASK(depend(out: a[i + 1])) a[i + 1] = a[i]; }
void safe_task_through(double *R a) { ONE { TASK(depend(out: a[0])) total = 1; TASK(depend(in: a[0]) depend(out: a[1])) a[1] = 1; TASK(depend(in: a[1])) total = 2; } }
void safe_task_group(void) { ONE { PRAGMA(omp taskgroup) TASK() TASK() total = 1; total = 2; } }
void race_grandchild(void) { ONE { TASK() TASK() total = 1; PRAGMA(omp taskwait) total = 2; } }
void open_task_in_critical(void) { PARALLEL PRAGMA(omp critical) TASK() total += 1; }
void race_dangling(void) { ONE { int x = 1; TASK(shared(x)) total = x; } }
void safe_task_slots(int n, double *R a) { ONE for (int i = 0; i < n; i++) TASK() a[ME] += i; }
void safe_taskloop(int n, double *R a) { ONE { PRAGMA(omp taskloop) for (int i = 0; i < n; i++) a[i] = i; a[0] = 1; } }
void race_taskloop(int n, double *R a) { ONE PRAGMA(omp taskloop grainsize(4)) for (int i = 0; i < n; i++) total += a[i]; }
void safe_teams(int n, double *R a) { PRAGMA(omp target teams loop map(a[0:n])) for (int i = 0; i < n; i++) a[i] = i; }
void race_teams(int n) { PRAGMA(omp target teams distribute map(total)) for (int i = 0; i < n; i++) { PRAGMA(omp critical) total += 1; } }
double race_unmapped(int n, double *R a) { double s = 0; PRAGMA(omp target map(to: a[0:n])) EACH(i, n, reduction(+:s)) s += a[i]; return s; }
double race_offloaded(double *R a) { PRAGMA(omp target nowait map(a[0:1])) a[0] = 1; double x = a[0]; PRAGMA(omp taskwait) return x; }
void open_cancel(int n, double *R a) { EACH(i, n, ) { a[i] = 0; PRAGMA(omp cancel for) } }
