// The keyboard, the mouse and touch.
const assert = require("node:assert/strict");
const { assertNear } = require("./reader.js");

const focused = (reader) => reader.page.evaluate(() => document.activeElement.id || document.activeElement.textContent);

module.exports = [
  {
    name: "typing", page: "crowd", only: "desktop",
    async check(reader) {
      await reader.search("CAFE 3015");
      await reader.page.keyboard.type("+-/0n?");
      assert.equal(await reader.page.inputValue("#search"), "CAFE 3015+-/0n?", "the map's keys are text here");
      assert.deepEqual(await reader.texts("#status"), ["0 matches"]);
      await reader.press("Enter", ...Array(6).fill("Backspace"), "ArrowLeft", "ArrowRight");
      assert.deepEqual(await reader.texts("#status"), ["11 matches"]);
      assert.deepEqual([await reader.litCount(), await reader.zoom()], [11, 1]);
      await reader.press("Enter");
      assert.equal(await reader.picked(), "Café 3015", "Enter goes to the whole match");
    },
  },
  {
    name: "keys-on-the-map", page: "foods", only: "desktop",
    async check(reader) {
      const [x, y] = await reader.dot("feta");
      await reader.press("ArrowLeft", "ArrowLeft", "ArrowRight", "ArrowDown", "ArrowDown", "ArrowUp");
      assertNear(await reader.dot("feta"), [x + 80, y - 80]);
      await reader.press("+", "=", "-");
      assertNear(await reader.zoom(), 1.5, 1e-9);
      await reader.press("0");
      assertNear(await reader.dot("feta"), [x, y]);

      const [count, tips] = [(await reader.marks()).length, []];
      while (tips.length < count) tips.push(await reader.page.keyboard.press("n").then(() => reader.tip()));
      assert.equal(new Set(tips).size, count, "n reaches every mark");
      await reader.press(...Array(count - 1 - tips.indexOf("feta")).fill("p"), "Enter");
      assert.equal(await reader.picked(), "feta");

      await reader.press("?");
      assert.equal((await reader.texts("#help")).length, 1);
      await reader.press("Escape");
      assert.deepEqual([await reader.texts("#help"), await reader.picked()], [[], "feta"]);
      await reader.press("Escape");
      assert.ok(await reader.isClear());
      await reader.press("Enter");
      assert.ok(await reader.picked(), "Enter alone picks the point in the middle");
    },
  },
  {
    name: "keys-in-the-panel", page: "crowd", only: "desktop",
    async check(reader) {
      await reader.press("Tab", "Tab", "ArrowDown", "Space", "End", "Enter");
      assert.deepEqual((await reader.texts("#legend [aria-pressed=true]")).map(parseFloat), [1, 23]);
      await reader.press("Escape", "Space");
      assert.equal(await reader.litCount(), 2500, "Escape leaves the focus where it was");
      await reader.press("Home", "Tab");
      assert.equal(await focused(reader), "zoom-in", "Tab passes the legend in one step");

      await reader.search("cafe 4000", "ArrowDown", "ArrowDown", "Enter");
      assert.deepEqual([await reader.picked(), await focused(reader)], ["Café 40000", "map"]);
      const [, second] = await reader.texts("#nearest span");
      await reader.press("Tab", "Tab", "Tab", "Tab", "ArrowDown", "Enter");
      assert.deepEqual([await reader.picked(), await focused(reader)], [second, "card"]);
    },
  },
  {
    name: "keys-scroll-a-long-label", page: "text", only: "desktop",
    async check(reader) {
      await reader.search("Supercali", "Enter", "Tab", "Tab", "Tab", "PageDown");
      await reader.page.waitForFunction(() => document.getElementById("sheet").scrollTop > 100);
    },
  },
  {
    name: "wheel-and-buttons", page: "foods", only: "desktop",
    async check(reader) {
      await reader.page.emulateMedia({ reducedMotion: "no-preference" }); // One check of the flights is enough.
      const dot = await reader.dot("feta");
      await reader.hover(dot);
      await reader.page.mouse.wheel(0, -300);
      await reader.page.waitForFunction("view.scale > 1.9 * view.fitScale");
      await reader.tap(dot, 2);
      assertNear(await reader.zoom(), 4, 1e-6);
      assertNear(await reader.dot("feta"), dot, 4);
      for (const button of ["#fit", "#zoom-in", "#zoom-in", "#zoom-out"]) await reader.tapOn(button);
      assertNear(await reader.zoom(), 1.5, 1e-9);
      await reader.page.emulateMedia({ reducedMotion: "reduce" });
    },
  },
  {
    name: "pinch", page: "foods", only: "phone",
    async check(reader) {
      await reader.touch([40, 60, 80].map((gap) => [[195 - gap, 500], [195 + gap, 500]]));
      await reader.settle();
      assertNear(await reader.zoom(), 2, 0.01);
      assert.ok(await reader.isClear(), "the end of a pinch is no tap");
      assert.equal(await reader.page.evaluate(() => visualViewport.scale), 1);
    },
  },
  {
    name: "drag-is-no-tap", page: "crowd",
    async check(reader) {
      const short = reader.device === "desktop" ? 5 : 11;
      const from = [reader.width * 0.6, 450];
      const by = (dx, dy) => [from[0] + dx, from[1] + dy];
      const [x, y] = await reader.dot("Café 0");
      await reader.drag(from, by(short, 0));
      await reader.drag(from, by(0, 40), from);
      assertNear(await reader.dot("Café 0"), [x + short, y]);
      assert.ok(await reader.isClear(), "neither a short drag nor one that comes back picks anything");
      await reader.drag(from, by(1, 1));
      assertNear(await reader.dot("Café 0"), [x + short, y], 0.01);
      assert.ok(!await reader.isClear(), "a tap may wobble");
      await reader.drag(from, [60, 100]);
      assert.equal(await reader.page.evaluate(() => String(getSelection())), "", "a drag selects no text");
    },
  },
  {
    name: "double-click-on-a-result", page: "crowd",
    async check(reader) {
      for (const row of [1, reader.device === "desktop" ? 8 : 4]) {
        await reader.search("Café 3015");
        const label = (await reader.texts("#results span"))[row - 1];
        await reader.tapOn(`#results button:nth-child(${row})`, 2);
        assert.deepEqual([await reader.picked(), await reader.litCount()], [label, 60000]);
      }
    },
  },
  {
    name: "legend-scrolls", page: "crowd", only: "phone",
    async check(reader) {
      assert.match((await reader.texts("#more")).join(), /Scroll for more/);
      await reader.drag([150, 200], [150, 160], [150, 110]);
      await reader.page.waitForFunction(() => document.getElementById("sheet").scrollTop > 0);
      assert.ok(await reader.isClear());
      await reader.search("Café 59999");
      await reader.page.waitForSelector("#more", { state: "hidden" });
    },
  },
  {
    name: "clear-by-touch", page: "foods", only: "phone",
    async check(reader) {
      const choices = [
        () => reader.tapOn("#legend button"),
        () => reader.search("li"),
        () => reader.search("li", "Enter"),
      ];
      for (const choose of choices) {
        await choose();
        assert.ok(!await reader.isClear());
        await reader.tapOn("#clear");
        assert.deepEqual([await reader.isClear(), await reader.page.inputValue("#search")], [true, ""]);
      }
    },
  },
];
