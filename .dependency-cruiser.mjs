// The layer check. docs/architecture.md draws these layers.

/** The packages that each package's sources may import. A package that isn't listed may import none. */
const allowedImports = {
  "packages/base": [],
  "packages/presburger": ["base"],
  "packages/schedule": ["base", "presburger"],
  "packages/tensor": ["base"],
  "packages/clang": ["base"],
  "packages/flang": ["base"],
  "packages/source": ["base"],
  "packages/ir": ["base"],
  "packages/llvm": ["base", "flang", "ir"],
  "packages/effects": ["base", "ir"],
  "packages/scev": ["base", "ir"],
  "packages/merger": ["base", "scev"],
  "packages/domain": ["base", "presburger", "ir", "scev"],
  "packages/program": ["base", "ir", "effects", "scev", "domain"],
  "packages/delinearize": ["base", "ir", "scev"],
  "packages/dependence": ["base", "presburger", "ir", "effects", "scev", "domain", "delinearize"],
  "packages/polyhedral-validate": [
    "base",
    "presburger",
    "ir",
    "effects",
    "scev",
    "domain",
    "delinearize",
    "dependence",
  ],
  "packages/sparsify": ["base", "tensor", "merger"],
  "packages/loop-analysis": [
    "program",
    "base",
    "ir",
    "effects",
    "scev",
    "domain",
    "dependence",
    "polyhedral-validate",
  ],
  "packages/sparsify-native": ["base", "tensor", "sparsify"],
  "packages/races": ["base", "flang", "ir", "effects", "domain", "dependence", "program", "loop-analysis"],
  "packages/loop-report": [
    "races",
    "program",
    "loop-analysis",
    "base",
    "presburger",
    "ir",
    "effects",
    "scev",
    "domain",
    "delinearize",
    "dependence",
    "polyhedral-validate",
  ],
  "packages/rewrite": [
    "base",
    "presburger",
    "delinearize",
    "polyhedral-validate",
    "schedule",
    "ir",
    "effects",
    "domain",
    "dependence",
    "program",
    "source",
    "flang",
    "loop-analysis",
    "loop-report",
  ],
  "packages/testing": ["base", "presburger", "clang", "flang", "ir", "llvm"],
  "packages/hotspots": ["base", "ir"],
  "packages/driver": [
    "program",
    "base",
    "clang",
    "flang",
    "hotspots",
    "ir",
    "llvm",
    "loop-report",
    "races",
    "rewrite",
    "source",
  ],
};

const oneOf = (names) => `(?:${names.join("|")})`;
const mainLibraries = ["scev", "merger", "delinearize", "dependence", "polyhedral-validate"];
/** Library code that must run in a browser. */
const portable = {
  path: "^packages/[^/]+/src/",
  pathNot: ["/src/node/", "^packages/(testing|sparsify-native)/"],
};

const rules = [
  ...Object.entries(allowedImports).map(([folder, names]) => ({
    name: `layer-of-${folder.split("/")[1]}`,
    from: { path: `^${folder}/src/` },
    to: {
      path: "^(packages|apps)/",
      pathNot: `^${oneOf([folder, ...names.map((name) => `packages/${name}`)])}/`,
    },
  })),
  {
    name: "package-has-a-layer",
    from: { path: "^(packages/[^/]+)/src/", pathNot: `^${oneOf(Object.keys(allowedImports))}/` },
    to: { path: "^(packages|apps)/", pathNot: "^$1/" },
  },
  {
    name: "products-import-no-test-code",
    from: { path: "^apps/(cli|playground)/src/" },
    to: { path: "^packages/testing/" },
  },
  {
    name: "only-through-entry-points",
    comment: "Import another package by its name, so that its `exports` decide what can be reached.",
    from: { path: "^((?:packages|apps)/[^/]+)/" },
    to: { path: "^(packages|apps)/", pathNot: "^$1/", dependencyTypes: ["local"] },
  },
  {
    name: "no-cycle-at-run-time",
    comment: "An import of types alone leaves no trace at run time, and may close a cycle.",
    from: { path: "^(packages|apps)/[^/]+/src/" },
    to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
  },
  { name: "resolvable", from: {}, to: { couldNotResolve: true } },
  {
    name: "declared-in-package-json",
    from: { path: "^(packages|apps)/[^/]+/src/" },
    to: { dependencyTypes: ["npm-no-pkg", "npm-unknown"] },
  },
  { name: "no-node-module-in-a-browser", from: portable, to: { dependencyTypes: ["core"] } },
  { name: "no-node-entry-in-a-browser", from: portable, to: { path: "^packages/[^/]+/src/node/" } },
  {
    name: "main-entries-reach-no-ir",
    from: { path: `^packages/${oneOf(mainLibraries)}/src/index\\.ts$` },
    to: { path: "^packages/ir/", reachable: true },
  },
];

export default {
  forbidden: rules.map((rule) => ({ severity: "error", ...rule })),
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    skipAnalysisNotInRules: true,
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["@x/source", "import", "node", "default", "types"],
      mainFields: ["module", "main", "types"],
    },
  },
};
