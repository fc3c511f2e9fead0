// Typing by touch. A real keyboard works too.

import { Cancelled, make, say } from "./parts.js";

const LAYOUTS = {
  digits: ["123", "456", "789", "0"],
  number: ["123/", "456 ", "789.", "0"],
  text: ["1234567890-", "QWERTYUIOP/", "ASDFGHJKL_:", "ZXCVBNM,. "],
};

export function ask(question, layout = "text", { secret = false, value = "" } = {}) {
  const dialog = document.getElementById("keys");
  const field = make("input", { type: secret ? "password" : "text", inputMode: "none", value });
  const key = (label, onclick, selector = "button") => make(selector, { onclick }, label);
  const rows = LAYOUTS[layout].map((row) =>
    [...row].map((letter) => key(letter === " " ? "␣" : letter, () => (field.value += letter))),
  );
  rows.at(-1).push(key("⌫", () => (field.value = field.value.slice(0, -1))));
  return new Promise((resolve, reject) => {
    const accept = () => {
      dialog.close();
      resolve(field.value);
    };
    const cancel = () => {
      dialog.close();
      reject(new Cancelled());
    };
    field.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      accept();
    };
    dialog.oncancel = cancel;
    rows.push([key(say("Cancel"), cancel), key(say("OK"), accept, "button.main")]);
    dialog.replaceChildren(
      make("div.stack", make("h2", question), field, rows.map((row) => make("div.row", row))),
    );
    dialog.showModal();
  });
}
