// The supervisor's panels. The PIN is kept only while one of them is open.

import { inspectionView } from "./inspection.js";
import { ask } from "./keys.js";
import { act, button, make, openPanel, panel, say, table, toast } from "./parts.js";
import { setUpPanel } from "./set-up.js";
import { stylesPanel } from "./styles.js";
import { teachingPanel } from "./teaching.js";
import { updatesPanel } from "./updates.js";

const IDLE_MS = 5 * 60 * 1000;
let pin = "";
let idleTimer;

panel.addEventListener("close", () => (pin = ""));

export function asSupervisor(path, args) {
  clearTimeout(idleTimer);
  idleTimer = setTimeout(() => panel.close(), IDLE_MS);
  return act(path, args, pin);
}

/** Asks before what is hard to take back, and then returns to `back`. */
export function confirmed(title, advice, back, action) {
  const yes = button(say("Yes"), () => action().then(back), "button.main");
  openPanel(title, back, make("p", advice), make("div.row", yes));
}

const askPin = (question) => ask(say(question), "digits", { secret: true });

export async function signInSupervisor(hasPin) {
  pin = hasPin ? await askPin("Supervisor's PIN") : await addSupervisor();
  await asSupervisor("supervisors/names");
  menu();
}

async function addSupervisor() {
  const name = await ask(say("New supervisor's name"));
  const chosen = await askPin("New PIN, of 4 to 12 digits");
  if (chosen !== (await askPin("The same PIN again"))) throw new Error(say("The PINs differ"));
  await asSupervisor("supervisors/add", { name, pin: chosen });
  return chosen;
}

export function menu() {
  const tiles = {
    Lots: lotsPanel,
    Styles: stylesPanel,
    "Recall a garment": async () => recall(Number(await ask(say("Its number"), "digits"))),
    "Swap the mat": swapMat,
    Repeatability: repeatability,
    Teach: teachingPanel,
    Updates: updatesPanel,
    "Set-up": setUpPanel,
    Supervisors: supervisorsPanel,
  };
  const buttons = Object.entries(tiles).map(([label, action]) => button(say(label), action));
  openPanel(say("Supervisor"), null, make("div.tiles", buttons));
}

async function lotsPanel() {
  const { lots, open_lot } = await asSupervisor("office/overview");
  const open = (name) => asSupervisor("office/open_lot", { name }).then(() => panel.close());
  const hold = (name, held) => asSupervisor("office/hold_lot", { name, held }).then(lotsPanel);
  const rows = Object.entries(lots).map(([name, held]) => [
    name,
    held ? say("held") : "",
    name === open_lot ? say("being inspected") : button(say("Open"), () => open(name)),
    button(say(held ? "Let go" : "Hold"), () => hold(name, !held)),
  ]);
  const another = async () => open(await ask(say("The lot's name")));
  openPanel(
    say("Lots"),
    menu,
    make("div.row", button(say("Open a new lot"), another, "button.main")),
    table(["Lot", "", "", ""], rows.reverse()),
  );
}

async function recall(number) {
  const attempts = await asSupervisor("office/recall", { number });
  const overrule = async (shown, verdict) => {
    const reason = await ask(say("Why?"));
    await asSupervisor("office/overrule", { number: shown.number, verdict, reason });
    await recall(number);
  };
  const views = attempts.reverse().map((shown, age) => [
    make("p", make("small", shown.about.join(" · "))),
    shown.flagged && make("p.problem", say("The next check of the template failed")),
    shown.overrules.map((one) =>
      make("p.problem", `${say("Overruled")}: ${say(one.verdict)} · ${one.supervisor} · ${one.reason}`),
    ),
    inspectionView(
      shown,
      shown.number,
      age === 0 && [
        button(say("Overrule: pass"), () => overrule(shown, "pass")),
        button(say("Overrule: fail"), () => overrule(shown, "fail")),
      ],
    ),
  ]);
  openPanel(`${say("No.")} ${number}`, menu, views);
}

function swapMat() {
  const learn = async () => {
    await asSupervisor("set_up/empty_table");
    panel.close();
    toast(say("The mat has been learned"));
  };
  openPanel(
    say("Swap the mat"),
    menu,
    make("p", say("Lay the new mat clear of the corner markers, and take everything off it.")),
    make("div.row", button(say("The table is empty"), learn, "button.main")),
  );
}

function repeatability() {
  const set = (start) => asSupervisor("office/check_repeatability", { start }).then(() => panel.close());
  openPanel(
    say("Repeatability"),
    menu,
    make("p", say("Lay one garment ten times, and lift it right off the table each time.")),
    make(
      "div.row",
      button(say("Start"), () => set(true), "button.main"),
      button(say("Stop"), () => set(false)),
    ),
  );
}

export function repeatsTable({ spreads }) {
  const rows = spreads.map((one) => [
    say(one.label),
    one.deviation_mm.toFixed(2),
    `${Math.round(100 * one.share_of_range)}%`,
    say(one.finding),
  ]);
  return make("div.inspection", table(["Measure", "Deviation (mm)", "Of the range allowed", ""], rows));
}

async function supervisorsPanel() {
  const remove = (name) =>
    confirmed(`${say("Remove")} ${name}`, say("Their PIN will no longer work."), menu, () =>
      asSupervisor("supervisors/remove", { name }),
    );
  const names = await asSupervisor("supervisors/names");
  openPanel(
    say("Supervisors"),
    menu,
    make("div.row", button(say("Add one, or change a PIN"), () => addSupervisor().then(() => panel.close()))),
    table(["Name", ""], names.map((name) => [name, button(say("Remove"), () => remove(name))])),
  );
}
