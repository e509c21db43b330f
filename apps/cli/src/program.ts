// What the launchers in bin/ may call.
export { work } from "./analyze/worker";
export { main } from "./main";
