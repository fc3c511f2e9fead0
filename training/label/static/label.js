// What both kinds of data set share: the bar, the list, and the keyboard.

import { make, openPanel, table } from "../screen/parts.js";
import * as garments from "./garments.js";
import { inWords, pictureOf, send, session, show, step } from "./session.js";
import * as specimens from "./specimens.js";
import { stage } from "./stage.js";
import { tool } from "./widgets.js";

const THUMBNAIL_PX = 200;
const byId = (id) => document.getElementById(id);
const kind = () => ({ garments, specimens })[session.state.kind];
const [undo, redo] = ["undo", "redo"].map((action) => () => send(action));
const [zoomIn, zoomOut] = [1.5, 1 / 1.5].map((by) => () => stage.magnify(by));

const keys = () => [
  ...kind().keys,
  ["N, P", "Go to the next, or the previous", { n: () => step(1), p: () => step(-1) }],
  ["+ -", "Zoom, as the wheel does; drag the picture to move it", { "+": zoomIn, "=": zoomIn, "-": zoomOut }],
  ["0", "Show the whole picture", { 0: stage.fit }],
  ["R", "Turn the picture on the screen", { r: stage.turn }],
  ["Ctrl+Z", "Undo; with Shift, redo", { "ctrl+z": (event) => (event.shiftKey ? redo : undo)(), "ctrl+y": redo }],
  ["?", "Show these keys", { "?": showKeys }],
];

function showKeys() {
  openPanel("Keys", null, table(["Key", "Does"], keys().map(([key, does]) => [make("kbd", key), does])));
}

addEventListener("keydown", (event) => {
  const isTaken = event.target.matches(event.key === "Enter" ? "input, select, button" : "input, select");
  if (!session.state || isTaken || document.querySelector("dialog[open]")) return;
  const actions = Object.assign({}, ...keys().map((row) => row[2]));
  const control = event.ctrlKey || event.metaKey ? "ctrl+" : "";
  // A digit is known by its place, since Shift changes what it types.
  const names = [event.key, event.code.replace("Numpad", "Digit")];
  const action = names.map((name) => actions[control + name.toLowerCase()]).find(Boolean);
  if (!action) return;
  event.preventDefault();
  // A key that is held down must not label what nobody has looked at.
  if (!(event.repeat && /Enter|Digit|Numpad\d/.test(event.code))) action(event);
});

const buttons = { undo: tool("Undo", undo), redo: tool("Redo", redo) };
byId("tools").append(
  ...Object.values(buttons),
  tool("−", zoomOut, { ariaLabel: "Zoom out" }),
  tool("+", zoomIn, { ariaLabel: "Zoom in" }),
  tool("Fit", stage.fit),
  tool("Turn", stage.turn),
  tool("Keys", showKeys),
);

/** Put these in an element, unless they are there: moving one would take the keyboard from it. */
function fill(element, children) {
  const isSame = children.length === element.children.length;
  if (!isSame || children.some((child, index) => child !== element.children[index])) {
    element.replaceChildren(...children);
  }
}

const entries = new Map();

function entryFor(item, current) {
  const { picture, note } = kind().entry(item);
  if (!entries.has(item.name)) {
    const source = picture && { loading: "lazy", alt: "", src: pictureOf(picture, THUMBNAIL_PX) };
    const label = [source && make("img", source), item.name, make("small")];
    entries.set(item.name, tool(label, () => show(item.name)));
  }
  const entry = entries.get(item.name);
  entry.className = item.is_done ? "pass" : item.is_begun ? "recheck" : "";
  entry.ariaCurrent = String(item.name === current);
  if (entry.lastChild.textContent !== note) entry.lastChild.textContent = note;
  return entry;
}

let shown;

session.onstate = (state) => {
  const { item } = state;
  if (!shown) kind().start();
  fill(byId("side"), kind().update(state));
  fill(byId("items"), state.items.map((one) => entryFor(one, item.name)));
  if (shown !== (shown = item.name)) entries.get(shown).scrollIntoView({ block: "nearest" });
  history.replaceState(null, "", `#${encodeURIComponent(shown)}`);
  document.querySelector("h1").textContent = inWords(state.name ?? "New data set");
  byId("progress").textContent = kind().summary(state);
  byId("hint").textContent = item.error ? "" : kind().hint(state);
  const problems = item.error ? [item.error] : (item.warnings ?? []);
  fill(byId("problems"), problems.map((text) => make("p", text)));
  for (const [name, button] of Object.entries(buttons)) {
    Object.assign(button, { disabled: !state[name], title: inWords(state[name] ?? "") });
  }
};

// The sheet or the type file may have been changed in another window.
addEventListener("focus", () => send("state"));
send("state");
