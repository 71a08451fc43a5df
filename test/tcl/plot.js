// Usage: node plot.js PLAYWRIGHT CHROMIUM PAGE CHECK
// Opens a page of vec_plot in Chromium, and uses it with real keys, mouse and touch. The page's own
// variables are only read. VECSIM_SCREENSHOTS names a folder for a picture of each check's end.
/* global map, view, painter, marked */
const assert = require("node:assert/strict");
const { pathToFileURL } = require("node:url");

const [playwright, executablePath, path, check] = process.argv.slice(2);
const DESKTOP = { viewport: { width: 1200, height: 800 } };
const PHONE = { viewport: { width: 390, height: 780 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };
let page;

/** Waits until a claim about the page holds. */
const until = (claim, argument) => page.waitForFunction(claim, argument);

/** Waits until the camera has stood still for some frames, and so has been painted. */
const settle = () => page.evaluate(async () => {
  for (let still = 0, last; still < 3; ) {
    await new Promise(requestAnimationFrame);
    const now = [view.x, view.y, view.scale].join();
    [still, last] = [now === last ? still + 1 : 0, now];
  }
});

const spot = (i) => page.evaluate((i) => [view.screenX(map.points[i]), view.screenY(map.points[i])], i);
const zoom = () => page.evaluate(() => view.scale / view.fitScale);
const litCount = () => page.evaluate(() => map.points.filter((point) => point.lit).length);
const tip = async () => (await page.isVisible("#tip")) ? page.textContent("figcaption") : null;

function assertNear(actual, expected, margin = 2) {
  const gap = Math.hypot(...[actual].flat().map((value, i) => value - [expected].flat()[i]));
  assert.ok(gap <= margin, `${actual} is not near ${expected}`);
}

async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await settle();
}

async function search(text) {
  await press("/");
  await page.keyboard.type(text);
}

async function hover(place) {
  await page.mouse.move(...place);
  await settle();
}

async function drag(from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 4 });
  await page.mouse.up();
  await settle();
}

/** Puts a finger on each of `from`, slides them to `to` and lifts them. */
async function slide(from, to) {
  const session = await page.context().newCDPSession(page);
  const touch = (type, places) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints: places.map(([x, y], id) => ({ x, y, id })) });
  await touch("touchStart", from);
  for (const share of [0.25, 0.5, 0.75, 1])
    await touch("touchMove", from.map((place, i) => place.map((at, axis) => at + (to[i][axis] - at) * share)));
  await touch("touchEnd", []);
  await settle();
}

async function tap(place) {
  await page.touchscreen.tap(...place);
  await settle();
}

// Unless a check says otherwise, point i is "Café i", in group i % 12, on a grid 300 wide.
const CHECKS = {
  async typing() {
    await page.click("#search");
    await page.keyboard.type("CAFE 3015+-=/0");
    assert.equal(await page.inputValue("#search"), "CAFE 3015+-=/0", "the map's keys are text here");
    assert.equal(await page.textContent("#status"), "0 matches");
    await press("Enter", ...Array(5).fill("Backspace"), "ArrowLeft", "ArrowRight");
    assert.equal(await page.textContent("#status"), "11 matches");
    assert.deepEqual([await litCount(), await zoom()], [11, 1]);

    await press("Enter");
    assert.equal(await tip(), "Café 3015", "Enter goes to the whole match");
    assert.ok(await page.evaluate(() => painter.placed.includes(marked) && painter.visible.length < 1000));
    await press("0");
    assertNear(await zoom(), 1, 1e-9);

    await search("fé 77");
    assert.equal(await page.inputValue("#search"), "fé 77");
    await press("Escape", "+");
    assert.deepEqual([await litCount(), await page.inputValue("#search"), await tip()], [60000, "", null]);
    assertNear(await zoom(), 1.5, 1e-9);

    await search("cafe 4000");
    await press("Tab", "Tab", "Enter");
    assert.equal(await tip(), "Café 40000", "Tab reaches the results");
  },

  async keys() {
    assert.ok(await page.evaluate(() => painter.visible.length === 60000 && painter.placed.length > 20));
    const [x, y] = await spot(0);
    await press("ArrowLeft", "ArrowLeft", "ArrowRight", "ArrowDown", "ArrowDown", "ArrowUp");
    assertNear(await spot(0), [x + 80, y - 80]);
    await press("+", "=", "-");
    assertNear(await zoom(), 1.5, 1e-9);
    await press("0");
    assertNear(await spot(0), [x, y]);

    await press("Tab", "Tab", "Space");
    assert.equal(await litCount(), 5000, "the legend works from the keyboard");
    await press("Escape");
    assert.equal(await litCount(), 60000);
    await press("Space");
    assert.equal(await litCount(), 5000, "Escape leaves the focus where it was");
  },

  async mouse() {
    const rows = page.locator("#legend button");
    assert.match(await rows.nth(2).textContent(), /^2 · Café 2, /);
    for (const [row, lit] of [[2, 5000], [3, 10000], [2, 5000]]) {
      await rows.nth(row).click();
      assert.equal(await litCount(), lit);
    }
    await search("cafe 3015");
    await page.click("#results button >> text=Café 30150");
    await settle();
    assert.equal(await tip(), "Café 30150");

    const [x, y] = await spot(30152);
    const before = await zoom();
    await hover([x, y]);
    assert.equal(await tip(), "Café 30152");
    await page.mouse.wheel(0, -300);
    await until((before) => view.scale > 1.9 * before * view.fitScale, before);
    assertNear(await spot(30152), [x, y]);
    await page.mouse.dblclick(x, y);
    assertNear(await zoom(), 4 * before, 1e-6);
    await drag([x, y], [x + 40, y - 30]);
    assertNear(await spot(30152), [x + 40, y - 30]);
    await drag([x, y], [60, 100]);
    const dropped = await spot(30152);
    await hover([x, y]);
    assertNear(await spot(30152), dropped, 0);
    assert.equal(await page.evaluate(() => String(getSelection())), "", "a drag selects no text");
    await hover([60, 100]);
    assert.equal(await tip(), null);

    for (const button of ["#fit", "#zoom-in", "#zoom-in", "#zoom-out"]) {
      await page.click(button);
      await settle();
    }
    assertNear(await zoom(), 1.5, 1e-9);
  },

  async touch() {
    await page.tap("#legend button");
    assert.equal(await litCount(), 5000);
    await page.tap("#search");
    await page.keyboard.type("cafe 3015");
    await page.tap("#results button >> text=Café 30150");
    await settle();
    assert.equal(await tip(), "Café 30150");
    await tap(await spot(30152));
    assert.equal(await tip(), "Café 30152");

    const [x, y] = await spot(30150);
    const before = await zoom();
    await slide([[x, y]], [[x + 40, y + 60]]);
    assertNear(await spot(30150), [x + 40, y + 60]);
    assert.equal(await tip(), null, "the end of a drag is no tap");
    await slide([[x, y + 60], [x + 80, y + 60]], [[x - 40, y + 60], [x + 120, y + 60]]);
    assertNear(await zoom() / before, 2, 0.01);
    assertNear(await spot(30150), [x + 40, y + 60], 6);
    assert.equal(await tip(), null, "nor is the end of a pinch");

    await slide([[x + 40, y + 60]], [[x + 42, y + 61]]);
    assert.equal(await tip(), "Café 30150", "a tap may wobble");
    await slide([[150, 150]], [[150, 70]]);
    await until(() => document.getElementById("legend").scrollTop > 0);
    assert.equal(await page.evaluate(() => visualViewport.scale), 1);
  },

  // The labels are a text full of markup, "Straße", "ΟΔΟΣΤΡΩΜΑ", "日本" and a long sentence.
  async text() {
    const odd = "</script><!--<b>\"'\\\n\u2028é中&amp;";
    await hover(await spot(0));
    assert.equal(await tip(), odd);
    assert.ok((await page.locator("#legend span").allTextContents()).includes(odd));
    for (const query of ["<b>", "STRASSE", "ΟΔΟΣ"]) {
      await search(query);
      assert.equal(await page.textContent("#status"), "1 match", query);
      assert.equal(await page.locator("b").count(), 0);
      await press("Escape");
    }

    await press("/");
    const session = await page.context().newCDPSession(page);
    await session.send("Input.imeSetComposition", { text: "日", selectionStart: 1, selectionEnd: 1 });
    await press("Enter");
    assert.match(await page.inputValue("#search"), /日/, "Enter belongs to an input method that is composing");
    await session.send("Input.insertText", { text: "日本" });
    await press("Escape");

    const [x, y] = await spot(4);
    await hover([x - 50, y - 11]);
    assert.match(await tip(), /^a label that is .* whole$/, "hovering on a label's text shows all of it");
  },

  // Each point has a magenta thumbnail.
  async thumbnails() {
    await until(() => {
      const point = painter.placed.at(-1);
      const pixel = painter.context.getImageData(view.screenX(point), view.screenY(point), 1, 1);
      return painter.placed.length > 100 && pixel.data.join() === "255,0,255,255";
    });
    const last = await page.evaluate(() => map.points.indexOf(painter.placed.at(-1)));
    await hover(await spot(last));
    assert.equal(await tip(), String(last));
    await until(() => document.querySelector("#tip img").width > 200);
  },
};

async function main() {
  const browser = await require(playwright).chromium.launch({ executablePath, args: ["--disable-gpu"] });
  try {
    const reducedMotion = check === "mouse" ? "no-preference" : "reduce"; // one check of the flights is enough
    page = await browser.newPage({ ...(check === "touch" ? PHONE : DESKTOP), reducedMotion });
    page.setDefaultTimeout(120_000);
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    await page.goto(pathToFileURL(path).href);
    await CHECKS[check]();
    assert.deepEqual(errors, []);
    console.log("ok");
  } finally {
    const folder = process.env.VECSIM_SCREENSHOTS;
    if (folder) await page?.screenshot({ path: `${folder}/${check}.png` });
    await browser.close();
  }
}

main();
