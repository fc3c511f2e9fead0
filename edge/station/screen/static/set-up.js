// Guided set-up, beside a live picture.

import { asSupervisor, menu } from "./office.js";
import { button, icon, make, openPanel, panel, say, toast } from "./parts.js";

const LIVE_MS = 500;

export async function setUpPanel() {
  const { done, rakes, held, lying, replicas } = await asSupervisor("set_up/progress");
  const action = (label, name, args) =>
    button(label, async () => {
      const notes = await asSupervisor(`set_up/${name}`, args);
      await setUpPanel();
      if (notes) toast(notes.join(". "));
    });
  const step = (key, title, advice, ...buttons) => [
    make("b", say(title), " ", done[key] && icon("tick")),
    make("small", say(advice)),
    make("div.row", buttons),
  ];
  const steps = [
    step(
      "board",
      "1. The board",
      "Lay it in the middle and in each corner. Then hold it tilted, all over the picture.",
      action(`${say("Lying")} ${lying} / 5`, "board_view", { lying: true }),
      action(`${say("Tilted")} ${held} / 12`, "board_view", { lying: false }),
      action(say("Calibrate"), "finish_board"),
      action(say("Start again"), "forget_board_views"),
    ),
    step(
      "empty_table",
      "2. The empty table",
      "Lay the mat, with the four corner markers uncovered.",
      action(say("The table is empty"), "empty_table"),
    ),
    rakes &&
      step(
        "flat_field",
        "3. The flat fields",
        "Cover the graded area with a plain, matt, light board.",
        action(say("Sweep the light"), "flat_field"),
      ),
    rakes &&
      step(
        "replicas",
        "4. The replicas",
        "Lay each in the middle, and touch its grade.",
        Object.entries(replicas)
          .sort(([one], [other]) => one - other)
          .map(([grade, taken]) =>
            action([`SA-${grade} `, taken && icon("tick")], "replica", { grade: Number(grade) }),
          ),
      ),
  ];
  openPanel(say("Set-up"), menu, make("div.split", livePicture(), make("div.stack", steps)));
}

function livePicture() {
  const picture = make("img", { alt: say("No picture from the camera") });
  const refresh = () => (picture.src = `live.jpg?${Date.now()}`);
  picture.onload = picture.onerror = () =>
    setTimeout(() => picture.isConnected && panel.open && refresh(), LIVE_MS);
  refresh();
  return picture;
}
