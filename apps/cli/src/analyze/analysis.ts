// Loading the package itself on demand would bring in all of it, the legality of transformations included.
export { analyzeModule } from "@x/loop-report";
