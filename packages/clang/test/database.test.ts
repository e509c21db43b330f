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

const MSVC = ["-fms-extensions", "-fno-strict-aliasing"];

test.each([
  [{ arguments: ["cc", "-DS=a b", "-c", "a.c"] }, ["/p", "c", "-DS=a b"]],
  [{ command: 'cc -DS=\\"x\\" "-Imy dir" -c a.c' }, ["/p", "c", '-DS="x"', "-Imy dir"]],
  [{ command: "cc '-DA=$(date)' -DB=$HOME -c a.c" }, ["/p", "c", "-DA=$(date)", "-DB=$HOME"]],
  [{ command: "/usr/bin/ccache g++ -c a.c", directory: ".." }, ["/p", "c++"]],
  [{ command: "aarch64-linux-gnu-gcc-12 -c a.c" }, ["/p", "c", "--target=aarch64-linux-gnu"]],
  [
    { command: 'cl.exe /DN=1 /D S=\\"a\\b\\" "/Imy inc\\x" /c a.c', directory: "C:\\p" },
    ["C:/p", "c", "--target=x86_64-pc-windows-msvc", ...MSVC, "-DN=1", '-DS="a\\b"', "-Imy inc/x"],
  ],
  [
    {
      command:
        "clang-cl --target=i686-pc-windows-msvc -imsvc a /external:Ib /FI c.h /DN#2 /Zp2 /TP /Users/a.c /link /DEBUG",
    },
    [
      "/p",
      "c++",
      ...MSVC,
      "--target=i686-pc-windows-msvc",
      "-isystema",
      "-isystemb",
      "-includec.h",
      "-DN=2",
      "-fpack-struct=2",
    ],
  ],
  [{ command: "cmake -E env A=1 clang --driver-mode=g++ @a.o.modmap -fmodules-ts a.c" }, ["/p", "c++"]],
  [
    { command: "clang-cl -o a.obj /DN=1 /u /DM a.c" },
    ["/p", "c", "--target=x86_64-pc-windows-msvc", ...MSVC, "-DN=1", "-undef", "-DM"],
  ],
  [{ command: "arm-none-eabi-gcc a.c" }, ["/p", "c", "--target=arm-none-eabi", "-fshort-enums"]],
])("reads %j", (entry, expected) => {
  expect(meaning(entry)).toEqual(expected);
});

const targetsOf = (command, files?) =>
  parse([{ directory: "/p", file: "a.c", command }], files).map(
    ({ flags, diagnostic }) =>
      diagnostic?.message ??
      filterFlags(flags)
        .kept.findLast((flag) => flag.startsWith("--target="))
        ?.slice(9) ??
      "host",
  );

test.each([
  ["/usr/bin/gcc-12", "host"],
  ["c99", "host"],
  ["g++-mp-13", "host"],
  ["clang17", "host"],
  ["mpicxx", "host"],
  ["musl-gcc", "host"],
  ["nvcc -arch sm_70", "host"],
  ["avr-gcc-7.3.0", "avr"],
  ["msp430-elf-gcc", "msp430-elf"],
  ["x86_64-w64-mingw32-g++-12-posix", "x86_64-w64-mingw32"],
  ["armv7a-linux-androideabi21-clang++", "armv7a-linux-androideabi21"],
  ["emcc", "wasm32-unknown-emscripten"],
  ["zig cc -target arm-linux-musleabi", "arm-linux-musleabi"],
  ["clang -Xclang -triple -Xclang avr", "avr"],
  ["clang --config board.cfg", "msp430"],
  ["clang -arch i386 -arch arm64", "i386-apple-darwin arm64-apple-darwin"],
  ["clang-cl-22", "x86_64-pc-windows-msvc"],
  ["clang --driver-mode=cl", "x86_64-pc-windows-msvc"],
  ['"C:\\Program Files\\VC\\bin\\Hostx64\\x86\\CL.exe"', "i686-pc-windows-msvc"],
  ["C:\\msys64\\ucrt64\\bin\\gcc.exe", "x86_64-w64-mingw32"],
  ["clang.exe", "x86_64-pc-windows-msvc"],
  ["iccarm --target=arm-none-eabi", "arm-none-eabi"],
])("the target of %s", (command, expected) => {
  expect(targetsOf(`${command} a.c`, { "/p/board.cfg": "# it's small\n--target=msp430" }).join(" ")).toBe(
    expected,
  );
});

test.each(["iccarm", "sdcc", "cl430", "cc65", "./build.sh"])(
  "the target of %s is not taken for the host's",
  (program) => {
    expect(targetsOf(`${program} a.c`)).toEqual([
      expect.stringContaining(`cannot tell which target ${program}`),
    ]);
  },
);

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
