import { addressOf, Interpreter, POISON } from "@x/ir";
import { evaluate, print } from "../../src/index";
import { ScalarEvolution } from "../../src/ir/index";

const bitsOf = (datum) => (typeof datum === "bigint" ? datum : datum?.object ? addressOf(datum) : undefined);

/** Checks every claim about a body against runs of it. `tally` counts the claims that were put to the test. */
export function auditor(code, tally) {
  const evolution = new ScalarEvolution(code);
  const claims = new Map();
  const claimsOf = (value) => {
    if (!claims.has(value)) {
      const expr = evolution.expressionOf(value);
      const readings = ["signed", "unsigned"].map(
        (signedness) =>
          expr && {
            signedness,
            integer: evolution.integerOf(value, signedness),
            range: evolution.rangeOf(value, signedness),
          },
      );
      claims.set(value, expr && { expr, readings });
    }
    return claims.get(value);
  };

  return (args, options) => {
    const faults = [];
    const counted = { values: 0, recurrences: 0, exact: 0, symbolic: 0, bounded: 0 };
    /** When each instruction last ran, and each loop was last entered. */
    const clock = { now: 0, ran: new Map(), entered: new Map() };

    /** Undefined if the expression mentions an invariant that has no current value. */
    const valueIn = (expr, activation, iteration, signedness) => {
      let isMissing = false;
      const result = evaluate(
        expr,
        {
          unknown(unknown) {
            const value = evolution.valueOf(unknown);
            const home = unknown.variesIn[0] && evolution.irLoopOf(unknown.variesIn[0]);
            const isHoisted = value.kind === "instruction" && code.loops.loopOf(value.block) !== home;
            const isStale = isHoisted && home && clock.ran.get(value) < clock.entered.get(home.header);
            const bits = bitsOf(activation.read(value));
            isMissing ||= bits === undefined || isStale;
            return bits ?? 0n;
          },
          iteration(loop) {
            let current = iteration;
            while (current.run.loop.header !== evolution.irLoopOf(loop).header) current = current.run.outer;
            return BigInt(current.index);
          },
        },
        signedness,
      );
      return isMissing ? undefined : result;
    };

    const checkCounts = (last, from, activation) => {
      const loop = code.loops.loopOf(last.run.loop.header);
      const counts = evolution.backedgeCount(loop);
      const taken = BigInt(last.index);
      const fault = (what, claimed) =>
        faults.push(`${loop.header.name}: ${taken} backedges, ${what} ${claimed}`);
      for (const each of [counts, ...counts.exits]) {
        if (from === undefined && each.symbolicMax?.needsProgress) continue;
        // An exit that was never tested says nothing.
        if (each !== counts && taken === 0n && each.block !== from) continue;
        if (each.constantMax < taken) fault("constant max", each.constantMax);
        for (const form of ["integer", "expression"]) {
          const at = (count) => count && valueIn(count[form], activation, last.run.outer, "unsigned");
          const [exact, most] = [at(each.exact), at(each.symbolicMax)];
          if (most < taken) fault("max", print(each.symbolicMax[form]));
          const isDecisive = from !== undefined && (each === counts || each.block === from);
          if (isDecisive && exact !== undefined && exact !== taken)
            fault(`exact ${exact} =`, print(each.exact[form]));
          if (each !== counts || form !== "integer" || !isDecisive) continue;
          counted.exact += Number(exact !== undefined);
          counted.symbolic += Number(
            exact !== undefined && counts.exact.integer.kind !== "constant" && taken > 1n,
          );
          counted.bounded += Number(exact === undefined && most !== undefined);
        }
      }
      if (from !== undefined && (taken + 1n) % evolution.tripMultiple(loop) !== 0n)
        fault("multiple", evolution.tripMultiple(loop));
    };

    const outcome = new Interpreter().run(code.body, args, {
      ...options,
      jump(_from, to, activation) {
        if (activation.depth === 0) clock.entered.set(to, ++clock.now);
        const { iteration } = activation;
        if (activation.depth === 0 && iteration?.index === 257 && iteration.run.loop.header === _from) {
          checkCounts(iteration, undefined, activation);
        }
      },
      exit: (last, from, activation) => activation.depth === 0 && checkCounts(last, from, activation),
      value(instruction, datum, activation) {
        clock.ran.set(instruction, clock.now);
        const claim = activation.depth === 0 && datum !== POISON && claimsOf(instruction);
        if (!claim || faults.length > 0) return;
        const fault = (what) => faults.push(`%${instruction.name} = ${bitsOf(datum)}, but ${what}`);
        const read = (signedness) =>
          (signedness === "signed" ? BigInt.asIntN : BigInt.asUintN)(claim.expr.width, bitsOf(datum));
        const check = (expr, signedness) => {
          const claimed = valueIn(expr, activation, activation.iteration, signedness);
          if (claimed !== undefined && claimed !== read(signedness))
            fault(`${signedness} ${print(expr)} = ${claimed}`);
        };
        check(claim.expr, "signed");
        for (const { signedness, integer, range } of claim.readings) {
          check(integer, signedness);
          if (read(signedness) < range.min || read(signedness) > range.max)
            fault(`${signedness} in ${range.min}…${range.max}`);
        }
        counted.values++;
        counted.recurrences += Number(claim.expr.kind === "recurrence");
      },
    });
    // A run that doesn't end is undefined under mustprogress.
    const mayHang = !code.loops.loops.some((loop) => loop.mustProgress) && options.trustEndlessRuns;
    if (outcome.kind !== "returned" && !(outcome.kind === "out-of-steps" && mayHang)) return [];
    tally.runs = (tally.runs ?? 0) + 1;
    for (const [name, count] of Object.entries(counted)) tally[name] = (tally[name] ?? 0) + count;
    return faults;
  };
}
