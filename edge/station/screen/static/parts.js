// What every view is made of. Text reaches the page only as text nodes, never as markup.

export const words = await (await fetch("words")).json();

export const say = (english) =>
  Object.hasOwn(words.terms, english) ? words.terms[english] : english;

/** An element from "tag.class", with optional properties, and children. */
export function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(element, children.shift());
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 24 24");
  use.setAttribute("href", `static/icons.svg#${name}`);
  svg.append(use);
  return svg;
}

/** A button that waits for its action, and shows why if that fails. */
export function button(label, action, selector = "button") {
  const element = make(selector, label);
  element.onclick = async () => {
    element.disabled = true;
    await attempt(action);
    element.disabled = false;
  };
  return element;
}

export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof Cancelled)) toast(error.message);
  }
}

export function select(options, chosen, onchange) {
  const items = Object.entries(options).map(([value, text]) =>
    make("option", { value, selected: value === (chosen ?? "") }, text),
  );
  return make("select", { onchange: (event) => attempt(() => onchange(event.target.value)) }, items);
}

export const named = (names) => Object.fromEntries(names.map((name) => [name, name]));

export function table(headings, rows) {
  const line = (tag, cells) => make("tr", cells.map((cell) => make(tag, cell)));
  return make("table", line("th", headings.map(say)), rows.map((cells) => line("td", cells)));
}

let toastTimer;
export function toast(text) {
  const element = document.getElementById("toast");
  element.textContent = text;
  element.togglePopover(false); // so that it comes out above a dialog that opened since
  element.togglePopover(true);
  element.onclick = () => element.togglePopover(false);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(element.onclick, 7000);
}

export const panel = document.getElementById("panel");

export function openPanel(title, back, ...children) {
  const leave = back ? button(say("Back"), back) : button(say("Close"), () => panel.close());
  panel.replaceChildren(...make("div", make("header", make("h2", title), leave), children).children);
  if (!panel.open) panel.showModal();
}

export async function act(path, args = {}, pin = "") {
  const response = await fetch(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ arguments: args, pin }),
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export class Cancelled extends Error {}
