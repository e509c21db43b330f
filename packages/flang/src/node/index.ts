export { type FlangOptions, findFlang } from "./find";
export { type OrderOptions, orderModules } from "./order";
