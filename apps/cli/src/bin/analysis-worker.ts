import { loadProgram } from "./load";

void loadProgram("analyze", "worker").work();
