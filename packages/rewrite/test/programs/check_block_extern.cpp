// An `extern` in a block doesn't make `::counts` a name, so a check in a method can't use that.
#include <cstdio>

struct Job {
  int run(int n, const int *keys);
};

int Job::run(int n, const int *keys) {
  extern int counts[];
  for (int i = 0; i < n; i++) counts[keys[i] & 15]++;
  return counts[3];
}

int counts[16];

int main() {
  int keys[1000];
  for (int i = 0; i < 1000; i++) keys[i] = i * i / 3;
  std::printf("%d\n", Job().run(1000, keys));
}
