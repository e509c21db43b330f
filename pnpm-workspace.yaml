packages:
  - packages/*
  - apps/*
  - examples
ignoredBuiltDependencies:
  - esbuild
  - koffi
ignoreWorkspaceCycles: true
