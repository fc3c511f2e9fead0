// The page for a garment data set.

import { make } from "../screen/parts.js";
import { LINES, accept, chooseNext, click, draw, grab, marking, nudge, setTool } from "./marking.js";
import * as measures from "./measures.js";
import { change, inWords, isSettled, pictureOf, send, session, step } from "./session.js";
import { stage } from "./stage.js";
import { askName, section, tool } from "./widgets.js";

const toggle = (name, chosen) => setTool(marking.tool === name ? null : name, chosen);
const placeAgain = () => toggle("again", marking.tool === "again" ? null : session.state.landmarks[0]);
const clear = () => isSettled() && change("place", { marks: {} });
const arrow = (right, down) => (event) => {
  const pixels = event.shiftKey ? 10 : 1;
  if (marking.chosen) nudge(right * pixels, down * pixels);
  else step(right + down);
};

export const keys = [
  ["Enter", "Accept the landmarks, and go to the next photo that has none", { enter: accept }],
  ["[ ]", "Choose the last or the next landmark", { "[": () => chooseNext(-1), "]": () => chooseNext(1) }],
  [
    "Arrows",
    "Move the chosen landmark by a pixel, or with Shift by ten; with none, change photo",
    { arrowleft: arrow(-1, 0), arrowright: arrow(1, 0), arrowup: arrow(0, -1), arrowdown: arrow(0, 1) },
  ],
  ["Alt", "Hold while dragging or clicking, to leave the outline", {}],
  ["L", "Click each landmark in turn", { l: placeAgain }],
  ["Delete", "Clear this photo's landmarks", { delete: clear }],
  ["T", "Type the tape values; Enter goes from one to the next", { t: measures.focusFirst }],
  ["H", "Hide or show the drawing", { h: stage.toggleBare }],
  ["Escape", "Put down the tool", { escape: () => setTool(null) }],
];

const naming = section((known) => {
  const nameType = (name) => name && send("name_type", { name });
  const ask = async () => nameType((await askName("What is this type called?")).name);
  return [
    make("h2", "What type of garment is this?"),
    tool("A new type", ask, { className: "main" }),
    make("small", "Or one that the model already knows:"),
    make("div.row", known.map((name) => tool(name, () => nameType(name)))),
  ];
});

const landmarks = section((names, isInherited, chosen, active) => {
  const pressed = (is) => ({ ariaPressed: String(is) });
  const disabled = names.length < 3;
  return [
    make("h2", "Landmarks"),
    make("div.row", names.map((name) => tool(inWords(name), () => setTool(null, name), pressed(name === chosen)))),
    make(
      "div.row",
      tool("Accept", accept, { className: "main", disabled }),
      tool("Click in turn", placeAgain, { disabled, ...pressed(active === "again") }),
      tool("Clear", clear, { disabled }),
    ),
    !isInherited &&
      make(
        "div.row",
        tool("Add landmarks", () => toggle("add"), pressed(active === "add")),
        tool("Rename or remove", () => alter(chosen), { disabled: !chosen }),
      ),
  ];
});

const drawing = section((kinds, active) => [
  make("h2", "Draw a measure"),
  make(
    "div.row",
    kinds.map((kind) => tool(LINES[kind][0], () => toggle(kind), { ariaPressed: String(kind === active) })),
  ),
]);

async function alter(name) {
  const { name: typed, other } = await askName("This landmark, on every photo", inWords(name), "Remove");
  setTool(marking.tool);
  if (typed) change("rename_landmark", { name, typed });
  if (other === "Remove") change("remove_landmark", { name });
}

export function start() {
  Object.assign(stage, { ongrab: grab, onclick: click, onview: draw });
  marking.onchange = () => session.onstate(session.state);
}

let shown;

/** Draw the photo, and return the side panel's sections. */
export function update(state) {
  const { item, name } = state;
  const isDefining = name && state.landmarks.length < 3;
  if (shown !== (shown = item.name) || !name) Object.assign(marking, { tool: null, chosen: null, ends: [] });
  if (isDefining) marking.tool = "add";
  if (!item.marks || !Object.hasOwn(item.marks, marking.chosen)) marking.chosen = null;
  if (marking.tool === "again" && !marking.chosen) marking.tool = null;
  const around = item.outline?.length ? [...item.outline, ...Object.values(item.marks)] : [];
  stage.show(item.size ? pictureOf(item.name) : "", item.size ?? [1, 1], { around });
  draw();
  if (!name) {
    naming.update(state.known_types);
    return [naming];
  }
  landmarks.update(state.landmarks, state.is_inherited, marking.chosen, marking.tool);
  if (isDefining) return [landmarks];
  drawing.update(Object.keys(LINES).filter((kind) => kind !== "axis" || !state.is_symmetric), marking.tool);
  measures.update(state);
  return [landmarks, drawing, measures.list];
}

export function hint({ name, item, is_learning }) {
  if (!name) return "Choose the type, on the right.";
  if (LINES[marking.tool]) return LINES[marking.tool][2];
  if (marking.tool === "again") return `Click where ${inWords(marking.chosen)} is.`;
  if (marking.tool === "add") {
    return `Click each corner or seam on the edge, and name it: "hem left", "hem right". Left is
      the picture's left with the garment upright; R turns the picture. Escape when done.`;
  }
  if (!item.proposed?.length) return "Labelled. Drag a landmark to correct it. Enter goes on.";
  if (!item.source) return "Nothing could be proposed. Press L, and click each landmark in turn.";
  const learning = is_learning ? "; learning from the rest" : "";
  return `Proposed (${item.source}${learning}). Drag any that are wrong, then press Enter.`;
}

export function summary({ items }) {
  const count = (key) => items.filter((item) => item[key]).length;
  return `${count("is_done")} of ${items.length} labelled, ${count("taped")} taped`;
}

export function entry({ name, is_done, is_begun, taped }) {
  const notes = [is_done ? "labelled" : is_begun && "unfinished", taped && `${taped} taped`];
  return { picture: name, note: notes.filter(Boolean).join(", ") };
}
