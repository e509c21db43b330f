import { Random } from "../random";

/** Declarations that every idiom may use. */
export const IDIOM_PRELUDE = `typedef unsigned long size_t;
void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t), *memset(void *, int, size_t);
double sqrt(double), frexp(double, int *);
struct vec { int n; int pad; int *data; };
struct point { int x, y, z; };
struct row { int cell[6]; int total; };
union word { int whole; short half[2]; };
int table[40], grid[8][8], limit, counter;
static int get(const int *p, int k) { return p[k]; }
static void put(int *p, int k, int v) { p[k] = v; }
static void bump(int *p) { ++*p; }
static int next(void) { return counter++; }
static void swap(int *x, int *y) { int t = *x; *x = *y; *y = t; }
static void fill(int *p, int n) { for (int k = 0; k < n; k++) p[k] = k; }
static int smaller(int x, int y) { return x < y ? x : y; }
`;

const PARAMETERS = "int n, int m, int *a, int *b, int *restrict r";

/**
 * Loops that the nest generator's syntax cannot say: pointers that walk, other loop statements, structs, calls.
 * `{{x|y}}` is a choice, in which `BAR` and `OR` stand for `|` and `||`. `FOR` is a counted loop on `i`, and `NL` starts
 * a line. Text before ` :: ` replaces the parameters.
 */
const IDIOMS = `
for (int *p = r; p {{<|<=}} r + n; p += {{1|2}}) *p = p[{{0|1|-1|2}}];
if (n > 0) for (int *p = a, *end = a + n; p != end; p++) *p += {{1|*b|*a|*end}};
while (n-- > 0) *{{r|a}}++ = *{{b++|b|b--}};
int *p = r, *q = r + {{n|m|n - 1}}; while (p < q) { {{*p++ = *--q;|*p++ = *q--;|swap(p++, q--);|*p++ = *q;}} }
int i = 0; do { r[{{i|2 * i|0|i / 2}}] = r[i + {{0|1|n}}]; } while (++i < {{n|1|2|smaller(n, 1)}});
int i = {{0|m}}; while (1) { r[i] = {{i|r[n]|r[i - 1]}}; if (i >= n) break; r[i + {{0|1}}] += 1; i++; }
int i = 0; again: if (i < n) { r[i] = r[i + {{0|1}}]; i++; goto again; }
FOR switch (i {{% 3|& 1|- m}}) { case 0: r[i] = 1; {{break;|continue;|}} case 1: r[i + {{0|1|2}}] = 2; break; default: r[i - {{0|1}}] = 3; }
FOR { int t[2] = {i, {{0|m}}}; r[i] = t[{{i & 1|0}}]; t[1] = 7; }
int t[2] = {0, 0}; FOR { t[{{0|i & 1|1}}] = i; r[i] = t[{{0|i & 1}}]; } {{*b = t[0];|}}
FOR { static int calls; {{calls++;|calls = i;|}} r[i] = calls; }
FOR { int t = i; {{bump(&t);|swap(&t, r + i);|swap(&t, r);}} r[i + {{0|1}}] = t; }
int t = 0; FOR { {{t = i;|if (i != m) t = i;|}} bump(&t); r[i] = t; } {{*b = t;|}}
FOR put({{r|a}}, {{i|2 * i|i * m}}, get({{r|a|b}}, i + {{0|1|m}}));
FOR r[{{i|next()}}] = {{counter|next()|limit}};
FOR swap(r + {{i|2 * i}}, r + {{2 * i + 1|n - 1 - i|n + i}});
FOR fill(r + i * {{m|4|n}}, {{m|4|5}});
FOR {{memcpy|memmove}}(r + {{2|3}} * i, {{b|b + i|r + 3 * n + 40}}, {{8|12|9}});
if (m >= 0) FOR memset(r + i * {{m|4}}, 0, {{m|4|m + 1}} * sizeof *r);
FOR memmove(r + 4 * i, r + 4 * i + {{1|2|-1}}, {{8|12}});
for (int i = 0; i < limit; i++) {{a|r|table}}[i] = {{i|limit|b[i]}};
for (int i = 0; i < *{{b|r}}; i++) {{a|r}}[i + {{0|1|8}}] = {{1|9}};
for (int i = {{0|3|6}}; i {{<|!=|>}} {{r[3]|*a|r[1] - 2|r[2] + 9}}; {{i++|i--|i += m|i += r[0]}}) {{r|r|a}}[i {{|& 3}}] = {{0|i + 1|-9|i - 1|7}};
for ({{unsigned|size_t|unsigned char}} i = {{0|1|m & 3}}; i {{<|<=}} (n & 15); i += {{m|m & 3|(m & 3) + 1|3}}) {{r|a}}[i {{|/ 2}}] = {{i|r[i + 1]|b[i]}};
int *p = {{*b > 3 ? a : b|r + (b[0]++ & 3)|m ? r : a}}, *q = {{b|r|r + 2}}; {{a = 0;|}} FOR {{p[i] = q[i]|*p++ = *q++|p[2 * i] = q[i + 1]}};
FOR table[i + {{0|8}}] = {{table[i]|a[i]|r[i]|grid[1][i]|grid[i][1]}};
FOR NL for (int j = 0; j < m; j++) grid[i][j] = {{grid[j][i]|grid[i][j + 1]|1|a[j]}};
FOR { int *p = {{i & 1|m|i < m}} ? {{r|a}} : {{b|r + 1|r}}; p[i] = {{i|p[i + 1]|r[i]}}; }
int *p = r, *q = {{r + n|r + 1|b}}; FOR { p[i] = q[i]; {{int *t = p; p = q; q = t;|p++;|q--;}} }
FOR r[b[i]] {{=|+=}} {{i|1|r[i]}};
FOR {{a|r}}[i] = {{r|a}}[b[i]];
int k = {{0|m}}; FOR { if ({{b[i] > 3|m > 2|i > m|1}}) r[k++] = i; } {{*a = k;|}}
int k = 0; FOR NL for (int j = 0; j < {{m|i|3}}; j++) r[k++] = {{j|r[0]}};
int p = {{0|-1|n}}; FOR { r[i] = {{p|r[p]|b[p]}}; p = i; }
unsigned k = 1; FOR { r[{{k|i}}] = k; k {{*= 2|<<= 1|= 3 - k|^= 1|+= i|+= m}}; }
int s = 0; FOR s = {{s + b[i]|b[i] - s|s - b[i]|2 * s + b[i]|s + s|s * (b[i] & 1)|smaller(s, b[i])|s > b[i] ? s : b[i]|s > b[i] ? s : i}}; *r = s;
int s = 0, at = 0; FOR if (b[i] {{>|>=}} s) { s = b[i]; {{at = i;|r[i] = 1;|at++;|}} } r[n] = s + at;
int s = 1; FOR { s += b[i]; {{s ^= i;|s -= a[i];|if (s > 9) break;|if (s > 9) s = 0;|if (i == m) s = 0;|s &= 7;}} } *r = s;
{{short|unsigned char|_Bool|long}} s = 0; FOR s {{+=|^=|-=}} b[i]; *r = s;
FOR {{*r|*a|r[m]|r[i & 1]|counter}} {{+=|^=|*=}} {{b[i] & 1|r[i + 1] & 1|1}};
FOR NL for (int j = 0; j < m; j++) r[{{j|i|i + j|j + 1}}] += {{b[j]|r[0]|r[m]|j}};
FOR { NL for (int j = 0; j < {{m|3}}; j++) r[j] = i; NL for (int j = 0; j < {{m|3|i}}; j++) a[i * 40 + j] = r[j]; }
int t = 0; FOR { {{if (i < m)|if (b[i])|if (m)|}} t = b[i]; {{if (i == 3) break;|}} } *r = t;
int j = 0; FOR NL for (j = {{0|j}}; j < m; j++) r[i * m + j] = 0; {{*b = j;|}}
int i; for (i = 0; i < n {{&& b[i]|&& i < m|&& *b|& i != m}}; i++) r[i] = 0; *a = i;
FOR { r[i] = 1; if ({{b[i] == 3|i == m|*b == 3|r[i]}}) {{return|break|goto out}}; } out: *a = 0;
FOR { r[i] = 0; {{i += m > 0;|if (b[i] > 3) i++;|n--;|if (i == 2) n = m;}} }
for (unsigned char i = {{250|0}}; i != (unsigned char)n; i{{++|--}}) r[i {{|& 127|/ 2}}] = 0;
for (unsigned i = n & 7; i-- > 0;) r[i] = r[i {{+ 1||* 2}}];
FOR { if (m == 0) continue; r[i {{/|%|*}} m] = i; }
FOR r[{{i * i|i * (i - m)|i ^ 1|i ^ m|i << (m & 3)|~i|smaller(i, m)|i > m ? i : -i}}] = i;
FOR { {{((char *)r)[i]|((char *)r)[4 * i + 5]|((char *)r)[4 * i + 3]}} = 1; b[i] = r[i]; }
FOR { int *p = (int *)((size_t)r + {{4|0|8}} * i); *p = r[i]; }
int s = 0, t = 0; FOR { {{t = s;|}} s += b[i]; {{t = s;|}} {{s += 1;|}} } r[0] = s; r[1] = t;
int s = 0, t = 0, i = 0; do { t = s; s += b[i]; } while (++i < n); r[0] = s; r[1] = {{t|0}};
int s = 0, t = 0; FOR { {{s += t; t = b[i];|int u = s; s = t + b[i]; t = u;|t += b[i]; s += t;|s += b[i]; t ^= b[i];}} } r[0] = s; r[1] = t;
{{int|unsigned|long|unsigned long|short|unsigned char}} s = 3; FOR { {{int|unsigned|long|short}} x = b[i] * {{1|100}} - {{3|300}}; if ({{x < s|s < x|(unsigned)x > s|x > (int)s}}) s = x; } *r = s;
int s = 3; FOR { {{if (b[i] > s) s = b[i]; else s = a[i];|if (b[i] > s) s = b[i]; if (a[i] < s) s = a[i];|if (b[i] > s && a[i] > 2) s = b[i];|if (b[i] > s) { s = b[i]; continue; } r[i] = 1;|s = b[i] > s ? b[i] : s + 1;|if (b[i] > s + 1) s = b[i];|if (b[i] > s) s = b[i] + 1;}} } r[n] = s;
FOR { {{if (b[i] > *r) *r = b[i];|if (b[i] > r[i & 1]) r[i & 1] = b[i];|*r = *r > b[i] ? *r : b[i];|if (b[i] > *r) r[1] = b[i];|if (b[i] > *r) *r = b[i]; else *r = 0;|if (b[i] > *r) *r = b[i]; else a[i] = 0;}} }
FOR { int t = *r; {{if (b[i] > 3) *r = t + 1;|*r = t + b[i]; *r = t + 1;|*r = b[i] > 3 ? t + 1 : t;|*r = b[i] > 3 ? t + 1 : 0;|*r += 1; *r = t + 1;|*r = t + *r;|*r = b[i] > 3 ? t + 1 : *r;}} }
FOR { r[{{0|m|i & 1}}] += b[i]; r[{{0|1|n}}] {{+=|*=|^=|-=}} 2; }
int s = 1; FOR { NL for (int j = 0; j < m; j++) s {{+=|^=}} b[j]; {{s += 1;|s ^= 1;|r[i] = s;|}} } r[n] = s;
float s = 1; FOR s = {{s + b[i]|(int)s + b[i] * 0.5f|s / 2|s * 0.5f + s|-s + b[i]|s - b[i]}}; *r = s * 8;
int s = 1; FOR s = {{(short)(s + 9000 * b[i])|(unsigned char)s + 90 * b[i]|s && b[i]|!s|(s + b[i]) % 7|(long)s + b[i]}}; *r = s;
int t = 0; FOR { {{if (i != m)|if (i < n - 1)|if (i > 0)|}} t = b[i]; {{if (i == m) continue; t++;|if (i == m) break;|}} } *r = t;
int t = 0; FOR { if (i == m) break; t = b[i]; } *r = t;
int t = 0, i = 0; while ((t = {{b[i]|i}}, i < n)) r[i++] = t; {{*a = t;|}}
FOR { {{if (i == m) break;|if (i == m) continue;|}} r[0] = b[i]; {{if (i == m) break;|}} a[i] = r[0]; }
int t[4]; FOR { NL for (int j = 0; j < {{4|(m & 3)|(i & 3) + 1}}; j++) t[j] = b[i]; r[i] = t[{{0|i & 3|m & 3}}]; }
int t[2] = {0, 0}; NL for (int k = 0; k < m; k++) { r[k] = t[n & 1]; FOR { t[n & 1] = b[i]; a[i] = t[n & 1]; } }
int t[2] = {0, 0}, *p = t + (m & 1); FOR { t[m & 1] = b[i]; r[i] = t[m & 1]; } *a = {{*p|get(p, 0)|0}};
int k = *a; {{*b = 1;|a[m] = 1;|}} FOR r[i + k] = r[i + *a];
int k = r[0]; FOR { r[i + 8 + k] = r[i + 8 + r[0]]; {{r[0] = k;|if (i == m) r[0] = 1;|}} }
int k = *a; NL for (int j = 0; j < m; j++) { FOR r[i + k] = r[i + *a]; *a = j; }
FOR { int k = *a; {{*b = i;|b[i] = 1;}} r[i + k] = r[i + *a]; }
FOR { int j = 0; NL while (j < m && {{b[j] < 6|j != i|j < i}}) j++; r[{{j|i + j|i * 9 + j}}] = 0; }
FOR { int j; NL for (j = 0; j < 4; j++) if (j == {{m|i|b[i]}}) break; r[{{4|5}} * i + j] = 0; }
for (size_t i = 0; i < (n & 7); i++) r[i * ((size_t)m << {{0|61|62}}) {{|+ i}}] = 1;
for (unsigned i = m; i != (unsigned)m + (n & 7); i++) r[{{i|(int)i|i - m|(i - m) / 2}}] += 1;
FOR { int *p = 0; if (i {{==|!=|>}} m) p = r + {{i|0}}; if (p) *p = i; }
int *p = r; FOR { *p = i; p = {{r + i|r + i + 1|b[i] ? p + 1 : p|m ? p + 1 : p|r}}; }
FOR { struct point u = {i, 0, 0}, v; v = u; {{v.y = r[i + 1];|}} r[v.x] = v.y; }
struct point u = {0, 0, 0}; FOR { u.x {{=|+=}} b[i]; r[i] = {{u.y|u.x}}; {{u.y = u.x;|}} } {{*a = u.x;|}}
FOR { int t[(n & 3) + 1]; t[0] = i; r[i] = t[0]; }
FOR { int *p = {{__builtin_alloca(8)|(int[2]){0, 0} }}; p[m & 1] = i; r[i] = p[m & 1]; }
FOR { if (i {{>|==}} m) __builtin_unreachable(); r[i {{% 4|* (m - 2)}}] = 1; }
int s = 1; FOR s = {{i == m|i == 0|i < 2|b[i] > 3}} ? {{b[i]|s + b[i]|b[s & 3]}} : s; *r = s;
int s = 0; FOR { {{if (i == m)|if (i == 0)|if (i > 0)}} s {{+=|=}} b[i]; {{s = s;|if (i == 2) s++;|if (i == 1) r[1] = s;|}} } *r = s;
{{int|_Bool|unsigned char}} s = {{0|1|1|m|2}}; FOR { int x = b[i] {{|> 1|> 5}}; s = {{s && x|x && s|s OR x|x OR s|s && x && i != m|s && b[i]|s && a[i]|(s && x) OR i == m|s & x|s BAR x|(s BAR x) != 0|(s & x) != 0|s ? x : 0|x ? s : 0|x ? 1 : s|x ? 2 : s|s && (r[i] = x)|s OR 9 / x|!s OR x}}; } r[n] = s;
{{int|_Bool}} s = {{0|1|m}}; FOR { if (b[i] > {{2|6}}) s = {{0|1|1|2}}; {{else s = 0;|if (a[i] == 1) s = 1;|if (s) r[i] = 0;|if (s && i == m) s = 0;|NL for (int j = 0; j < m; j++) if (a[j] == i) s = 1;||}} } r[n] = s;
int n, int *restrict b, _Bool *f :: f[0] = n & 1; f[1] = 0; FOR f[{{0|i & 1}}] {{BAR=|&=|^=|= f[0] &&|= f[0] OR}} b[i] {{> 3|& 2}};
FOR NL for (int j = 0; j < m; j++) { {{if (i > 0)|if (i != m)|if (j > 1)|}} r[{{i|i + 1|n}}] += j; a[i * 40 + j] = r[{{0|1|n}}]; }
{{counter = 0;|counter = m;|}} NL for ({{counter = 0|counter = 1|}}; counter < {{n|2|1}}; counter++) r[{{0|counter}}] = {{1|r[1]}};
static int on{{| = 1}}; {{limit = 0;|limit = 1;|limit = m;|}} FOR if ({{on|!on|limit|limit == 2}}) r[i + 1] = r[i];
int n, int m, int *b, int *a, int *restrict r, struct point *o :: if (m & 1) o = 0; FOR { a[i] = b[i + {{1|(o ? o->x : 1)}}]; {{if (o) a[i] += b[o->y + i];|if (o) r[i] = o->z;|}} }
int n, struct vec *v, struct vec *w :: for (int i = 0; i < {{v->n|n|w->n}}; i++) v->data[i] = {{i|w->data[i]|v->pad|v->data[i + 1]}};
int n, struct point *p, struct point *q :: FOR {{p[i].x = p[i + 1].y|p[i].x = q[i].y|p[i] = p[i + 1]|p[i] = *q|p->x += p[i].y|p[i].z = p[i + 1].z}};
int n, int m, struct row *t :: FOR t[{{0|m|i}}].cell[{{i|m}}] += {{t->total|t[1].cell[0]|1}};
int n, union word *w :: FOR w[i].half[{{0|1}}] = w[i + {{0|1}}].{{whole|half[0]}};
int n, int m, int **rows :: FOR NL for (int j = 0; j < m; j++) rows[{{i|0}}][j] = {{j|rows[1][j]|rows[0][j + 1]}};
int n, int m, int (*restrict r)[4] :: FOR NL for (int j = 0; j < m; j++) r[{{i|j}}][{{j|i}}] = {{0|r[i][0]}};
int n, int m, int *restrict p :: if (m < 1) return; int (*r)[m] = (void *)p; FOR NL for (int j = 0; j < {{m|n|m + 1}}; j++) r[i][j] = {{0|r[j][i]}};
int n, double *x, double *restrict y, int *e :: FOR y[i] = {{sqrt(x[i])|frexp(x[i], e)|frexp(x[i], e + i)|y[i] * x[0] + y[n]}};
int n, float *x, double *y, int *e :: FOR {{x[i] = y[i]|y[i] = x[i]|x[i] = e[0]|x[i] = table[i]}};
int n, double *x, double *y :: double s = 0; FOR {{s += x[i] * y[i]|s = s * x[i] + y[i]|s = x[i] * y[i] - s|*y += x[i]|x[i] = s++}}; *y = s;
`
  .trim()
  .split("\n");

/** The C of a function `idiom<seed>`, which needs {@link IDIOM_PRELUDE}. Consecutive seeds visit every idiom. */
export function generateIdiom(seed: number): string {
  const random = new Random(seed);
  const [body, parameters = PARAMETERS] = IDIOMS[seed % IDIOMS.length]!.split(" :: ").reverse();
  const text = body!
    .replace(/\{\{(.*?)\}\}/g, (_, choices: string) => random.pick(choices.split("|")))
    .replace(/\bOR\b/g, "||")
    .replaceAll("BAR", "|")
    .replaceAll("FOR", "NL for (int i = 0; i < n; i++)")
    .replaceAll("NL ", "\n  ");
  return `void idiom${seed}(${parameters}) {\n  ${text.trim()}\n}\n`;
}
