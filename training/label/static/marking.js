// Landmarks and measures on the photo: drawing them, and what a click or a drag does.

import { toast } from "../screen/parts.js";
import { change, inWords, isSettled, session, step } from "./session.js";
import { snapped } from "./snap.js";
import { distance, shape, stage } from "./stage.js";
import { askName } from "./widgets.js";

const GRAB_PX = 12;
const NAME_PX = 22;
const LETTER_PX = 8;

/** For each kind of line: its button, what each of its ends is on, and how to draw it. */
export const LINES = {
  between: ["Straight", ["point", "point"], "Click two landmarks, or the middles of pairs."],
  along: ["Along the edge", ["landmark", "landmark"], "Click the landmark at each end."],
  across: ["Across", ["edge", "edge"], "Click one edge, then the edge that faces it."],
  down_to: ["Down to an edge", ["point", "edge"], "Click a landmark, then the edge below it."],
  axis: ["The way down", ["point", "point"], "Click a landmark, then one straight below it."],
};

/** `tool` is null to correct, "add", "again" to click each landmark in turn, or a kind of line. */
export const marking = { tool: null, chosen: null, ends: [], onchange: () => {} };

const photo = () => session.state.item;
const twin = (name) => name.replace(/(?<=_)(left|right)$/, (is) => (is === "left" ? "right" : "left"));
const mean = (points) => [0, 1].map((axis) => points.reduce((sum, at) => sum + at[axis], 0) / points.length);

export function setTool(tool, chosen = null) {
  Object.assign(marking, { tool, chosen, ends: [] });
  marking.onchange();
}

export const save = () => change("place", { marks: photo().marks });

export function accept() {
  if (!isSettled() || !photo().marks || session.state.landmarks.length < 3) return;
  if (photo().proposed.length && !photo().source) {
    return toast("Nothing could be proposed here: place the landmarks first");
  }
  save();
  step(1, (item) => item.is_done);
}

export function chooseNext(by) {
  const { landmarks } = session.state;
  const at = marking.chosen ? landmarks.indexOf(marking.chosen) : by > 0 ? -1 : 0;
  setTool(marking.tool === "again" ? "again" : null, landmarks.at((at + by) % landmarks.length));
}

/** By pixels of the photo, in a direction on the screen. */
export function nudge(right, down) {
  if (!isSettled()) return;
  const [x, y] = stage.toScreen(photo().marks[marking.chosen]);
  move(marking.chosen, stage.fromScreen([x + right * stage.zoom, y + down * stage.zoom]));
  save();
}

function move(name, point) {
  photo().marks[name] = point;
  draw();
}

/** The landmarks, with the middles of pairs while a line may end on one. */
function points() {
  const { landmarks, middles } = session.state;
  const { marks } = photo();
  if (LINES[marking.tool]?.[1][marking.ends.length] !== "point") return marks;
  const centre = (members) => mean(members.map((index) => marks[landmarks[index]]));
  return { ...Object.fromEntries(Object.entries(middles).map(([n, of]) => [n, centre(of)])), ...marks };
}

function pointNear(place) {
  const all = points();
  const apart = (name) => distance(all[name], place) * stage.zoom;
  const near = Object.keys(all).filter((name) => apart(name) <= GRAB_PX);
  // Of two that lie on one another, the one that was chosen in the list comes away.
  const rank = (name) => apart(name) - (name === marking.chosen ? GRAB_PX / 3 : 0);
  return near.sort((one, other) => rank(one) - rank(other))[0] ?? null;
}

export function grab(place) {
  const name = isSettled() && photo().marks && !LINES[marking.tool] && pointNear(place);
  if (!name) return null;
  let last;
  return {
    drag: (to, event) => move(name, (last = snapped(to, photo(), event))),
    drop() {
      move(name, last); // an answer may have come in since the last drag
      save();
    },
  };
}

export function click(place, event) {
  if (!isSettled() || !photo().marks) return;
  const point = snapped(place, photo(), event);
  if (LINES[marking.tool]) return addEnd(place, point);
  if (marking.tool === "again") return placeInTurn(point);
  const name = pointNear(place);
  if (marking.tool === "add" && !name) return addLandmark(point);
  setTool(marking.tool, name);
}

function placeInTurn(point) {
  move(marking.chosen, point);
  save();
  if (marking.chosen === session.state.landmarks.at(-1)) setTool(null);
  else chooseNext(1);
}

async function addLandmark(point) {
  // Going round the garment, the twins come back in the opposite order.
  const { landmarks } = session.state;
  const lone = landmarks.findLast((name) => !landmarks.includes(twin(name)));
  const { name } = await askName("Name this landmark", lone ? inWords(twin(lone)) : "");
  if (name) change("add_landmark", { name, point });
}

async function addEnd(place, point) {
  const kind = marking.tool;
  const end = LINES[kind][1][marking.ends.length] === "edge" ? point : pointNear(place);
  if (!end) return toast("That end must be on one of the circles");
  const ends = (marking.ends = [...marking.ends, end]);
  draw();
  if (ends.length < 2) return;
  const { name } = kind === "axis" ? {} : await askName("Name this measure");
  setTool(null);
  if (kind === "axis") change("draw_way_down", { ends });
  if (name) change("draw_measure", { name, kind, ends });
}

export function draw() {
  if (!photo().marks) return stage.draw([], []);
  const { outline, parts, lines, down, marks } = photo();
  const line = (classes, through) => shape(`polyline.${classes}`, { points: through.join(" ") });
  const edges = parts.length ? parts : [[...outline, ...outline.slice(0, 1)]];
  const isHidden = (name) => session.state.measures.find((one) => one.name === name).definition.hidden;
  const runs = Object.entries(lines).flatMap(([name, sides]) => sides.map((run) => [name, run]));
  const centre = stage.toScreen(mean(outline.length ? outline : Object.values(marks)));
  stage.draw(
    [
      ...edges.map((edge, index) => line(index % 2 ? "outline.odd" : "outline", edge)),
      ...runs.flatMap(([name, run]) => [line("under", run), line(isHidden(name) ? "line.hidden" : "line", run)]),
    ],
    [
      ...runs.filter(hasRoom).map(([name, run]) => words(inWords(name), stage.toScreen(partWay(run)))),
      ...(down ? [arrow(down.map(stage.toScreen))] : []),
      ...Object.entries(points()).map(([name, at]) => pin(name, stage.toScreen(at), centre)),
      ...marking.ends.filter(Array.isArray).map((end) => pin("", stage.toScreen(end), centre)),
    ],
  );
}

/** On a short line, a name would cover the landmarks. Zooming in shows it. */
const hasRoom = ([name, run]) => distance(run[0], run.at(-1)) * stage.zoom > 2 * LETTER_PX * name.length;

/** Past the middle, where lines often cross. */
function partWay(run) {
  const [start, end] = run;
  return run.length > 2 ? run[run.length >> 1] : mean([start, start, end, end, end]);
}

const words = (text, [x, y]) => shape("text", { x, y }, text);

function arrow([[x, y], [toX, toY]]) {
  const degrees = (Math.atan2(toY - y, toX - x) * 180) / Math.PI - 90;
  const transform = `translate(${x} ${y}) rotate(${degrees})`;
  return shape("g", {}, words("down", [x, y]), shape("g", { transform }, words("▼", [0, 26])));
}

function pin(name, [x, y], centre) {
  const classes = [
    photo().proposed.includes(name) && "proposed",
    !Object.hasOwn(photo().marks, name) && "middle",
    (!name || name === marking.chosen || marking.ends.includes(name)) && "chosen",
  ];
  const reach = [NAME_PX + (LETTER_PX * name.length) / 2, NAME_PX];
  const beside = [x, y].map((at, axis) => ((at - centre[axis]) * reach[axis]) / (distance([x, y], centre) || 1));
  return shape(
    ["g.mark", ...classes.filter(Boolean)].join("."),
    { transform: `translate(${x} ${y})`, "data-name": name },
    shape("circle", { r: 7 }),
    shape("circle.centre", { r: 1.2 }),
    words(inWords(name), beside),
  );
}
