/** Compiles exported C kernels with a driver that calls each as the documentation says. */
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { allocateValues, scalar } from "@x/tensor";

export const compiler = ["cc", "gcc", "clang"].find((name) => spawnSync(name, ["--version"]).status === 0);

export function hasOpenMP() {
  const input = "#include <omp.h>\nint main(void) { return omp_get_thread_num(); }";
  const probe = ["-fopenmp", "-x", "c", "-", "-o", "/dev/null"];
  return compiler !== undefined && spawnSync(compiler, probe, { input }).status === 0;
}

const valueTypes = { f64: "double", complex: "double", f32: "float", i32: "int32_t", i64: "int64_t" };

function literal(value) {
  if (typeof value === "bigint") return `(int64_t)${BigInt.asUintN(64, value)}ull`;
  return Number.isFinite(value) ? String(value) : String(value).toUpperCase();
}

const array = (type, values) => (values?.length > 0 ? `(${type}[]){${[...values].map(literal)}}` : "NULL");

function initializer({ shape, levels, values, type }) {
  const list = (items) => `{${items.length === 0 ? 0 : items}}`;
  const [positions, coordinates] = [
    levels.map((level) => array("int64_t", level.positions)),
    levels.map((level) => array("int32_t", level.coordinates)),
  ];
  return `&(loopscope_tensor){${list(shape)}, ${list(positions)}, ${list(coordinates)}, ${array(valueTypes[type], values)}}`;
}

/** Prints each array of the result on a line, and frees it. */
function report({ format, type }) {
  const print = (field, count, cast, pattern) =>
    `for (int64_t p = 0; p < ${count}; p++) printf("${pattern} ", (${cast})(${field})[p]); puts("");`;
  const levels = format.levels.flatMap((kind, level) => {
    if (kind === "dense") return [`n *= r.shape[${format.order[level]}];`];
    const [positions, coordinates] = [`r.positions[${level}]`, `r.coordinates[${level}]`];
    const fibres =
      kind === "compressed"
        ? [print(positions, "n + 1", "long long", "%lld"), `n = ${positions}[n]; free(${positions});`]
        : [];
    return [...fibres, print(coordinates, "n", "long long", "%lld"), `free(${coordinates});`];
  });
  const [cast, pattern] = type.startsWith("i") ? ["long long", "%lld"] : ["double", "%.17g"];
  const values = print(`(${valueTypes[type]} *)r.values`, type === "complex" ? "2 * n" : "n", cast, pattern);
  return [
    "int64_t n = 1;",
    print("r.shape", format.levels.length, "long long", "%lld"),
    ...levels,
    values,
    "free(r.values);",
  ].join("\n");
}

function readResult(lines, { format, type }) {
  const words = () => lines.shift().split(" ").slice(0, -1);
  const shape = words().map(Number);
  const levels = format.levels.map((kind) => ({
    kind,
    ...(kind === "compressed" && { positions: Int32Array.from(words()) }),
    ...(kind !== "dense" && { coordinates: Int32Array.from(words()) }),
  }));
  const parse = type === "i64" ? BigInt : (word) => Number(word.replace("inf", "Infinity"));
  return { shape, format, type, levels, values: allocateValues(type, 0).constructor.from(words(), parse) };
}

/** Runs `{ kernel, inputs, like }` jobs, where `like` has the result's shape, format and type. Failures are status codes. */
export function runNatively(jobs, flags = ["-O0"]) {
  const statics = /^static .*?(\w+)\(/gm;
  const units = jobs.map(({ kernel, inputs, like }, at) => {
    const code = kernel.emit("c");
    const names = [...[...code.matchAll(statics)].map((match) => match[1]), "LOOPSCOPE_KERNEL"];
    const operands = [
      "&r",
      ...kernel.inputs.map(({ name }) =>
        initializer(typeof inputs[name] === "number" ? scalar(inputs[name]) : inputs[name]),
      ),
    ];
    return `${names.map((name) => `#define ${name} ${name}_${at}`).join("\n")}\n${code}
      static void run${at}(void) {
        loopscope_tensor r = {{${like.shape.length === 0 ? 0 : like.shape}}, {0}, {0}, 0};
        int status = LOOPSCOPE_KERNEL(${operands});
        printf("%d\\n", status);
        if (status != LOOPSCOPE_OK) return;
        ${report(like)}
      }\n${names.map((name) => `#undef ${name}`).join("\n")}`;
  });
  const folder = mkdtempSync(join(tmpdir(), "sparsify-"));
  try {
    const [source, program] = [join(folder, "kernels.c"), join(folder, "kernels")];
    const main = `int main(void) { ${jobs.map((_, at) => `run${at}();`).join(" ")} return 0; }`;
    writeFileSync(source, ["#include <stdio.h>", ...units, main].join("\n"));
    execFileSync(compiler, ["-std=c99", "-ffp-contract=off", ...flags, source, "-o", program, "-lm"], {
      stdio: "pipe",
    });
    const lines = execFileSync(program, { encoding: "utf8", maxBuffer: 2 ** 28 }).split("\n");
    return jobs.map(({ like }) => Number(lines.shift()) || readResult(lines, like));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
