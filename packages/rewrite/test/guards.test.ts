// Guards that keep a loop on one thread for some inputs. Each program runs on both sides of its guard.

import { describe, expect, test } from "vitest";
import { COMPILERS, outputOf, patch } from "./harness";

/** Makes each parallel loop of a patch print a line when it is reached. */
const traced = (text) => text.replace(/#pragma omp parallel for/g, 'puts("threads");\n$&');

/** The lines of an output that follow a parallel loop, and the output without the traces. */
function splitTraces(output) {
  const threaded = Array.from(output.matchAll(/^threads\n([^:]*):/gm), ([, label]) => label);
  return { threaded, output: output.replaceAll("threads\n", "") };
}

const SWITCHED = `int printf(const char *, ...), puts(const char *);
enum { N = 3000000 };
void f(int n, int mode, const int *restrict bin, long *restrict sums, int *restrict out) {
  for (int i = 0; i < n; i++) if (mode > 1) out[i] = i * mode; else sums[bin[i]] += i;
}
int bin[N], out[N];
long sums[4];
int main(void) {
  for (int i = 0; i < N; i++) bin[i] = i % 3;
  for (int mode = 0; mode < 4; mode++) {
    f(N, mode, bin, sums, out);
    printf("mode %d: %ld %ld %d %d\\n", mode, sums[0], sums[2], out[1], out[N - 1]);
  }
}`;

/** Past 254 the counter wraps, and the loop ends only when `a` says so: here never, as the alarm shows. */
const NARROW = `#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
void f(int n, unsigned *a) {
  for (unsigned char k = 0; k < n; k += 2) a[k] += 1;
}
static sigjmp_buf stopped;
static void stop(int number) { siglongjmp(stopped, number); }
unsigned a[1024];
int main(void) {
  static const int sizes[] = { -1, 0, 1, 2, 253, 254, 600 };
  signal(SIGALRM, stop);
  for (volatile int at = 0; at < 7; at++) {
    if (sizes[at] == 600) ualarm(100000, 0);
    if (sigsetjmp(stopped, 1) == 0) f(sizes[at], a);
    else a[0] = a[252] = 0;
    printf("n = %d: %u %u %u\\n", sizes[at], a[0], a[252], a[256]);
  }
}`;

// A file with no test at all counts as failed.
describe.runIf(COMPILERS.length > 0).each(COMPILERS.length > 0 ? COMPILERS : ["no compiler"])(
  "built by %s",
  { timeout: 60_000 },
  (compiler) => {
    /** The cases that got threads, once the patched program has printed what the serial one does. */
    async function threadedIn(text, options) {
      const { patched } = await patch(text, { only: ({ name }) => name === "f", ...options });
      const serial = outputOf(compiler, { "a.c": text }, ["-O0"]);
      expect(serial).toMatch(/ended with 0$/);
      const { threaded, output } = splitTraces(outputOf(compiler, { "a.c": traced(patched) }, ["-O0"]));
      expect(output).toBe(serial);
      return threaded;
    }

    test("a loop gets threads only where a switch turns its atomic updates off", async () => {
      expect(await threadedIn(SWITCHED)).toEqual(["mode 2", "mode 3"]);
    });

    test("a narrow counter gets threads only for counts that it can reach", async () => {
      const threaded = await threadedIn(NARROW, { minWork: 0 });
      expect(threaded).toContain("n = 254");
      expect(threaded).not.toContain("n = 600");
    });
  },
);
