packages:
  - packages/*
  - apps/*
  - examples
ignoredBuiltDependencies:
  - esbuild
ignoreWorkspaceCycles: true
