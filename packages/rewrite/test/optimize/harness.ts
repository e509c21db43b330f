import { frontEndOf } from "@x/clang";
import { findCompiler } from "@x/clang/node";
import { readModule } from "@x/llvm";
import { analyzeModule } from "@x/loop-report";
import { optimizeNests, patchedContent } from "@x/rewrite";
import { readTranslationUnit, SourceFile } from "@x/source";

const compiler = findCompiler();

/** What becomes of each nest of a file, and the file with all of them rewritten. */
export async function optimize(text, { file = "test.c", flags = [], ...options } = {}) {
  const input = { file, text, flags };
  const compiled = await compiler.compile(input);
  const module = readModule(compiled.ir);
  const functions = analyzeModule(module, { only: (fn) => !compiled.isSystemFile(fn.file), steps: 1 });
  const unit = await readTranslationUnit(frontEndOf(compiler, input, compiled), { read: () => text });
  const nests = optimizeNests(module, functions, unit, options);
  const hunks = nests.flatMap(({ change }) => change?.hunk ?? []);
  const withHunks = (some) => new TextDecoder().decode(patchedContent(new SourceFile(file, text), some));
  // The last `else` at the second level of a hunk leads to the original loops.
  const counting = hunks.map(({ edit, ...hunk }) => {
    const [, level] = /\n([ \t]*)\/\* Loopscope/.exec(edit.text);
    return { ...hunk, edit: { ...edit, text: edit.text.replace(`\n${level}} else {`, "$& fallbacks++;") } };
  });
  return { nests, patched: withHunks(hunks), countingFallbacks: withHunks(counting) };
}
