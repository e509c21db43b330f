// The regions of random-regions.ts as Fortran. No clause names a loop's variable, so the language's own rules apply.

function printPlace({ array, constant, terms }) {
  return `${array}(${[...terms.map(([factor, name]) => `${factor}*${name}`), constant].join(" + ")})`;
}

function printBody(body) {
  return body.flatMap(printStatement);
}

function printStatement(s) {
  const around = (directive, clauses, lines) => [
    `!$omp ${directive}${clauses}`,
    ...lines,
    `!$omp end ${directive}${s.nowait ? " nowait" : ""}`,
  ];
  const loop = () => [`do ${s.name} = 0, ${s.count - 1}`, ...printBody(s.body), "end do"];
  switch (s.kind) {
    case "access": {
      const place = printPlace(s.place);
      return {
        // A construct that starts with `block` would end with it.
        read: ["continue", "block", "integer :: v", `v = ${place}`, "end block"],
        write: [`${place} = 1`],
        update: [`${place} = ${place} + 1`],
        atomic: ["!$omp atomic", `${place} = ${place} + 1`],
      }[s.action];
    }
    case "if":
      return [`if (${s.name} == ${s.value}) then`, ...printBody(s.body), "end if"];
    case "lock":
      return [
        `call omp_set_lock(locks(${s.index}))`,
        ...printBody(s.body),
        `call omp_unset_lock(locks(${s.index}))`,
      ];
    case "repeat":
      return loop();
    case "for":
      return around(
        "do",
        `${s.schedule ? ` schedule(${s.schedule})` : ""}${s.isOrdered ? " ordered" : ""}`,
        loop(),
      );
    case "sections":
      return around(
        "sections",
        "",
        s.parts.flatMap((part) => ["!$omp section", ...printBody(part)]),
      );
    case "task": {
      const depends = s.depends.map(({ type, place }) => ` depend(${type}: ${printPlace(place)})`);
      return around("task", `${depends.join("")}${s.isUndeferred ? " if(.false.)" : ""}`, printBody(s.body));
    }
    default:
      return s.body ? around(s.kind + (s.name ?? ""), "", printBody(s.body)) : [`!$omp ${s.kind}`];
  }
}

/** One module with a subroutine `f0`, `f1`, … for each region. */
export function printFortranRegions(regions) {
  const procedures = regions.flatMap(({ threads, body }, at) => [
    `subroutine f${at}()`,
    `!$omp parallel num_threads(${threads}) private(me)`,
    "me = omp_get_thread_num()",
    ...printBody(body),
    "!$omp end parallel",
    "end subroutine",
  ]);
  const declarations = ["use omp_lib", "integer :: a(0:23), b(0:23)", "integer(omp_lock_kind) :: locks(0:3)"];
  return ["module regions", ...declarations, "contains", ...procedures, "end module", ""].join("\n");
}
