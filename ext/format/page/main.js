// Joins the parts, and says what each of the reader's actions does.
/* global element, readMap, nearestPoints, describeGroups, chooseColours, Choice, Panel, View, Layout, Thumbnails,
   Painter, showTip, listenForGestures, listenForKeys */

const REACH = { mouse: 12, pen: 16, touch: 24 }; // A pointer may miss by this many pixels.

const canvas = element("map");
let pointed = null; // This is the target that has the tip.
let paintDue = false;

function redraw() {
  if (paintDue) return;
  paintDue = true;
  requestAnimationFrame(() => {
    paintDue = false;
    layout.update();
    painter.paint();
  });
}

/** Pointing changes nothing on the canvas, so a label stays where it is while it is read. */
function pointAt(target) {
  if (target?.point === pointed?.point && target?.group === pointed?.group) return;
  pointed = target;
  showTip(target, layout);
}

function onMove() {
  pointAt(null);
  redraw();
}

/** The panel may have changed its size, and the part that had the focus may be gone. */
function onChoice() {
  panel.update();
  view.measure();
  if (!document.activeElement.checkVisibility() || document.activeElement === document.body) canvas.focus();
  onMove();
}

function search(text) {
  choice.search(text);
  layout.forget();
  if (choice.found.length && !view.shows(choice.found[0])) view.reveal(choice.found);
}

/** Leaving the box gives the keys back to the map, and closes a phone's keyboard. */
function clear() {
  element("search").value = "";
  if (document.activeElement === element("search")) canvas.focus();
  search("");
}

/** Goes to a search result or a neighbour. From a neighbour, the focus stays in the panel for the next step. */
function visit(point) {
  const isWalking = Boolean(document.activeElement.closest("#picked"));
  if (choice.query) clear();
  choice.pick(point);
  view.approach(choice.featured);
  if (isWalking) element("card").focus({ preventScroll: true });
}

function toggle(group) {
  choice.toggle(group);
  layout.forget();
  if (choice.groups.has(group)) view.reveal(group.points);
}

/** Picks a point or a group on the map. Null lets go of the picked point. */
function pick(target) {
  if (target?.group) return toggle(target.group);
  choice.pick(target?.point ?? null);
  if (target) view.reveal([target.point]);
}

/** Points at the next or the previous mark, in the order of reading. */
function step(direction) {
  const band = (mark) => Math.floor(mark.y / 60);
  const marks = [...layout.marks.values()].sort((a, b) => band(a) - band(b) || a.x - b.x);
  const at = marks.findIndex(({ point, group }) => point === pointed?.point && group === pointed?.group);
  canvas.focus();
  pointAt(marks.at((at < 0 ? Math.min(direction, 0) : at + direction) % marks.length));
}

function pickPointedOrMiddle() {
  const [point] = nearestPoints(map.points.filter((other) => other.lit), view.placeAt(view.stage), 1);
  pick(pointed ?? (point && { point }));
}

const map = readMap();
map.named = describeGroups(map.groups);
chooseColours(map);
const choice = new Choice(map.points, onChoice);
const panel = new Panel(map, choice, { onSearch: search, onVisit: visit, onToggle: toggle });
const view = new View(map.points, onMove);
const layout = new Layout(map, view, choice);
const painter = new Painter(canvas, layout, new Thumbnails(redraw));
layout.update();
painter.paint();

const targetOf = (event) => event && layout.targetAt(event, REACH[event.pointerType] ?? REACH.mouse);
listenForGestures(canvas, view, {
  onTap: (event) => pick(targetOf(event)),
  onHover: (event) => pointAt(targetOf(event)),
});
listenForKeys(view, { onClear: clear, onStep: step, onEnter: pickPointedOrMiddle });

addEventListener("resize", () => {
  view.resize();
  onMove();
});

new ResizeObserver(() => {
  view.measure();
  redraw();
}).observe(element("panel"));

matchMedia("(prefers-color-scheme: dark)").onchange = () => {
  chooseColours(map);
  panel.fillLegend();
  panel.update();
  redraw();
};
