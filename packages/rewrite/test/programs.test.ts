// Whole programs that a patch has once broken.

import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { COMPILERS, outputOf, patch } from "./harness";

const folder = new URL("programs/", import.meta.url);
const read = (name) => readFileSync(new URL(name, folder), "utf8");

/** How many of each program's loops can safely be made parallel. The others have none. */
const PATCHED = {
  "alias_anonymous_union.cpp": 2,
  "check_block_extern.cpp": 1,
  "check_check_private.c": 1,
  "check_overload_addr.cpp": 1,
  "check_prep_check2.c": 1,
  "compile_braceinit.cpp": 2,
  "compile_clauses.cpp": 4,
  "compile_cpp_noncopy.cpp": 1,
  "compile_hist_extern.c": 1,
  "compile_i128.c": 1,
  "compile_static_member.cpp": 2,
  "copy_cpp_owner.cpp": 1,
  "copy_red_hist_partial.c": 1,
  "flags_dead_without_openmp.c": 1,
  "header_first_member.cpp": 1,
  "header_range_gcc.c": 1,
  "header_size_first.cpp": 1,
  "header_void_bound.c": 1,
  "thread_alloca_errno.c": 1,
  "thread_ftz.c": 2,
  "thread_tls_alignas.cpp": 1,
  "thread_tls_struct.c": 1,
};

describe.each(readdirSync(folder).filter((name) => name.includes(".")))("%s", (file) => {
  test.runIf(COMPILERS.length > 0)("prints the same once patched", { timeout: 120_000 }, async () => {
    const { patched, hunks } = await patch(read(file), { file, minWork: 0 });
    expect(hunks.reduce((sum, { loops }) => sum + loops, 0)).toBe(PATCHED[file] ?? 0);
    if (hunks.length === 0) return;
    const expected = outputOf(COMPILERS[0], { [file]: read(file) });
    expect(expected).toMatch(/^(?!not built)[\s\S]*ended with/);
    for (const compiler of COMPILERS)
      expect(outputOf(compiler, { [file]: patched }), compiler).toBe(expected);
  });
});
