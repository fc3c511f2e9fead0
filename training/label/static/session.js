// The server's last word on the data set, and the requests that change it, sent in order.

import { act, toast } from "../screen/parts.js";

export const session = { state: null, onstate: () => {} };

let queue = Promise.resolve();
let waiting = 0;
let latest = null;
let wanted = decodeURIComponent(location.hash.slice(1)) || null;

const inOrder = new Intl.Collator("en", { numeric: true }).compare;

export const inWords = (name) => name.replaceAll("_", " ");
export const pictureOf = (path, side = 0) => `picture?${new URLSearchParams({ path, side })}`;

/** Do an action. The promise is of whether it was done; if not, the page has said why. */
export function send(action, args = {}) {
  const isChange = action !== "state";
  if (isChange) report("Saving", "busy");
  waiting += 1;
  document.body.ariaBusy = "true";
  return (queue = queue.then(async () => {
    let isDone = true;
    try {
      const showing = wanted;
      latest = await act(`act/${action}`, { ...args, showing });
      latest.items.sort((one, other) => inOrder(one.name, other.name));
      if (wanted === showing) wanted = latest.item.name;
      if (latest.message) toast(latest.message);
      if (isChange) report("Saved", "pass");
    } catch (error) {
      isDone = false;
      const isStopped = error instanceof TypeError;
      toast(isStopped ? "hemlight label has stopped: start it again" : error.message);
      if (isChange) report("Not saved", "fail");
    }
    // An earlier answer would put back what the user has moved since. The page changes a copy,
    // so that a change which was refused does not stay on show.
    if (--waiting === 0) {
      if (latest) session.onstate((session.state = structuredClone(latest)));
      document.body.ariaBusy = "false";
    }
    return isDone;
  }));
}

/** Do an action to the photo or specimen on show. */
export const change = (action, args) => send(action, { item: session.state.item.name, ...args });

export function show(name) {
  wanted = name;
  return send("state");
}

/** Go to the next or the last, or with `isSkipped`, to the next that is still to do. */
export function step(by, isSkipped = () => false) {
  const { items } = session.state;
  const at = items.findIndex((item) => item.name === wanted);
  const ahead = items.map((_, count) => items.at((at + by * (count + 1)) % items.length));
  return show((ahead.find((item) => !isSkipped(item)) ?? ahead[0]).name);
}

/** Only the picture that is on show may be changed, not one that is still on its way. */
export const isSettled = () => session.state?.item.name === wanted;

export const isBusy = () => waiting > 0;

function report(text, tone) {
  Object.assign(document.getElementById("saved"), { textContent: text, className: tone });
}

addEventListener("beforeunload", (event) => {
  document.activeElement.blur(); // which saves a value that is still being typed
  if (waiting) event.preventDefault();
});
