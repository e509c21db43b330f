/** Random statements in index notation, and their dense evaluation, which the tests of every back end share. */
export { evaluateDensely, firstDifference } from "./dense";
export { generate } from "./generate";
export { Random } from "./random";
