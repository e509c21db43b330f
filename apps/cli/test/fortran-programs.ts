// Whole Fortran programs that mix the features by which a patch can go wrong. Each prints a line for each call of each
// of its cases. In a part, `I` becomes the index, `#` a number of its own within the case, and `$` the case's.

import { Random } from "@x/testing";

const HEADERS = [
  ...Array(8).fill({ limits: "1, n" }),
  { limits: "n, 1, -1" },
  { limits: "2, n - 1, 3" },
  { limits: "m, n" },
  { limits: "1, n, m" },
  { limits: "1, min(n, 100)" },
  { limits: "1, n", result: "i" },
  { limits: "n, 2, -2", result: "i" },
  { limits: "i + 1, n", before: "i = m" },
  {
    limits: "1, bound",
    declare: "integer bound",
    before: "bound = n",
    body: "bound = q(I); wide(I) = bound",
  },
  { limits: "1, min(n, p(1) + 30)" },
  { limits: "1, ticked(n)", result: "ticks" },
];

const filled = (name) =>
  `do j = 1, 4; ${name}(j) = q(I) + j; end do; wide(I) = wide(I) + ${name}(iand(q(I), 3) + 1)`;
const temporary = (name, more) => ({
  body: `${name} = q(I) + 1; wide(I) = wide(I) + ${name} * ${name}`,
  ...more,
});
const reduction = (type, start, body, result = "s#") => ({
  declare: `${type} s#`,
  before: `s# = ${start}`,
  body,
  result,
});

const PARTS = [
  { body: "p(I) = q(I) + 1" },
  { body: "p(I + 1) = iand(p(I) + 1, 63)" },
  { body: "p(I + m) = iand(q(I) + p(I), 255)" },
  { body: "wide(I) = twice(q(I))" },
  { body: "if (q(I) > 9) then; wide(I) = 2; else; wide(I) = m; end if" },
  { body: "select case (q(I)); case (0:9); wide(I) = 4; case default; wide(I) = 1; end select" },
  { body: "do j = 1, iand(I, 15); wide(I) = wide(I) + q(j); end do" },
  { body: "do j = 1, m; grid(j, I) = j + q(I); end do", result: "j", before: "j = 0" },
  { body: "grid(:, I) = q(I)" },
  { body: "if (q(I) > 20) cycle; wide(I) = wide(I) + 5" },
  { body: "if (q(I) == 17) exit" },
  { body: "if (never) return" },
  { body: "if (q(I) > 20) goto 7#; wide(I) = 9; 7# continue" },
  { body: "inner#: do j = 1, 9; if (j > q(I)) exit inner#; wide(I) = wide(I) + j; end do inner#" },
  { body: "wide(q(I) + 1) = wide(q(I) + 1) + I" },
  { body: "wide(order(I)) = q(I)" },
  { body: "block; integer t; t = q(I); wide(I) = t * 3; end block" },
  temporary("t#", { declare: "integer t#" }),
  temporary("t#", { declare: "integer t#", before: "t# = -1", result: "t#" }),
  temporary("t#", { declare: "integer, save :: t# = 4", result: "t#" }),
  temporary("t#", { declare: "integer t#; common /c$_#/ t#", before: "t# = 0", result: "t#" }),
  temporary("t#", { declare: "integer t#; namelist /list#/ t#" }),
  temporary("kept", { result: "kept" }),
  temporary("renamed", { result: "renamed" }),
  temporary("s#%x", { declare: "type(pair) s#", before: "s# = pair(1, 2)", result: "s#%y" }),
  { declare: "integer t#", before: "t# = -1", body: "if (q(I) > 9) t# = I", result: "t#" },
  { declare: "integer t#, u#; equivalence (t#, u#)", body: "t# = q(I); wide(I) = u#" },
  {
    declare: "integer, target :: t#; integer, pointer :: u#",
    before: "u# => t#",
    body: "t# = q(I); wide(I) = u#",
  },
  {
    declare: "integer t#",
    before: "associate (u# => t#)",
    body: "t# = q(I); wide(I) = u#",
    after: "end associate",
  },
  { declare: "integer t#", body: "call put(t#, q(I)); wide(I) = t#" },
  { body: "kept = q(I); wide(I) = peek()" },
  { body: "call fill(work, q(I)); wide(I) = work(iand(q(I), 3) + 1)", result: "sum(work)" },
  { body: "call fill(work, q(I)); wide(I) = first()" },
  { body: "call prepare(q(I)); wide(I) = work(2)" },
  {
    declare: "integer w#(4), v#(4); common /d$_#/ v#, w#",
    before: "v# = 3",
    body: `${filled("w#")} + v#(2)`,
  },
  {
    declare: "integer t#",
    body: "t# = q(I); wide(I) = get#()",
    inside: "integer function get#(); get# = t#; end function",
  },
  { declare: "integer t#", before: "t# = 0", body: "wide(I) = t#; t# = t# + 3", result: "t#" },
  { declare: "integer w#(4)", body: filled("w#") },
  { declare: "integer w#(40)", before: "w# = 1", body: filled("w#"), result: "sum(w#)" },
  { declare: "integer w#(m + 3)", body: filled("w#") },
  { declare: "integer, save :: w#(3000000)", body: filled("w#") },
  { declare: "integer, allocatable :: w#(:)", before: "allocate(w#(m + 3))", body: filled("w#") },
  reduction("integer", 5, "s# = s# + q(I)"),
  reduction("integer", 0, "s# = s# + 1"),
  reduction("real(8)", 1, "s# = s# - q(I)"),
  reduction("complex(8)", 0, "s# = s# + cmplx(q(I), 1, 8)", "real(s#) + aimag(s#)"),
  reduction("integer", -1, "s# = max(s#, q(I))"),
  reduction("real(8)", "q(2)", "if (q(I) < s#) s# = q(I)"),
  reduction("integer", 0, "s# = ieor(s#, q(I))"),
  reduction("logical", ".true.", "s# = s# .and. q(I) /= 13", "merge(1, 0, s#)"),
  reduction("logical", ".false.", "if (q(I) == 13) s# = .true.", "merge(1, 0, s#)"),
  reduction("type(pair)", "pair(1, 2)", "s#%y = s#%y + q(I)", "s#%x + s#%y"),
  reduction("integer", 0, "s# = s# + q(I); wide(I) = s#"),
  { body: "total = total + q(I)", result: "total" },
  { body: "m = m + q(I)", result: "m" },
  {
    declare: "integer h#(0:15)",
    before: "h# = 0",
    body: "h#(iand(q(I), 15)) = h#(iand(q(I), 15)) + 1",
    result: "digest(h#)",
  },
  {
    declare: "integer s#, at#",
    before: "s# = 99; at# = 0",
    body: "if (q(I) < s#) then; s# = q(I); at# = I; end if",
    result: "at#",
  },
];

const MODULE = `module things; implicit none
type pair; integer x, y; end type
integer order(4096), grid(4, 1024), wide(4096); integer work(4), kept, hidden, total, ticks
logical, parameter :: never = .false.
contains
integer function twice(x); integer x; twice = 2 * x; end function
integer function peek(); peek = kept; end function
integer function ticked(x); integer x; ticks = ticks + 1; ticked = x; end function
subroutine fill(w, x); integer w(4), x, k; do k = 1, 4; w(k) = x + k; end do; end subroutine
subroutine prepare(x); integer x; call fill(work, x); end subroutine
integer function first(); first = work(1); end function
subroutine put(to, x); integer to, x; to = x; end subroutine
integer function digest(a); integer a(:), k; integer(8) h; h = 1
do k = 1, size(a); h = modulo(h * 31 + a(k), 1000003_8); end do; digest = int(h); end function
end module`;

const MAIN = `subroutine try(number, run); use things; implicit none
integer number, sizes(5), p(4096), q(4096), k, at, m; integer(8) result; external run
sizes = [0, 1, 2, 37, 1000]
do k = 1, 5
do at = 1, 4096; p(at) = mod(at * 7, 31); q(at) = mod(at * at + k, 29)
order(at) = mod(at * 5, 1001) + 1; end do
wide = 1; work = 0; grid = 1; kept = 0; hidden = 0; total = 0; ticks = 0
m = 1 + mod(k, 3); result = 0
call run(sizes(k), m, p, q, result)
print '(6(i0, 1x))', number, k, result, digest(p), &digest(wide), digest(reshape(grid, [4096]))
end do; end subroutine`;

/** The ways to open and close a loop. */
const SHAPES = [
  ...Array(4).fill((limits) => [`do i = ${limits}`, "end do"]),
  (limits) => [`DO i = ${limits}`, "ENDDO"],
  (limits) => [`do 10 i = ${limits}`, "10 continue"],
  (limits) => [`main: do i = ${limits}`, "end do main"],
  (limits) => [`do pass = 1, 2; do i = ${limits}`, "end do; p(1) = p(1) + iand(p(2), 1); end do"],
];

function generateCase(random, number) {
  const header = random.pick(HEADERS);
  const chosen = new Set(Array.from({ length: random.pick([1, 1, 1, 2, 2, 3]) }, () => random.pick(PARTS)));
  const parts = [
    header,
    ...[...chosen].map((part, at) => JSON.parse(JSON.stringify(part).replaceAll("#", at))),
  ];
  // A sum into `m` would take the other parts' subscripts out of bounds.
  const kept = parts.some(({ body }) => body?.startsWith("m ="))
    ? [HEADERS[0], parts.find(({ body }) => body?.startsWith("m ="))]
    : parts;
  const all = (key) => kept.flatMap((part) => part[key] ?? []);
  const [open, close] = random.pick(SHAPES)(kept[0].limits);
  return [
    "subroutine case$(n, m, p, q, result); use things, renamed => hidden; implicit none",
    "integer n, m, p(4096), q(*), i, j, pass; integer(8) result",
    ...all("declare"),
    ...all("before").toSorted((a, b) => a.startsWith("associate") - b.startsWith("associate")),
    open,
    ...all("body").map((body) => body.replace(/\bI\b/g, "i")),
    close,
    ...all("after"),
    ...all("result").map((result) => `result = result * 31 + int(${result}, 8)`),
    ...(all("inside").length > 0 ? ["contains", ...all("inside")] : []),
    "end subroutine",
  ]
    .join("\n")
    .replaceAll("$", number);
}

/** A program of `count` cases. Odd seeds give fixed form. An `&` above marks where a line is continued. */
export function generateFortranProgram(seed, count) {
  const random = new Random(seed);
  const numbers = Array.from({ length: count }, (_, number) => number);
  const main = [
    "program main",
    ...numbers.map((at) => `external case${at}`),
    ...numbers.map((at) => `call try(${at}, case${at})`),
    "end",
  ];
  const statements = [MODULE, ...numbers.map((number) => generateCase(random, number)), MAIN, ...main]
    .join("\n")
    .split(/\n|; /);
  const isFixed = seed % 2 === 1;
  const lines = statements.map((statement) => {
    const [, label, code] = /^(\d* ?)(.*)/.exec(statement);
    return isFixed
      ? label.padEnd(6) + code.replace("&", "\n     &")
      : `  ${label}${code.replace("&", "&\n")}`;
  });
  return { file: isFixed ? "program.f" : "program.f90", text: `${lines.join("\n")}\n` };
}
