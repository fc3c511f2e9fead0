// The page for a smoothness data set.

import { make, toast } from "../screen/parts.js";
import { change, isSettled, pictureOf, session, step } from "./session.js";
import { stage } from "./stage.js";
import { importButton, section, tool } from "./widgets.js";

let light = 0;

function give(grade) {
  if (!isSettled()) return;
  change("grade", { grade });
  if (grade) step(1, (item) => item.is_done);
}

function chooseLight(index) {
  light = index;
  session.onstate(session.state);
}

const digits = [1, 2, 3, 4, 5].map((whole) => [
  `digit${whole}`,
  // Some keyboards need Shift for the digit itself.
  (event) => give(Math.min(whole + (event.shiftKey && event.key !== `${whole}` ? 0.5 : 0), 5)),
]);

export const keys = [
  ["1 to 5", "Give that grade, or with Shift half a grade more, and go on", Object.fromEntries(digits)],
  ["Delete", "Take the grade away", { delete: () => give(null) }],
  ["L", "Show the next light", { l: () => chooseLight(light + 1) }],
  ["Arrows", "Change specimen", { arrowleft: () => step(-1), arrowright: () => step(1) }],
];

const grading = section((grades, given) => [
  make("h2", "Grade"),
  make(
    "div.grades",
    grades.map((grade) => tool(`SA-${grade}`, () => give(grade), { ariaPressed: String(grade === given) })),
  ),
  make("div.row", tool("No grade", () => give(null), { disabled: !given }), importButton()),
]);

const lights = section((angles, chosen) => [
  make("h2", "Light from"),
  make(
    "div.row",
    angles.map((angle, index) =>
      tool(`${angle}°`, () => chooseLight(index), { ariaPressed: String(index === chosen) }),
    ),
  ),
]);

const replicas = section((all, angle) => {
  const figure = ({ grade, pictures }) => {
    const { path } = pictures.find((one) => one.angle === angle) ?? pictures[0];
    return make("div", make("img", { src: pictureOf(path, 400), alt: "" }), `SA-${grade}`);
  };
  return all.length ? [make("h2", "Your replicas"), make("div.replicas", all.map(figure))] : [];
});

export function start() {
  stage.draw([], []);
}

let wanted;

/** Show the specimen, and return the side panel's sections. */
export function update({ item, grades }) {
  grading.update(grades, item.grade);
  if (!item.pictures) {
    stage.show((wanted = ""), [1, 1]);
    return [grading];
  }
  light %= item.pictures.length;
  const { path, angle } = item.pictures[light];
  const picture = make("img", { src: (wanted = pictureOf(path)) });
  picture.onload = picture.onerror = () => {
    if (wanted !== pictureOf(path)) return;
    stage.show(picture.width ? wanted : "", [picture.width || 1, picture.height || 1], { keepsView: true });
    if (!picture.width) toast(`${path} cannot be read`);
  };
  lights.update(item.pictures.map((one) => one.angle), light);
  replicas.update(item.replicas ?? [], angle);
  return [grading, lights, replicas];
}

export const hint = ({ item }) =>
  `Type the grade that your observers gave ${item.name}: 1 to 5, with Shift for a half more. 5 is smoothest.`;

export const summary = ({ items }) =>
  `${items.filter((item) => item.is_done).length} of ${items.length} graded`;

export const entry = ({ grade }) => ({ note: grade ? `SA-${grade}` : "" });
