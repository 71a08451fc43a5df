// Checks that plot.test runs inside a page. They act through events, as a user does.
/* global element, map, view, painter, marked */
/* exported report, oddText, manyPoints, thumbnails */

// A headless browser's frames do not keep pace with its virtual clock, but its timers do.
window.requestAnimationFrame = (callback) => setTimeout(callback);
const settle = () => new Promise((resolve) => setTimeout(resolve, 300));

function expect(holds, claim) {
  if (!holds) throw new Error(`expected that ${claim}`);
}

// Images are decoded in real time, which the virtual clock does not wait for.
async function until(holds, claim) {
  for (let tries = 0; tries < 500 && !holds(); tries++) await settle();
  expect(holds(), claim);
}

async function report(check) {
  document.body.dataset.report = await check().then(() => "ok", String);
}

const spot = (point) => ({ clientX: view.screenX(point), clientY: view.screenY(point) });
const litCount = () => map.points.filter((point) => point.lit).length;

function send(target, Type, name, details) {
  element(target).dispatchEvent(new Type(name, { bubbles: true, ...details }));
  return settle();
}

function pixelAt(point) {
  const { clientX, clientY } = spot(point);
  return painter.context.getImageData(clientX, clientY, 1, 1).data.join();
}

async function oddText() {
  const text = "\x3c/script>\x3c!--<b>\"'\\\n\u2028\u00e9\u4e2d&amp;";
  await send("map", PointerEvent, "pointermove", spot(map.points[0]));
  expect(!element("tip").hidden, "hovering shows a tip");
  expect(document.querySelector("figcaption").textContent === text, "the label is intact");
  expect(document.querySelector("#legend span").textContent === text, "the group is intact");
  expect(!document.querySelector("b"), "no markup was made");
}

async function manyPoints() {
  expect(painter.visible.length === 60000, "every point is in view");
  expect(painter.placed.length > 20 && painter.placed.length < 1000, "some labels have room");
  const rows = element("legend").children;
  expect(rows.length === 12 && rows[2].textContent.startsWith("2 "), "the legend is in order");
  rows[2].click();
  expect(litCount() === 5000, "the legend lights one group");

  element("search").value = "CAFE 3015";
  await send("search", Event, "input");
  expect(litCount() === 11 && element("status").textContent === "11 matches", "search finds 11");
  await send("search", KeyboardEvent, "keydown", { key: "Enter" });
  const point = map.points[3015];
  expect(marked === point && painter.placed.includes(point), "Enter goes to the whole match");
  expect(painter.visible.length < 1000, "it comes close");
  expect(pixelAt(point) !== pixelAt({ x: point.x + 0.001, y: point.y + 0.001 }), "dots are drawn");

  const near = map.points[3016];
  const [before, scale] = [spot(near), view.scale];
  await send("map", WheelEvent, "wheel", { ...before, deltaY: -300 });
  expect(view.scale === 2 * scale, "the wheel zooms");
  expect(Math.abs(view.screenX(near) - before.clientX) < 2, "the spot under it stays put");
  expect(painter.visible.filter((p) => !painter.placed.includes(p)).length < 20, "labels fill in");
  await send("map", PointerEvent, "pointerdown", { clientX: 500, clientY: 300 });
  await send("map", PointerEvent, "pointermove", { clientX: 540, clientY: 300, buttons: 1 });
  expect(Math.abs(view.screenX(near) - before.clientX - 40) < 2, "dragging pans");
  await send("map", KeyboardEvent, "keydown", { key: "0" });
  expect(painter.visible.length === 60000, "0 shows everything again");
}

async function thumbnails() {
  await settle();
  await until(() => pixelAt(painter.placed.at(-1)) === "255,0,255,255", "a thumbnail is drawn");
  const point = painter.placed.at(-1);
  expect(painter.placed.length > 100, "many thumbnails have room");
  await send("map", PointerEvent, "pointermove", spot(point));
  await until(() => marked === point && element("tip").firstChild.width > 200, "hovering enlarges it");
}
