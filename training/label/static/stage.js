// The picture, with zoom, pan and turn. Points are [x, y] in its pixels, [0, 0] the first's centre.

const element = document.getElementById("stage");
const [photo, drawn, pinned] = ["photo", "drawn", "pinned"].map((id) => document.getElementById(id));
const image = element.querySelector("image");
const CLICK_PX = 4;
const MOST_ZOOM = 40;
const MARGIN = 0.15;

let view = new DOMMatrix();
let size = [1, 1];
let region = [[0, 0], size];
let turns = 0;
let isFitted = true;

export function shape(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElementNS(element.namespaceURI, tag);
  made.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export const distance = ([x, y], [u, v]) => Math.hypot(x - u, y - v);

export const stage = {
  /** Given a point and the event, it may return what to do as that is dragged and dropped. */
  ongrab: () => null,
  onclick: () => {},
  onview: () => {},

  get zoom() {
    return Math.hypot(view.a, view.b);
  },

  /** The view opens on the points that are given as `around`, if any. */
  show(address, newSize, { keepsView = false, around = [] } = {}) {
    if (image.getAttribute("href") === address) return;
    const isSameSize = String(size) === String((size = newSize));
    const box = { href: address, x: -0.5, y: -0.5, width: size[0], height: size[1] };
    for (const [name, value] of Object.entries(box)) image.setAttribute(name, value);
    if (keepsView && isSameSize) return;
    if (around.length) frame(boxAround(around));
    else stage.fit();
  },

  fit: () => frame([[0, 0], size]),

  turn() {
    turns += 1;
    frame(region);
  },

  /** About a place on the screen: by default, the middle. */
  magnify(by, [x, y] = [element.clientWidth / 2, element.clientHeight / 2]) {
    const least = 100 / Math.max(...size);
    const factor = Math.min(Math.max(stage.zoom * by, least), MOST_ZOOM) / stage.zoom;
    setView(new DOMMatrix().scale(factor, factor, 1, x, y).multiply(view));
  },

  toScreen: (point) => through(view, point),
  fromScreen: (point) => through(view.inverse(), point),
  toggleBare: () => element.classList.toggle("bare"),

  /** `lines` grow with the picture. `pins` are placed on the screen, and keep their size. */
  draw(lines, pins) {
    drawn.replaceChildren(...lines);
    pinned.replaceChildren(...pins);
  },
};

function through(matrix, [x, y]) {
  const point = matrix.transformPoint({ x, y });
  return [point.x, point.y];
}

function boxAround(points) {
  const [low, high] = [Math.min, Math.max].map((end) =>
    [0, 1].map((axis) => points.reduce((best, point) => end(best, point[axis]), points[0][axis])),
  );
  const margin = MARGIN * Math.max(high[0] - low[0], high[1] - low[1], 1);
  return [low.map((at) => at - margin), high.map((at) => at + margin)];
}

/** Fill the stage with the part of the picture between two corners. */
function frame(corners) {
  const [[left, top], [right, bottom]] = (region = corners);
  const sides = [right - left, bottom - top];
  const [width, height] = turns % 2 ? sides.toReversed() : sides;
  const { clientWidth, clientHeight } = element;
  const fitted = new DOMMatrix()
    .translate(clientWidth / 2, clientHeight / 2)
    .scale(0.97 * Math.min(clientWidth / width, clientHeight / height))
    .rotate(90 * turns)
    .translate(0.5 - (left + right) / 2, 0.5 - (top + bottom) / 2);
  setView(fitted, true);
}

function setView(matrix, fits = false) {
  [view, isFitted] = [matrix, fits];
  photo.setAttribute("transform", view.toString());
  stage.onview();
}

function placeOf(event) {
  const { left, top } = element.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

element.onwheel = (event) => {
  event.preventDefault();
  stage.magnify(Math.exp(-Math.max(Math.min(event.deltaY, 120), -120) / 500), placeOf(event));
};

element.onpointerdown = (down) => {
  document.activeElement.blur();
  const [start, startView] = [placeOf(down), view];
  const held = down.button === 0 && stage.ongrab(stage.fromScreen(start), down);
  let hasMoved = false;
  element.setPointerCapture(down.pointerId);
  element.onpointermove = (event) => {
    const [x, y] = placeOf(event);
    hasMoved ||= distance([x, y], start) > CLICK_PX;
    if (!hasMoved) return;
    if (held) held.drag(stage.fromScreen([x, y]), event);
    else setView(new DOMMatrix().translate(x - start[0], y - start[1]).multiply(startView));
  };
  element.onpointerup = (event) => {
    element.onpointermove = element.onpointerup = null;
    if (hasMoved && held) held.drop();
    if (!hasMoved && down.button === 0) stage.onclick(stage.fromScreen(start), event);
  };
};

new ResizeObserver(() => isFitted && frame(region)).observe(element.parentElement);
