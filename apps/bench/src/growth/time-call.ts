// A process of its own for one library call: prints its processor time in milliseconds, and whether it gave up.
import { CALLS } from "./calls";

const [name, size] = process.argv.slice(2);
const work = CALLS[name!]!.prepare(Number(size));
const before = process.cpuUsage();
const answer = work();
const { user, system } = process.cpuUsage(before);
console.log(JSON.stringify({ milliseconds: (user + system) / 1000, gaveUp: answer === "unknown" }));
