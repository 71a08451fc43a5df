// The labels that matter can be read: a result's neighbours, all of a small map, and equal vectors.
/* global map */
const assert = require("node:assert/strict");

const STORY = "Story 7: markets fall again as rates rise";

function tenNearest(reader, label) {
  return reader.page.evaluate((label) => {
    const { x, y } = map.points.find((point) => point.label === label);
    const others = map.points.map((point) => [Math.hypot(point.x - x, point.y - y), point.label]);
    return others.sort(([a], [b]) => a - b).slice(1, 11).map(([, label]) => label);
  }, label);
}

const findsNeighbours = (...labels) => async (reader) => {
  for (const label of labels) {
    await reader.search(label, "Enter");
    const nearest = await tenNearest(reader, label);
    assert.deepEqual(await reader.texts("#nearest span"), nearest);
    await reader.assertLegible([label, ...nearest]);
    await reader.drag([reader.width - 60, 500], [reader.width - 70, 510]);
    await reader.press("-");
    assert.equal(await reader.picked(), label, "it stays picked while the map moves");
    await reader.assertLegible([label, ...nearest]);
  }
};

module.exports = [
  { name: "neighbours-in-a-crowd", page: "crowd", check: findsNeighbours("Café 59999", "Café 31416") },
  { name: "neighbours-with-thumbnails", page: "pictures", check: findsNeighbours("1234") },
  { name: "neighbours-with-long-labels", page: "news", check: findsNeighbours(STORY) },
  {
    name: "small-map-shows-all", page: "foods",
    async check(reader) {
      const labels = await reader.page.evaluate(() => map.points.map((point) => point.label));
      assert.equal(labels.length, 12);
      await reader.assertLegible(labels);
      assert.deepEqual((await reader.marks()).flatMap((mark) => mark.group ?? []).sort(), ["0", "1", "2"]);
    },
  },
  {
    name: "equal-vectors", page: "foods",
    async check(reader) {
      if (reader.device === "desktop") {
        await reader.hover(await reader.dot("lime"));
        const [, ...others] = await reader.texts("#tip li");
        assert.deepEqual([await reader.tip(), ...others].sort(), ["citron", "lime", "yuzu"]);
      }
      const { x, y } = await reader.mark("yuzu");
      await reader.tap([x, y]);
      assert.deepEqual([await reader.picked(), ...await reader.texts("#coincident span")], ["yuzu", "lime", "citron"]);
    },
  },
  {
    name: "hundreds-of-equal-vectors", page: "heap", only: "desktop",
    async check(reader) {
      await reader.tap(await reader.dot("0"));
      await reader.page.click("#coincident >> text=Show more (49 left)");
      assert.equal(new Set([await reader.picked(), ...await reader.texts("#coincident span")]).size, 150);
      await reader.assertLegible(["0", "10"]);
    },
  },
];
