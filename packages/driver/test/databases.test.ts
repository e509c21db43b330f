import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { findSystemCompiler } from "@x/clang/node";
import { analyze, Driver } from "@x/driver/node";
import { describe, expect, test } from "vitest";

const folder = fileURLToPath(new URL("databases/", import.meta.url));
const PARALLEL = ["external.json", "modmap.json"];
const shift = (distance) =>
  `void f(int *restrict a, int n) { for (int i = 0; i < n; i++) a[i + (${distance})] = a[i] + 1; }`;

describe.each(["wasm", ...(findSystemCompiler() ? [undefined] : [])])("clang: %s", (clang) => {
  const driver = new Driver({ clang, jobs: 1 });
  const outcomeOf = async (path, options?) => {
    const { functions, errors } = await analyze(await driver.open([path], options));
    return errors[0]?.message ?? functions[0].loops[0].verdict;
  };

  test.each(readdirSync(folder).filter((name) => name.endsWith(".json")))("%s", async (name) => {
    expect(await outcomeOf(folder + name)).toBe(PARALLEL.includes(name) ? "parallel" : "carried");
  });

  test("a Windows project needs no Windows headers for the standard library", async () => {
    const buffers = {
      [`${folder}k.c`]: `#include <stdio.h>\n#include <limits.h>\n${shift("LONG_MAX == INT_MAX")}`,
    };
    expect(await outcomeOf(`${folder}driver-mode.json`, { buffers })).toBe("carried");
  });

  test.each([
    ["-mfpmath=both -mno-such-thing -fconserve-stack -std=gnu++26", "0", /^parallel/],
    ["--target=x86_64-linux-gnu -march=znver4", "!__AVX2__", /^parallel/],
    [
      "--target=riscv64-unknown-elf -march=rv32imac_zicsr_zifencei -mabi=ilp32",
      "sizeof(long) - 4",
      /^parallel/,
    ],
    ["--target=avr -mint8", "0", /-mint8 changes the widths/],
    ["--target=aarch64-linux-gnu -mabi=ilp32", "0", /ABI/],
    ["--target=xc16", "0", /unknown target triple/],
    // GCC converts the literal to UTF-8, in which the letter takes two bytes.
    ["-finput-charset=ISO-8859-1", 'sizeof "\xe9" - 2', /^carried/],
    ["-finput-charset=ISO-8859-1 -fexec-charset=ISO-8859-1", 'sizeof "\xe9" - 2', /^parallel/],
  ])("%s", async (flags, distance, expected) => {
    const buffers = { [`${folder}k.c`]: Buffer.from(shift(distance), "latin1") };
    expect(await outcomeOf(`${folder}k.c`, { flags: flags.split(" "), buffers })).toMatch(expected);
  });
});
