// As in constructs.c, each function's name starts with the status of its worst region.
struct Buffer {
  double *data;
  Buffer() : data(nullptr) {}
  Buffer(const Buffer &other) : data(new double[2]{other.data[0], other.data[1]}) {}
};
void safe_deep_copy(int n, double *__restrict a, Buffer b) {
#pragma omp parallel for firstprivate(b)
  for (int i = 0; i < n; i++) { b.data[0] = a[i]; a[i] = b.data[0]; }
}
void race_default_constructed(int n, double *__restrict a, Buffer b) {
#pragma omp parallel for private(b)
  for (int i = 0; i < n; i++) a[i] = b.data[0];
}
struct Field {
  double t, cells[64];
  void race_member();
  void safe_member();
};
void Field::race_member() {
  [[omp::sequence(directive(parallel), directive(for))]]
  for (int i = 0; i < 64; i++) { t = cells[i]; cells[i] = t * t; }
}
void Field::safe_member() {
  [[using omp: directive(parallel for, private(t))]]
  for (int i = 0; i < 64; i++) { t = cells[i]; cells[i] = t * t; }
}
void safe_reference(int n, const double *__restrict a, double &sum) {
#pragma omp parallel for reduction(+:sum)
  for (int i = 0; i < n; i++) sum += a[i];
}
void safe_range(double (&a)[64]) {
#pragma omp parallel for
  for (double &x : a) x *= 2;
}
double race_lambda(int n, const double *__restrict a) {
  double sum = 0;
  auto add = [&](double x) { sum += x; };
#pragma omp parallel for
  for (int i = 0; i < n; i++) add(a[i]);
  return sum;
}
template <int Step> void race_one_instance(int n, double *__restrict a) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) a[i + Step] = a[i];
}
template void race_one_instance<0>(int, double *);
template void race_one_instance<1>(int, double *);
static int seen[100];
static void innocent_by_reference(int &i) {
#pragma omp task
  seen[i] = i;
}
void safe_reference_in_task() {
#pragma omp parallel
#pragma omp single
  for (int i = 0; i < 100; i++) innocent_by_reference(i);
}
struct Counted {
  double parts[4];
  int count;
  Counted() : count(0) {}
};
void safe_set_by_constructor(int n, double *__restrict a, Counted c) {
#pragma omp parallel for private(c)
  for (int i = 0; i < n; i++) a[i] = c.count;
}
void race_left_by_constructor(int n, double *__restrict a, Counted c) {
#pragma omp parallel for private(c)
  for (int i = 0; i < n; i++) a[i] = c.parts[c.count > 0];
}
