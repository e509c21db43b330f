import { filterFlags, parseCompileDatabase } from "@x/clang";
import { expect, test } from "vitest";

const parse = (entries, files = {}) =>
  parseCompileDatabase(JSON.stringify(entries), {
    file: "/p/build/compile_commands.json",
    readText: (path) => files[path],
  });
const meaning = (entry, files?) => {
  const [{ flags, language, directory }] = parse([{ directory: "/p", file: "a.c", ...entry }], files);
  return [directory, language, ...filterFlags(flags).kept];
};

test.each([
  [{ arguments: ["cc", "-DS=a b", "-c", "a.c"] }, ["/p", "c", "-DS=a b"]],
  [{ command: 'cc -DS=\\"x\\" "-Imy dir" -c a.c' }, ["/p", "c", '-DS="x"', "-Imy dir"]],
  [{ command: "cc '-DA=$(date)' -DB=$HOME -c a.c" }, ["/p", "c", "-DA=$(date)", "-DB=$HOME"]],
  [{ command: "/usr/bin/ccache g++ -c a.c", directory: ".." }, ["/p", "c++"]],
  [{ command: "aarch64-linux-gnu-gcc-12 -c a.c" }, ["/p", "c", "--target=aarch64-linux-gnu"]],
  [
    { command: "cl.exe /DN=1 /I inc\\x /c a.c", directory: "C:\\p" },
    ["C:/p", "c", "-fms-extensions", "-fno-strict-aliasing", "-DN=1", "-Iinc/x"],
  ],
])("reads %j", (entry, expected) => {
  expect(meaning(entry)).toEqual(expected);
});

test("response files nest, and face the same filter", () => {
  const files = { "/p/a.rsp": "-DA\r\n@sub/b.rsp", "/p/sub/b.rsp": '"-DB=1 2" -fplugin=x.so' };
  expect(meaning({ command: "cc @a.rsp a.c" }, files)).toEqual(["/p", "c", "-DA", "-DB=1 2"]);
});

test("entries for one file are kept when their meaning differs, and other languages are left out", () => {
  const commands = ["cc -O0 -o 1.o a.c", "cc -O2 -o 2.o a.c", "cc -DX a.c"];
  const entries = commands.map((command) => ({ directory: "/p", file: "a.c", command }));
  expect(parse([...entries, { directory: "/p", file: "b.S", command: "cc b.S" }])).toHaveLength(2);
});

test("a bad entry is an error beside the good ones", () => {
  const entries = [
    null,
    { file: "a.c" },
    { file: "a.c", command: "cc @self" },
    { file: "a.c", command: "cc a.c" },
  ];
  expect(parse(entries, { "/p/build/self": "@self" }).map((entry) => entry.diagnostic?.message)).toEqual([
    'entry 1: "file" must be a string',
    'entry 2: needs "arguments", a list of strings, or "command", a string',
    "entry 3: more than 64 response files",
    undefined,
  ]);
});

test.each([
  ['[\n{"file" "a.c"}\n]', /db.json:2:9: not valid JSON/],
  ["{}", /db.json:1: not a compile database/],
])("refuses %s", (text, message) => {
  expect(() => parseCompileDatabase(text, { file: "db.json" })).toThrow(message);
});

test("fragments joined with a trailing comma are read", () => {
  expect(
    parseCompileDatabase('[{"file": "a.c", "command": "cc a.c"},\n]', { file: "db.json" }),
  ).toMatchObject([{ file: "a.c" }]);
});
