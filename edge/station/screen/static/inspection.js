// One inspection: its photo, each measure on its tolerance bar, and its wrinkles.

import { icon, make, say } from "./parts.js";

export const MARKS = { pass: "tick", fail: "cross", recheck: "again" };

/** `pictured` is the number of the inspection whose pictures to show, if any are ready. */
export function inspectionView(shown, pictured, buttons) {
  const picture = (kind) =>
    make(`img.${kind}`, {
      src: `pictures/${pictured}/${kind}.jpg`,
      alt: "",
      onerror: (event) => (event.target.style.visibility = "hidden"),
    });
  const attempt = shown.attempt_at ? ` (${say("after")} ${shown.attempt_at})` : "";
  return make(
    "div.inspection",
    make("div.garment", pictured ? picture("photo") : make("div"), make("div.row", buttons)),
    make(
      "div.findings",
      make(
        `h2.${shown.lamp}`,
        icon(MARKS[shown.lamp]),
        `${say("No.")} ${shown.number}${attempt}: ${shown.headline}`,
        make("small", shown.unit),
      ),
      make(shown.bars.length > 6 ? "div.bars.many" : "div.bars", shown.bars.map(bar)),
      shown.bars.length ? null : shown.lines.map((line) => make("div", line)),
      pictured && shown.graded ? picture("wrinkles") : null,
    ),
  );
}

function bar({ label, value, limits, outcome, places }) {
  const [least, most, low, middle, high] = places;
  const placed = (selector, left, right, text) => {
    const element = make(selector, text);
    if (left !== null) element.style.left = `${100 * left}%`;
    if (right !== null) element.style.right = `${100 * (1 - right)}%`;
    return element;
  };
  return make(
    `div.bar.${outcome}`,
    make("span", label),
    make(
      "div.track",
      placed("div.allowed", least, most),
      placed("div.interval", low, high),
      placed("small", null, least, limits[0]),
      most < 1 && placed("small", most, null, limits[1]),
      placed("div.value", middle, null),
    ),
    make("b", value, outcome in MARKS ? icon(MARKS[outcome]) : make("small", say("advisory"))),
  );
}
