// The list of measures, with a box for each one's tape value.

import { make, named, select } from "../screen/parts.js";
import { change, inWords, isBusy, send, session } from "./session.js";
import { ask, askName, importButton, section, tool } from "./widgets.js";

const MM_PER_UNIT = { cm: 10, in: 25.4, mm: 1 };
let chosenUnit = null;

/** Of a new column: as chosen, or as the sheet's others. */
const usualUnit = () => chosenUnit ?? session.state.measures.find((one) => one.unit)?.unit ?? "cm";
const boxes = () => [...list.querySelectorAll(".measure input")];

export const list = section((item, measures, workbook, unit) => [
  make("h2", "Measures and tape values"),
  measures.map((measure) => row(item, measure, measure.unit ?? unit, Boolean(workbook))),
  workbook
    ? [
        make("small", `The values are in ${workbook}. Change them there, or:`),
        tool("Go on in tape.csv", () => send("leave_workbook", { unit })),
      ]
    : make("div.row", importButton(() => ({ unit })), tool("Tape only", addTapedMeasure), units(unit)),
]);

export function update({ item, measures, workbook }) {
  // A new column's unit is not news, and building the list again would drop what is being typed.
  const unit = usualUnit();
  list.update(item.name, measures.map((one) => ({ ...one, unit: one.unit ?? unit })), workbook, unit);
  for (const box of boxes()) {
    if (box.value !== box.defaultValue) continue;
    const mm = item.tape_mm?.[box.name];
    const text = mm > 0 ? String(+(mm / MM_PER_UNIT[box.dataset.unit]).toFixed(4)) : "";
    if (text !== box.value) box.value = box.defaultValue = text;
  }
}

export const focusFirst = () => boxes()[0]?.select();

function row(item, { name, definition, is_removable }, unit, disabled) {
  const box = make("input", { name, disabled, ariaLabel: inWords(name), autocomplete: "off" });
  box.dataset.unit = unit;
  box.onchange = async () => {
    const text = box.value;
    const isSaved = await send("tape", { item, name, text, unit });
    box.ariaInvalid = String(!isSaved);
    if (isSaved && box.value === text) box.defaultValue = text;
    if (!isBusy()) update(session.state);
  };
  box.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    event.stopPropagation();
    if (event.key === "Escape") [box.value, box.ariaInvalid] = [box.defaultValue, "false"];
    box.blur();
    if (event.key === "Enter") boxes()[boxes().indexOf(box) + 1]?.select();
  };
  const properties = { ariaLabel: `Change ${inWords(name)}`, tabIndex: -1 };
  return make(
    "div.measure",
    make("span", inWords(name), make("small", describe(definition))),
    box,
    make("small", unit),
    tool("Change", () => (definition ? adjust(name, definition, is_removable) : rename(name)), properties),
  );
}

function describe(definition) {
  if (!definition) return "learned from the tape alone";
  const { between, along, across, down_to, at, down_mm, share, hidden } = definition;
  const [from, to] = (between ?? along ?? [...at, ...(down_to ?? [])]).map(inWords);
  const level = share ? `${Math.round(100 * share)}% from ${from} to ${to}` : from;
  const offset = down_mm ? `${Math.abs(down_mm)} mm ${down_mm > 0 ? "below" : "above"}` : "at";
  const way = along ? "along the edge to" : down_to ? "down to" : "to";
  const text = across ? `across, ${offset} ${level}` : `${from} ${way} ${to}`;
  const isUndrawn = down_mm && !session.state.has_scale;
  return text + (hidden ? "; hidden" : "") + (isUndrawn ? "; not drawn without a scale" : "");
}

async function adjust(name, { across, at, down_mm = 0, share = 0, hidden = false }, isRemovable) {
  const fields = { "Hidden by other cloth": { type: "checkbox", name: "hidden", checked: hidden } };
  const number = { type: "number", step: "any", required: true };
  if (across) fields[`Millimetres below ${inWords(at[0])}`] = { ...number, name: "mm", value: down_mm };
  if (across && at[1]) {
    const value = +(100 * share).toFixed(4);
    fields[`Per cent of the way to ${inWords(at[1])}`] = { ...number, name: "share", value };
  }
  const { inputs, other } = await ask(inWords(name), fields, ...(isRemovable ? ["Rename", "Remove"] : []));
  if (other === "Rename") await rename(name);
  if (other === "Remove") change("remove_measure", { name });
  if (!inputs) return;
  const typed = Object.fromEntries(inputs.map((input) => [input.name, input]));
  change("adjust_measure", {
    name,
    hidden: typed.hidden.checked,
    down_mm: typed.mm?.valueAsNumber ?? down_mm,
    share: typed.share ? typed.share.valueAsNumber / 100 : share,
  });
}

async function rename(name) {
  const { name: typed } = await askName("This measure, with its tape values", inWords(name));
  if (typed) change("rename_measure", { name, typed });
}

async function addTapedMeasure() {
  const { name } = await askName("A measure with no line, learned from its tape values");
  if (name) change("add_taped_measure", { name, unit: usualUnit() });
}

function units(unit) {
  const choose = (chosen) => {
    chosenUnit = chosen;
    update(session.state);
  };
  return make("label", "New columns in ", select(named(Object.keys(MM_PER_UNIT)), unit, choose));
}
