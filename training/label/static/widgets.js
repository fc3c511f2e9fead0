// Pieces of the side panel.

import { make, toast } from "../screen/parts.js";
import { send } from "./session.js";

const LARGEST_SHEET_MB = 14;

/** A button that leaves the keyboard with the page, so that Enter never presses it again. */
export function tool(label, action, properties = {}) {
  const onclick = (event) => {
    if (event.detail) event.currentTarget.blur();
    action();
  };
  return make("button", { type: "button", onclick, ...properties }, label);
}

/** A section that is built again only when its key changes, so that typing in it goes on. */
export function section(build) {
  const element = make("section");
  let last;
  element.update = (...key) => {
    if (last === (last = JSON.stringify(key))) return;
    element.replaceChildren(...make("div", build(...key)).children);
  };
  return element;
}

/** Ask for some values, by label. The promise is of the inputs, or of the other button's name. */
export function ask(title, fields, ...others) {
  const dialog = document.getElementById("question");
  const inputs = Object.values(fields).map((properties) => make("input", properties));
  const labels = Object.keys(fields).map((label, index) => make("label", label, inputs[index]));
  const buttons = [...others, "Cancel"].map((name) => tool(name, () => dialog.close(name)));
  const ok = make("button.main", { value: "OK" }, "OK");
  dialog.replaceChildren(
    make("form.stack", { method: "dialog" }, make("h2", title), labels, make("div.row", ok, buttons)),
  );
  dialog.returnValue = "Cancel";
  dialog.showModal();
  inputs[0].select();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      document.activeElement.blur();
      const answer = dialog.returnValue;
      resolve(answer === "OK" ? { inputs } : { other: answer });
    };
  });
}

export async function askName(title, value = "", ...others) {
  const { inputs, other } = await ask(title, { Name: { value, required: true } }, ...others);
  return { name: inputs?.[0].value, other };
}

export function importButton(extras = () => ({})) {
  const input = make("input", { type: "file", accept: ".csv,.tsv,.txt,.xlsx,.xls,.ods" });
  input.onchange = () => {
    const [file] = input.files;
    if (file.size > LARGEST_SHEET_MB * 1e6) {
      toast(`${file.name} is larger than the limit of ${LARGEST_SHEET_MB} MB`);
    } else {
      const reader = new FileReader();
      reader.onload = () => {
        const content = reader.result.split("base64,")[1] ?? "";
        send("import_sheet", { name: file.name, content, ...extras() });
      };
      reader.readAsDataURL(file);
    }
    input.value = "";
  };
  return tool("Import a sheet", () => input.click());
}
