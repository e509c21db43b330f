// No clause may name a static member, and no parallel loop may hold a `break`, even one that is discarded.
#include <cstdio>

struct Tally {
  static long total;
  static int last;
};
long Tally::total;
int Tally::last;

static int a[1000], squares[1000];

template <bool stops> void increment(int n) {
  for (int i = 0; i < n; i++) {
    if constexpr (stops) {
      if (a[i] < 0) break;
    }
    a[i] += i;
  }
}

int main() {
  increment<false>(1000);
  for (int i = 0; i < 1000; i++) Tally::total += a[i];
  for (int i = 0; i < 1000; i++) {
    Tally::last = a[i];
    squares[i] = Tally::last * Tally::last;
  }
  std::printf("%ld %d %d\n", Tally::total, Tally::last, squares[500]);
}
