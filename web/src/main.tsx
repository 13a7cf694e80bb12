import { render } from "preact";
import { App } from "./shell/App";

const root = document.getElementById("root");
if (root) render(<App />, root);
