// Joins the parts, and handles the tooltip and the keys.
/* global element, readMap, View, Painter, Panel */

const map = readMap();
const canvas = element("map");
let marked = null;
let paintDue = false;

function redraw() {
  if (paintDue) return;
  paintDue = true;
  requestAnimationFrame(() => {
    paintDue = false;
    painter.paint(marked);
    placeTip();
  });
}

function mark(point) {
  if (point === marked) return;
  marked = point;
  const [image, caption, note] = element("tip").children;
  if (point?.image) image.src = point.image;
  else image.removeAttribute("src");
  caption.textContent = point?.label;
  note.textContent = point?.group.name;
  redraw();
}

function placeTip() {
  const tip = element("tip");
  tip.hidden = !marked || !painter.isVisible(marked) || !(marked.image || tip.textContent);
  if (tip.hidden) return;
  tip.style.left = "0"; // so that the window's edge does not squeeze it
  const [x, y, { width, height }] = [view.screenX(marked), view.screenY(marked), tip.getBoundingClientRect()];
  tip.style.left = `${Math.max(x + width + 24 < view.width ? x + 18 : x - 18 - width, 6)}px`;
  tip.style.top = `${Math.max(Math.min(y + 12, view.height - height - 6), 6)}px`;
}

/** Goes to a search result, and lights its surroundings. */
function visit(point) {
  panel.clear();
  mark(point);
  view.flyTo([point]);
}

function relight() {
  painter.placed = [];
  redraw();
}

const view = new View(canvas, map.points, redraw);
const painter = new Painter(canvas, map, view, redraw);
const panel = new Panel(map, { onChange: relight, onPick: visit });
panel.showLegend();
view.reset();
painter.paint(null);

const KEYS = {
  "+": () => view.zoom(1.5),
  "=": () => view.zoom(1.5),
  "-": () => view.zoom(1 / 1.5),
  "0": () => view.flyTo(map.points),
  "/": () => element("search").focus(),
  ArrowLeft: () => view.pan(80, 0),
  ArrowRight: () => view.pan(-80, 0),
  ArrowUp: () => view.pan(0, 80),
  ArrowDown: () => view.pan(0, -80),
};

element("zoom-in").onclick = KEYS["+"];
element("zoom-out").onclick = KEYS["-"];
element("fit").onclick = KEYS["0"];
element("tip").firstChild.onload = redraw;
canvas.onpointermove = (event) => mark(event.buttons ? null : painter.pointAt(event.x, event.y));
canvas.onpointerup = (event) => mark(view.dragged ? null : painter.pointAt(event.x, event.y));
canvas.onpointerleave = (event) => {
  if (event.pointerType === "mouse") mark(null);
};

addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing) {
    panel.clear();
    mark(null);
  }
  const typing = event.target === element("search") || event.ctrlKey || event.metaKey || event.altKey;
  if (typing || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
});

addEventListener("resize", () => {
  const before = view.fitScale;
  view.resize();
  view.scale *= view.fitScale / before;
  redraw();
});

matchMedia("(prefers-color-scheme: dark)").onchange = () => {
  painter.chooseColours();
  panel.showLegend();
  redraw();
};
