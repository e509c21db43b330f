import { loadProgram } from "./load";

void loadProgram("worker").work();
