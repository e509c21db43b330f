// Random parallel regions, and an oracle that shares nothing with the race check. It tries every team size and every
// way to give out the work, builds the happens-before order of each such run, and looks for two unordered accesses.

const ARRAYS = ["a", "b"];
const LENGTH = 24;

/** A region as a tree. `random(n)` gives an integer below n. */
export function randomRegion(random) {
  const pick = (...options) => options[random(options.length)];
  const threads = pick(2, 2, 3);
  let choices = threads === 2 ? 9 : 6;
  let loops = 0;

  const place = (names) => {
    const terms = names.filter(() => random(4) > 0).map((name) => [pick(1, 1, 1, 2), name]);
    return { array: pick(...ARRAYS), constant: pick(0, 0, 0, 1, 2), terms: terms.slice(-2) };
  };
  const access = (names) => {
    const statement = {
      kind: "access",
      action: pick("read", "read", "write", "update"),
      place: place(names),
    };
    const guard =
      random(6) === 0 && names.length > 0 ? { name: pick(...names), value: random(2) } : undefined;
    return guard === undefined ? statement : { kind: "if", ...guard, body: [statement] };
  };
  const simple = (names) => {
    const roll = random(10);
    if (roll === 0) return { kind: "critical", name: pick("", "", "(x)"), body: [access(names)] };
    if (roll === 1) return { kind: "lock", index: pick("0", "1", ...names), body: [access(names)] };
    return roll === 2 ? { kind: "access", action: "atomic", place: place(names) } : access(names);
  };
  const some = (most, make) => Array.from({ length: 1 + random(most) }, make);
  const inTask = (names, depth) => {
    const own = names.filter((name) => name !== "me");
    const roll = random(depth === 0 ? 2 : 9);
    if (roll < 2) return simple(own);
    if (roll === 2) return { kind: "taskwait" };
    if (roll === 3) return { kind: "taskgroup", body: some(2, () => inTask(own, depth - 1)) };
    if (roll === 4) {
      const name = `k${loops++}`;
      return {
        kind: "repeat",
        name,
        count: pick(2, 3),
        body: some(2, () => inTask([...own, name], depth - 1)),
      };
    }
    const depends = Array.from({ length: random(3) }, () => ({
      type: pick("in", "out", "inout"),
      place: place(own),
    }));
    return {
      kind: "task",
      depends,
      isUndeferred: random(7) === 0,
      body: some(2, () => inTask(own, depth - 1)),
    };
  };
  const statement = (names, runs) => {
    const take = (count) => {
      const isAffordable = choices >= count * runs;
      if (isAffordable) choices -= count * runs;
      return isAffordable;
    };
    const nowait = random(3) === 0;
    const roll = random(13);
    if (roll < 4) {
      const [name, count] = [`k${loops++}`, pick(2, 3, 4)];
      const schedule = pick(undefined, "static", "static", "static,1", "static,2", "dynamic", "dynamic,2");
      const body = some(2, () => simple([...names.filter(() => random(3) === 0), name]));
      const isOrdered = random(6) === 0;
      if (isOrdered) body.splice(random(body.length + 1), 0, { kind: "ordered", body: [access([name])] });
      if (schedule?.startsWith("static") || take(count))
        return { kind: "for", name, count, schedule, nowait, isOrdered, body };
    }
    if (roll === 4 && take(1)) return { kind: "single", nowait, body: some(2, () => simple(names)) };
    if ((roll === 5 || roll === 6) && take(1))
      return { kind: "single", nowait, body: some(4, () => inTask(names, 2)) };
    if (roll === 7 && take(2))
      return { kind: "sections", nowait, parts: [[simple(names)], some(2, () => simple(names))] };
    if (roll === 8) return { kind: "master", body: [simple(names)] };
    if (roll === 9 && runs === 1) {
      const name = `k${loops++}`;
      return { kind: "repeat", name, count: 2, body: some(3, () => statement([...names, name], 2)) };
    }
    return roll === 10 ? { kind: "barrier" } : simple(names);
  };
  return { threads, body: some(4, () => statement(["me"], 1)) };
}

function printPlace({ array, constant, terms }) {
  return `${array}[${[...terms.map(([factor, name]) => `${factor} * ${name}`), constant].join(" + ")}]`;
}

function printStatement(s) {
  const block = (body) => `{\n${body.map(printStatement).join("\n")}\n}`;
  const under = (directive, text) => `#pragma omp ${directive}${s.nowait ? " nowait" : ""}\n${text}`;
  const loop = () => `for (int ${s.name} = 0; ${s.name} < ${s.count}; ${s.name}++) ${block(s.body)}`;
  switch (s.kind) {
    case "access": {
      const place = printPlace(s.place);
      return {
        read: `{ int v = ${place}; }`,
        write: `${place} = 1;`,
        update: `${place} += 1;`,
        atomic: under("atomic", `${place} += 1;`),
      }[s.action];
    }
    case "if":
      return `if (${s.name} == ${s.value}) ${block(s.body)}`;
    case "lock":
      return `omp_set_lock(&locks[${s.index}]);\n${block(s.body)}\nomp_unset_lock(&locks[${s.index}]);`;
    case "repeat":
      return loop();
    case "for":
      return under(
        `for${s.schedule ? ` schedule(${s.schedule})` : ""}${s.isOrdered ? " ordered" : ""}`,
        loop(),
      );
    case "sections":
      return under(
        "sections",
        `{\n${s.parts.map((part) => `#pragma omp section\n${block(part)}`).join("\n")}\n}`,
      );
    case "task": {
      const depends = s.depends.map(({ type, place }) => ` depend(${type}: ${printPlace(place)})`);
      return under(`task${depends.join("")}${s.isUndeferred ? " if(0)" : ""}`, block(s.body));
    }
    default:
      return under(s.kind + (s.name ?? ""), s.body ? block(s.body) : "");
  }
}

/** One file with a function `f0`, `f1`, … for each region. */
export function printRegions(regions) {
  const functions = regions.map(
    ({ threads, body }, at) =>
      `void f${at}(void) {\n#pragma omp parallel num_threads(${threads})\n{\nint me = omp_get_thread_num();\n${body.map(printStatement).join("\n")}\n}\n}`,
  );
  return [
    "#include <omp.h>",
    `int a[${LENGTH}], b[${LENGTH}];`,
    "omp_lock_t locks[4];",
    ...functions,
    "",
  ].join("\n");
}

/** One run of a team, as a graph of events. `choose(key)` names the thread that takes a piece of work. */
class Run {
  accesses = [];
  #events = [];
  #barriers = [];
  #orderedBlocks = new Map();

  constructor(size, choose, body) {
    for (let me = 0; me < size; me++) {
      const task = this.#task(this.#event(), [], { me, size, choose, phase: 0, works: 0 });
      this.#run(body, task, { me });
    }
    for (const blocks of this.#orderedBlocks.values()) {
      blocks.sort((x, y) => x.iteration - y.iteration);
      blocks.slice(1).forEach((block, at) => void block.start.after.push(blocks[at].end));
    }
  }

  #event(...after) {
    this.#events.push({ after, bit: 1n << BigInt(this.#events.length) });
    return this.#events.at(-1);
  }

  /** `groups` collect the ends of all the tasks that start in them. The first is that of the next barrier. */
  #task(start, groups, thread) {
    return { last: start, children: [], locks: [], groups: groups.length === 0 ? [[]] : groups, thread };
  }

  #step(task, ...after) {
    task.last = this.#event(task.last, ...after);
    return task.last;
  }

  #barrier(task) {
    const phase = task.thread.phase++;
    this.#barriers[phase] ??= this.#event();
    this.#barriers[phase].after.push(task.last, ...task.groups[0]);
    this.#step(task, this.#barriers[phase]);
  }

  #ownerOf({ schedule = "dynamic", count }, iteration, { size, choose }, work) {
    const [kind, chunk] = schedule.split(",");
    const turn = Math.floor(iteration / Number(chunk ?? 1));
    if (kind === "dynamic") return choose(`${work} ${turn}`);
    if (chunk !== undefined) return turn % size;
    const owners = Array.from({ length: size }, (_, t) =>
      Array(Math.floor(count / size) + Number(t < count % size)).fill(t),
    );
    return owners.flat()[iteration];
  }

  #run(body, task, values) {
    for (const statement of body) this.#statement(statement, task, values);
  }

  #statement(s, task, values) {
    const { thread } = task;
    const addressOf = ({ array, constant, terms }) =>
      array + terms.reduce((sum, [factor, name]) => sum + factor * values[name], constant);
    const work = ["for", "single", "sections"].includes(s.kind) ? thread.works++ : undefined;
    const runIf = (holds, body = s.body, more = {}) => holds && this.#run(body, task, { ...values, ...more });
    switch (s.kind) {
      case "access":
        this.accesses.push({
          event: this.#step(task),
          address: addressOf(s.place),
          action: s.action,
          locks: [...task.locks],
        });
        break;
      case "if":
        runIf(values[s.name] === s.value);
        break;
      case "master":
        runIf(thread.me === 0);
        break;
      case "critical":
      case "lock":
        task.locks.push(s.kind === "lock" ? `lock ${values[s.index] ?? s.index}` : `critical ${s.name}`);
        runIf(true);
        task.locks.pop();
        break;
      case "repeat":
      case "for":
        for (let k = 0; k < s.count; k++)
          runIf(s.kind === "repeat" || this.#ownerOf(s, k, thread, work) === thread.me, s.body, {
            [s.name]: k,
            ...(s.isOrdered && { work, iteration: k }),
          });
        break;
      case "ordered": {
        const start = this.#step(task);
        runIf(true);
        const blocks = this.#orderedBlocks.get(values.work) ?? [];
        this.#orderedBlocks.set(values.work, [
          ...blocks,
          { iteration: values.iteration, start, end: this.#step(task) },
        ]);
        break;
      }
      case "single":
      case "sections":
        for (const [at, part] of (s.parts ?? [s.body]).entries())
          runIf(thread.choose(`${work} ${at}`) === thread.me, part);
        break;
      case "taskwait":
        this.#step(task, ...task.children.map(({ end }) => end));
        break;
      case "taskgroup":
        task.groups = [...task.groups, []];
        runIf(true);
        this.#step(task, ...task.groups.at(-1));
        task.groups = task.groups.slice(0, -1);
        break;
      case "task": {
        const items = s.depends.map(({ type, place }) => ({ type, address: addressOf(place) }));
        const mustWait = (other) =>
          other.items.some((x) =>
            items.some((y) => x.address === y.address && (x.type !== "in" || y.type !== "in")),
          );
        const child = this.#task(
          this.#event(this.#step(task), ...task.children.filter(mustWait).map(({ end }) => end)),
          task.groups,
          thread,
        );
        this.#run(s.body, child, values);
        task.children.push({ items, end: child.last });
        for (const group of task.groups) group.push(child.last);
        if (s.isUndeferred) this.#step(task, child.last);
        break;
      }
    }
    if (s.kind === "barrier" || (work !== undefined && !s.nowait)) this.#barrier(task);
  }

  #ancestors(event) {
    event.ancestors ??= event.after.reduce((bits, each) => bits | this.#ancestors(each), event.bit);
    return event.ancestors;
  }

  hasRace() {
    const precedes = (x, y) => (this.#ancestors(y.event) & x.event.bit) !== 0n;
    const conflict = (x, y) =>
      x.address === y.address &&
      !(x.action === y.action && /read|atomic/.test(x.action)) &&
      !x.locks.some((lock) => y.locks.includes(lock));
    return this.accesses.some((x, at) =>
      this.accesses.slice(0, at).some((y) => conflict(x, y) && !precedes(x, y) && !precedes(y, x)),
    );
  }
}

/** Whether some team of two or more threads has a race under some schedule. */
export function hasRace({ threads, body }) {
  for (let size = 2; size <= threads; size++) {
    const keys = new Map();
    for (let schedule = 0; schedule < size ** keys.size; schedule++) {
      const choose = (key) => {
        if (!keys.has(key)) keys.set(key, keys.size);
        return Math.floor(schedule / size ** keys.get(key)) % size;
      };
      if (new Run(size, choose, body).hasRace()) return true;
    }
  }
  return false;
}
