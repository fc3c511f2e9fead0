// Making a style from a chart or a sample, and taking it through its trial.

import { ask } from "./keys.js";
import { asSupervisor, menu } from "./office.js";
import { button, make, named, openPanel, say, select, table } from "./parts.js";

const GRADES = ["1.5", "2", "2.5", "3", "3.5", "4", "4.5", "5"];
const UNITS = ["mm", "cm", "in"];
const WAIVE = "-";
const BLANK = { mapped: {}, waived: [], advisory: [], barcodes: {} };

export async function stylesPanel() {
  const { styles, files, types } = await asSupervisor("office/overview");
  const rows = styles.map(({ draft, released_by }) => [
    draft.name,
    released_by ? `${say("released by")} ${released_by}` : say("in trial"),
    button(say("Edit"), () => editor({ ...BLANK, ...draft }, types)),
    button(say("Trial"), () => trialPanel(draft.name, released_by)),
  ]);
  openPanel(
    say("Styles"),
    menu,
    make(
      "div.row",
      button(say("Load a chart from USB"), () => filesPanel(files, types, styles), "button.main"),
      button(say("Make one from a sample"), () => samplePanel(types)),
      button(say("Smoothness alone"), () => onlyGraded(types)),
    ),
    table(["Style", "", "", ""], rows),
  );
}

async function onlyGraded(types) {
  const name = await ask(say("The style's name"));
  await editor({ ...BLANK, name, type: Object.keys(types)[0], lowest_grade: 3 }, types);
}

function filesPanel(files, types, styles) {
  const load = async (file) => {
    const value = file.split("/").at(-1).replace(/\.\w+$/, "");
    const name = await ask(say("The style's name"), "text", { value });
    const known = styles.find(({ draft }) => draft.name === name)?.draft;
    const tiles = Object.keys(types).map((type) =>
      button(say(type), () => editor({ ...BLANK, ...known, name, file, type }, types)),
    );
    openPanel(say("What kind of garment?"), stylesPanel, make("div.tiles", tiles));
  };
  const buttons = files.map((file) => button(file, () => load(file)));
  const none = make("p", say("No chart was found. Plug in the stick, then go back and try again."));
  openPanel(say("Load a chart from USB"), stylesPanel, buttons.length ? buttons : none);
}

async function editor(draft, types) {
  // In place, so that a choice made while a preview is on its way builds on the one before.
  const change = (changes) => editor(Object.assign(draft, changes), types);
  const previewed = JSON.stringify(draft);
  const preview = await asSupervisor("office/preview_style", { draft }).catch((error) => ({
    problem: error.message,
  }));
  if (previewed !== JSON.stringify(draft)) return;
  const setting = (label, key, options, read = (value) => value) =>
    make("label", `${say(label)} `, select(options, draft[key]?.toString(), (value) =>
      change({ [key]: value ? read(value) : null })));
  const unset = { "": say("as the chart says") };
  const save = () => asSupervisor("office/save_style", { draft }).then(stylesPanel);
  const chooseSheet = async () => change({ sheet: (await ask(say("The sheet's name"))) || null });
  const rows = { draft, measures: types[draft.type], change };
  openPanel(
    draft.name,
    stylesPanel,
    make(
      "div.row",
      setting("Least smoothness", "lowest_grade", { "": say("none"), ...named(GRADES) }, Number),
      draft.file && [
        setting("Unit", "unit", { ...unset, ...named(UNITS) }),
        setting("Increments", "increments", { ...unset, ...named(["base", "step"]) }),
        button(draft.sheet ?? say("Sheet"), chooseSheet),
      ],
    ),
    preview.problem ? problemView(preview.problem, rows) : chartView(preview, rows, save),
  );
}

/** Says what a row is: a measure, flat or right round, or nothing that the box need check. */
function meaningOf(cell, current, { draft, measures, change }) {
  const options = { "": say("unchecked"), [WAIVE]: say("waived") };
  for (const measure of measures) {
    const name = say(measure.replaceAll("_", " "));
    options[`${measure}:flat`] = name;
    options[`${measure}:round`] = `${name}, ${say("right round")}`;
  }
  return select(options, current, (value) => {
    const { [cell]: _, ...mapped } = draft.mapped;
    const waived = draft.waived.filter((other) => other !== cell);
    if (value === WAIVE) waived.push(cell);
    else if (value) mapped[cell] = value;
    return change({ mapped, waived });
  });
}

/** The message names the cells in doubt, so each can be settled here. */
function problemView(problem, rows) {
  const cells = new Set(Array.from(problem.matchAll(/\b([A-Z]{1,2}\d+) \(/g), (match) => match[1]));
  const { mapped, waived } = rows.draft;
  const current = (cell) => (waived.includes(cell) ? WAIVE : mapped[cell]);
  const choices = [...cells].map((cell) => make("label", `${cell} `, meaningOf(cell, current(cell), rows)));
  return [make("p.problem", problem), make("div.row", choices)];
}

function chartView({ rows, sizes, unchecked, forecast }, context, save) {
  const { draft, change } = context;
  const lines = rows.map(({ name, cell, measure, girth, waived }) => {
    const current = waived ? WAIVE : measure && `${measure}:${girth === "round" ? "round" : "flat"}`;
    const ahead = !waived && forecast[measure];
    const isAdvisory = draft.advisory.includes(measure);
    const others = draft.advisory.filter((other) => other !== measure);
    const roles = { "": say("decides"), advisory: say("advisory") };
    const cast = (role) => change({ advisory: role ? [...others, measure] : others });
    return [
      make(current ? "span" : "span.problem", name),
      meaningOf(cell, current, context),
      ahead && `±\u00a0${ahead.doubt_mm}\u00a0mm`,
      ahead && (isAdvisory ? "-" : `${Math.round(100 * ahead.amber)}%`),
      measure && !waived && select(roles, isAdvisory ? "advisory" : "", cast),
    ];
  });
  const barcodes = sizes.map((size) => {
    const own = Object.keys(draft.barcodes).filter((code) => draft.barcodes[code] === size);
    const others = Object.entries(draft.barcodes).filter(([, other]) => other !== size);
    return button(`${size}: ${own.join(", ") || "-"}`, async () => {
      const scanned = await asSupervisor("office/last_unknown_barcode");
      const question = `${say("Barcodes of size")} ${size}`;
      const typed = await ask(question, "text", { value: own.join(", ") || scanned });
      const codes = typed.split(",").map((code) => code.trim()).filter(Boolean);
      await change({ barcodes: Object.fromEntries([...others, ...codes.map((code) => [code, size])]) });
    });
  });
  const basis = Object.values(forecast)[0]?.basis;
  return [
    unchecked.length > 0 && make("p.problem", say("Nothing can pass until each unchecked row is mapped or waived.")),
    table(["Row", "Is", "Doubt", "Amber", ""], lines),
    basis && make("small", `${say("Amber is foreseen from")} ${say(basis)}.`),
    make(
      "div.row.last-row",
      say("Barcodes (scan a label, then touch its size):"),
      barcodes,
      button(say("Save"), save, "button.main"),
    ),
  ];
}

function samplePanel(types) {
  let unit = "mm";
  const measure = async (type) => {
    const name = await ask(say("The style's name"));
    const size = await ask(say("The sample's size"));
    const tolerance = await ask(`${say("Tolerance")} (± ${unit})`, "number");
    await asSupervisor("office/style_from_sample", { name, type, size, tolerance, unit });
    await stylesPanel();
  };
  openPanel(
    say("Make one from a sample"),
    stylesPanel,
    make("p", say("Lay the approved sample on the table, then touch its kind.")),
    make("label", `${say("Unit")} `, select(named(UNITS), unit, (value) => (unit = value))),
    make("div.tiles", Object.keys(types).map((type) => button(say(type), () => measure(type)))),
  );
}

async function trialPanel(style, releasedBy) {
  const biases = Object.entries(await asSupervisor("office/trial", { style }));
  const rows = biases.map(([name, { garments, bias_mm, doubt_mm }]) => [
    say(name.replaceAll("_", " ")),
    garments,
    `${bias_mm > 0 ? "+" : ""}${bias_mm.toFixed(1)} mm`,
    `± ${doubt_mm.toFixed(1)} mm`,
  ]);
  const decide = (action) => () => asSupervisor(`office/${action}`, { style }).then(stylesPanel);
  openPanel(
    `${say("Trial")}: ${style}`,
    stylesPanel,
    make("p", say("Lay ten garments, and tape each. Releasing takes the bias off from then on.")),
    table(["Measure", "Taped", "Box less tape", "Doubt"], rows),
    make(
      "div.row",
      button(say("Release"), decide("release"), "button.main"),
      releasedBy && button(say("Back to trial"), decide("withdraw")),
    ),
  );
}
