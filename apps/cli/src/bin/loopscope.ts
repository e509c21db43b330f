#!/usr/bin/env node
import { loadProgram } from "./load";

void loadProgram("main").main();
