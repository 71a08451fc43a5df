// Labels stay text, read in their own direction, and can be read whole. plot.test lists them.
/* global map, painter */
const assert = require("node:assert/strict");

const MARKUP = "</script><!--<b>\"'\\\n\u2028é中&amp;";
const HEBREW = "שלום ███";
const FAMILY = "👨‍👩‍👧";

const longLabel = (reader) => reader.page.evaluate(() => map.points.find((point) => point.label.length > 2000).label);

/** Whether the first letter of an element's text is to the right of its last. */
const runsRightToLeft = (node) => {
  const [first, last] = [0, node.textContent.length - 1].map((at) => {
    const range = new Range();
    range.setStart(node.firstChild, at);
    range.setEnd(node.firstChild, at + 1);
    return range.getBoundingClientRect().x;
  });
  return first > last;
};

/** How much ink there is on the left and on the right of a mark. */
const inkOfHalves = ({ x, y, width }) => [x - width / 2, x].map((left) => {
  const half = [left, y - 4, width / 2, 8].map((pixels) => pixels * devicePixelRatio);
  const { data } = painter.context.getImageData(...half);
  return data.reduce((sum, value) => sum + 255 - value, 0);
});

module.exports = [
  {
    name: "text-stays-text", page: "text", only: "desktop",
    async check(reader) {
      await reader.hover(await reader.dot(MARKUP));
      assert.equal(await reader.tip(), MARKUP);
      assert.ok((await reader.texts("#legend span")).includes(MARKUP));
      for (const [query, label] of [["<b>", MARKUP], ["STRASSE", "Straße"], ["ΟΔΟΣ", "ΟΔΟΣΤΡΩΜΑ"]]) {
        await reader.search(query);
        assert.deepEqual(await reader.texts("#status, #results span"), ["1 match", label]);
        await reader.press("Enter");
        assert.equal(await reader.picked(), label);
        assert.equal(await reader.page.locator("b").count(), 0);
      }
      await reader.press("/");
      await reader.session.send("Input.imeSetComposition", { text: "日", selectionStart: 1, selectionEnd: 1 });
      await reader.press("Enter");
      assert.match(await reader.page.inputValue("#search"), /日/, "Enter belongs to the input method");
      await reader.page.keyboard.insertText("日本");
    },
  },
  {
    // The blocks have no direction of their own. They end the label, so they belong on its left.
    name: "right-to-left", page: "text",
    async check(reader) {
      const { page } = reader;
      const [left, right] = await page.evaluate(inkOfHalves, await reader.mark(HEBREW));
      assert.ok(left > 1.5 * right, `the ink is ${left} on the left and ${right} on the right`);
      const assertOrder = async (selector) =>
        assert.ok(await page.locator(selector, { hasText: HEBREW }).evaluate(runsRightToLeft), selector);
      await assertOrder("#legend span");
      if (reader.device === "desktop") {
        await reader.hover(await reader.dot(HEBREW));
        await assertOrder("#tip figcaption");
      }
      await reader.search("שלום");
      await assertOrder("#results span");
      await reader.press("Enter");
      await assertOrder("#card figcaption");
    },
  },
  {
    name: "long-labels", page: "text",
    async check(reader) {
      const label = await longLabel(reader);
      await reader.assertLegible([label]);
      const shown = (await reader.marks()).map((mark) => mark.text);
      for (const character of [FAMILY, "🇫🇷", "e\u0301\u0323"])
        assert.ok(shown.some((text) => new RegExp(`^(${character})+…$`).test(text)), shown.join());
      const { x, y } = await reader.mark(label);
      if (reader.device === "desktop") {
        await reader.hover([x, y]);
        reader.assertOnScreen(await reader.page.locator("#tip").boundingBox());
      }
      await reader.tap([x, y]);
      assert.equal(await reader.picked(), label);
      await reader.assertLegible([label]);
      const overflow = () => reader.page.evaluate(() => {
        const [caption, sheet] = ["#card figcaption", "#sheet"].map((selector) => document.querySelector(selector));
        const below = caption.getBoundingClientRect().bottom - sheet.getBoundingClientRect().bottom;
        return Math.max(below, sheet.scrollWidth - sheet.clientWidth);
      });
      for (let pages = 0; await overflow() > 0; pages++) {
        assert.ok(pages < 30, "the end of the label comes into view");
        await reader.tapOn("#more");
      }
    },
  },
];
