// The worker's view, redrawn from the box's state several times a second.

import { MARKS, inspectionView } from "./inspection.js";
import { ask } from "./keys.js";
import { repeatsTable, signInSupervisor } from "./office.js";
import { act, button, icon, make, openPanel, panel, say, words } from "./parts.js";

const POLL_MS = 120;
const PATIENCE_MS = 1500;
const MOST_LINES = 4;
const LONG_LINE = 32;
const ICONS = {
  tick: ["pass"],
  cross: ["fail"],
  again: ["lay_again", "repeat"],
  tape: ["tape", "trial", "trial_taped"],
  person: ["call_supervisor", "sign_in", "open_lot"],
  shirt: ["lay_garment", "nothing_seen"],
  hand: ["hands_off"],
  barcode: ["choose_style", "unknown_barcode"],
  plate: ["lay_template", "check_failed"],
  wait: ["busy"],
  pedal: ["press_pedal", "pedal"],
  guard: ["close_guard", "arm"],
  away: ["take_off"],
  camera: ["camera", "bumped", "dark", "markers"],
  bulb: ["light", "strip"],
};
const OFFLINE = { tone: "fault", key: "offline", text: words.messages.offline };

const drawn = new Map();

/** Rebuild a part only when what it shows has changed, so that a touch is never lost. */
function draw(selector, data, build) {
  const [element, text] = [document.querySelector(selector), JSON.stringify(data)];
  if (drawn.get(selector) === text) return;
  drawn.set(selector, text);
  element.replaceChildren(...make("div", build(element)).children);
}

function drawBanner(banner) {
  const picture = Object.keys(ICONS).find((name) => ICONS[name].includes(banner.key));
  draw("#banner", banner, (element) => {
    element.className = banner.tone;
    const all = banner.lines ?? [];
    const lines = all.length > MOST_LINES ? [...all.slice(0, MOST_LINES - 1), "…"] : all;
    const isLong = lines.length > 3 || lines.some((line) => line.length > LONG_LINE);
    const list = make(isLong ? "ul.long" : "ul", lines.map((line) => make("li", line)));
    return [icon(picture ?? "warning"), make("div", make("h1", banner.text), list)];
  });
}

function drawState({ banner, last, picture, repeats, warnings, ...shift }) {
  drawBanner(banner);
  draw("#inspection", [last, picture, repeats], () => {
    if (repeats && repeats.done === repeats.of) return repeatsTable(repeats);
    return last && inspectionView(last, picture, actionsOn(last));
  });
  const progress = repeats ? [`${say("Repeatability")}: ${repeats.done} / ${repeats.of}`] : [];
  const notes = [...progress, ...warnings];
  draw("#warnings", notes, () => notes.map((text) => make("p", text)));
  draw("footer", shift, () => footer(shift));
}

function actionsOn(last) {
  return [
    Object.keys(last.to_tape).length > 0 &&
      button(say("Enter the tape's value"), () => settle(last), last.taped ? "button" : "button.main"),
    last.lamp !== "pass" &&
      button(say("Same garment again"), () => act("desk/lay_again", { number: last.number })),
  ];
}

/** Kept, so that one refused value does not cost the worker all the others. */
let typed = { number: null, tapes: {} };

async function settle(last) {
  if (typed.number !== last.number) typed = { number: last.number, tapes: {} };
  const { tapes } = typed;
  for (const [label, name] of Object.entries(last.to_tape)) {
    const question = `${name} (${label === "smoothness" ? "1 - 5" : last.unit})`;
    tapes[label] = await ask(question, "number", { value: tapes[label] });
  }
  await act("desk/settle", { number: last.number, tapes });
}

function footer({ style, size, lot, operator, counts, simulated, has_pin }) {
  const tallies = Object.entries(counts).map(([verdict, count]) =>
    make(`b.${verdict}`, { title: verdict }, icon(MARKS[verdict]), count),
  );
  return [
    button(style ? `${size} · ${style}` : say("Choose a style"), chooseStyle, "button.main"),
    button(operator || say("Sign in"), shiftPanel),
    make("small", lot),
    make("div.counts", tallies),
    simulated && make("small.simulated", say("Simulated")),
    button(say("Supervisor"), () => signInSupervisor(has_pin)),
  ];
}

async function chooseStyle() {
  const styles = Object.entries(await act("desk/list_styles"));
  const choose = (style, size) => act("desk/choose", { style, size }).then(() => panel.close());
  const rows = styles.map(([style, sizes]) => {
    const buttons = sizes.map((size) => button(size, () => choose(style, size)));
    return make("tr", make("th", style), make("td", make("div.row", buttons)));
  });
  const none = make("p", say("No styles yet"));
  openPanel(say("Choose a style"), null, rows.length ? make("table.sizes", rows) : none);
}

function shiftPanel() {
  const signIn = async () => act("desk/sign_in", { name: await ask(say("Your name or number")) });
  const tiles = { "Sign in": signIn, "Start a shift": () => act("desk/start_shift") };
  const buttons = Object.entries(tiles).map(([label, action]) =>
    button(say(label), () => action().then(() => panel.close())),
  );
  openPanel(say("Shift"), null, make("div.tiles", buttons));
}

async function poll() {
  try {
    const response = await fetch("state", { signal: AbortSignal.timeout(PATIENCE_MS) });
    drawState(await response.json());
  } catch {
    drawBanner(OFFLINE);
    draw("#inspection", null, () => null);
  }
  setTimeout(poll, POLL_MS);
}

poll();
