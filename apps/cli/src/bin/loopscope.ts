#!/usr/bin/env node
import { loadProgram } from "./load";

void loadProgram(process.argv[2] === "analyze" ? "analyze" : "all", "main").main();
