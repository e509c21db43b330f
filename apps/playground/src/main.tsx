/// <reference types="vite/client" />
import { render } from "preact";
import { App } from "./shell/app";
import { keepFocus } from "./shell/focus";
import { restoreTheme } from "./shell/theme";

const root = document.getElementById("app")!;
restoreTheme();
keepFocus(root);
root.replaceChildren();
render(<App />, root);
