// Pointing at a label or a thumbnail picks that one, whatever dots lie under it.
/* global painter */
const assert = require("node:assert/strict");

/** A spot just inside a corner of the mark, a different one for each `i`. */
const cornerOf = ({ x, y, width, height }, i) =>
  [x + (i & 1 ? 1 : -1) * (width / 2 - 1.5), y + (i & 2 ? 1 : -1) * (height / 2 - 1.5)];

const spread = (items, count) => items.filter((_, i) => i % Math.ceil(items.length / count) === 0);

async function pointAtMarks(reader) {
  const before = await reader.marks();
  const marks = before.filter((mark) => mark.label);
  assert.ok(marks.length > 10);
  await reader.assertLegible([]);
  if (reader.device === "desktop") {
    for (const [i, mark] of spread(marks, 24).entries()) {
      await reader.hover(cornerOf(mark, i));
      assert.equal(await reader.tip(), mark.label);
    }
    await reader.settle();
    assert.deepEqual(await reader.marks(), before, "pointing replaces no mark");
  }
  for (let i = 0; i < 4; i++) {
    const mark = (await reader.marks()).filter((mark) => mark.label).at(-1 - 3 * i);
    await reader.tap(cornerOf(mark, i));
    assert.equal(await reader.picked(), mark.label);
    await reader.assertLegible([mark.label]);
  }
}

module.exports = [
  { name: "pointing-at-labels", page: "crowd", check: pointAtMarks },
  { name: "pointing-at-thumbnails", page: "pictures", check: pointAtMarks },
  {
    name: "thumbnails-show-and-grow", page: "pictures", only: "desktop",
    async check(reader) {
      const { x, y, label } = (await reader.marks()).at(-1);
      const colour = `${label % 256},${label >> 8},255,255`;
      await reader.page.waitForFunction(([x, y, colour]) =>
        painter.context.getImageData(x, y, 1, 1).data.join() === colour, [x, y, colour]);
      await reader.hover([x, y]);
      await reader.page.waitForFunction(() => document.querySelector("#tip img").height > 200);
    },
  },
];
