// Uses a page of vec_plot as a person does, with real keys, mouse and touch. The page's own variables
// are only read.
/* global map, view, layout, choice, paintDue */
const assert = require("node:assert/strict");
const { pathToFileURL } = require("node:url");

const distance = (a, b) => Math.hypot(...a.map((value, i) => value - b[i]));

function assertNear(actual, expected, margin = 1) {
  assert.ok(distance([actual].flat(), [expected].flat()) <= margin, `${actual} is not near ${expected}`);
}

class Reader {
  static async start(browser, device, options) {
    const page = await browser.newPage({ ...options, reducedMotion: "reduce" });
    const session = await page.context().newCDPSession(page);
    const reader = Object.assign(new Reader(), { page, session, device, ...options.viewport, faults: [] });
    page.setDefaultTimeout(60_000);
    page.on("pageerror", (error) => reader.faults.push(error.stack));
    page.on("request", (request) => /^(file|data):/.test(request.url()) || reader.faults.push(request.url()));
    return reader;
  }

  /** Shows all of a map, with nothing chosen and the focus on the map. */
  async open(name) {
    if (this.opened !== name) await this.page.goto(pathToFileURL(`${name}.html`).href);
    this.opened = name;
    if (this.device === "desktop") await this.page.mouse.move(20, 18);
    await this.press("/", "Escape", "0");
  }

  /** Waits until the camera is still and all is painted. */
  settle() {
    return this.page.evaluate(async () => {
      do await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      while (view.flight || paintDue);
    });
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
    await this.settle();
  }

  async search(text, ...keys) {
    await this.page.keyboard.press("/");
    await this.page.keyboard.insertText(text);
    await this.press(...keys);
  }

  hover([x, y]) {
    return this.page.mouse.move(x, y);
  }

  /** A click or a tap, or several in one place. */
  async tap([x, y], count = 1) {
    if (this.device === "desktop") await this.page.mouse.click(x, y, { clickCount: count });
    else await Promise.all(Array.from({ length: count }, (_, i) => this.touch([[[x, y]]], i ? 0.1 : 1)));
    await this.settle();
  }

  /**
   * Each step holds the place of every finger. The events go all at once and carry their own times, so
   * that a slow machine makes no long press of a tap, and a fast one no double tap of two.
   */
  touch(steps, pause = 1) {
    const send = (type, places, seconds) => this.session.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: places.map(([x, y], id) => ({ x, y, id })),
      timestamp: (this.clock = (this.clock ?? Date.now() / 1000) + seconds),
    });
    const sent = steps.map((places, i) => send(i ? "touchMove" : "touchStart", places, i ? 0.1 : pause));
    return Promise.all([...sent, send("touchEnd", [], steps.length > 1 ? 0.2 : 0.02)]);
  }

  async drag(from, ...path) {
    if (this.device === "desktop") {
      await this.hover(from);
      await this.page.mouse.down();
      for (const place of path) await this.hover(place);
      await this.page.mouse.up();
    } else await this.touch([from, ...path].map((place) => [place]));
    await this.settle();
  }

  async middleOf(selector) {
    const { x, y, width, height } = await this.page.locator(selector).first().boundingBox();
    return [x + width / 2, y + height / 2];
  }

  async tapOn(selector, count) {
    await this.tap(await this.middleOf(selector), count);
  }

  /** Where on screen the point with this label is. */
  dot(label) {
    return this.page.evaluate((label) => {
      const point = map.points.find((point) => point.label === label);
      return [view.screenX(point), view.screenY(point)];
    }, label);
  }

  /** The labels, thumbnails and group names on the map. */
  marks() {
    return this.page.evaluate(() => [...layout.marks.values()].map(({ x, y, width, height, text, point, group }) =>
      ({ x, y, width, height, text: text?.slice(1, -1), label: point?.label, group: group?.name })));
  }

  async mark(label) {
    return (await this.marks()).find((mark) => mark.label === label);
  }

  /** The text of each matching element that is shown. */
  texts(selector) {
    return this.page.evaluate((selector) => [...document.querySelectorAll(selector)]
      .filter((node) => node.checkVisibility()).map((node) => node.textContent), selector);
  }

  async tip() {
    return (await this.texts("#tip figcaption"))[0];
  }

  async picked() {
    return (await this.texts("#card figcaption"))[0];
  }

  zoom() {
    return this.page.evaluate(() => view.scale / view.fitScale);
  }

  litCount() {
    return this.page.evaluate(() => map.points.filter((point) => point.lit).length);
  }

  isClear() {
    return this.page.evaluate(() => choice.isEmpty && map.points.every((point) => point.lit));
  }

  /** Checks that the marks include these labels, and that no mark leaves the screen or touches anything else. */
  async assertLegible(labels) {
    const marks = await this.marks();
    assert.deepEqual(labels.filter((label) => !marks.some((mark) => mark.label === label)), [], "labels are missing");
    const boxes = marks.map((mark) => ({ ...mark, x: mark.x - mark.width / 2, y: mark.y - mark.height / 2 }));
    for (const control of ["#panel", "#tools"]) boxes.push(await this.page.locator(control).boundingBox());
    for (const [i, a] of boxes.entries()) {
      this.assertOnScreen(a);
      const other = boxes.slice(0, i).find((b) =>
        a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height);
      assert.equal(other, undefined, `${JSON.stringify(a)} overlaps ${JSON.stringify(other)}`);
    }
  }

  assertOnScreen(box) {
    const { x, y, width, height } = box;
    const isInside = x >= 0 && y >= 0 && x + width <= this.width && y + height <= this.height;
    assert.ok(isInside, `${JSON.stringify(box)} is off screen`);
  }
}

module.exports = { Reader, assertNear, distance };
