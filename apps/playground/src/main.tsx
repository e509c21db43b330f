/// <reference types="vite/client" />
import { render } from "preact";
import { App } from "./shell/app";

render(<App />, document.getElementById("app")!);
