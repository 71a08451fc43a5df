// Groups have names and colours, and what is picked or found comes into view.
/* global map, view, painter */
const assert = require("node:assert/strict");
const { distance } = require("./reader.js");

/** Each swatch of the legend in OKLab, where a distance of 0.02 is about the least that the eye sees. */
const legendColours = () => [...document.querySelectorAll("#legend i")].map((swatch) => {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `oklab(from ${swatch.style.backgroundColor} l a b)`;
  const colour = getComputedStyle(probe).color.match(/-?[\d.]+(e-\d+)?/g).map(Number);
  probe.remove();
  return colour;
});

const shownShare = (reader) => reader.page.evaluate(() => {
  const lit = map.points.filter((point) => point.lit);
  return lit.filter((point) => view.shows(point)).length / lit.length;
});

module.exports = [
  {
    name: "groups-are-named", page: "crowd",
    async check(reader) {
      assert.match((await reader.texts("#hint"))[0], /near .* similar/);
      const names = (await reader.marks()).filter((mark) => mark.group);
      assert.ok(names.length >= (reader.device === "desktop" ? 24 : 10), `only ${names.length} names`);
      for (const { text, group } of names) assert.match(text, new RegExp(`^${group} · Caf`));
      const { x, y, group } = names[0];
      const nearest = await reader.page.evaluate((spot) => {
        const gap = (point) => Math.hypot(view.screenX(point) - spot.x, view.screenY(point) - spot.y);
        return map.points.reduce((a, b) => (gap(b) < gap(a) ? b : a)).group.name;
      }, { x, y });
      assert.equal(nearest, group, "a name lies on its group");
      await reader.tap([x, y]);
      assert.match((await reader.texts("#legend [aria-pressed=true]")).join(), new RegExp(`^${group} · `));
      assert.equal(await reader.litCount(), 2500);
    },
  },
  {
    name: "colours-differ", page: "crowd", only: "desktop",
    async check({ page }) {
      for (const colorScheme of ["dark", "light"]) {
        await page.emulateMedia({ colorScheme });
        await page.waitForFunction((scheme) =>
          scheme === (painter.context.getImageData(0, 0, 1, 1).data[0] < 128 ? "dark" : "light"), colorScheme);
        const colours = await page.evaluate(legendColours);
        const gaps = colours.flatMap((a, i) => colours.slice(0, i).map((b) => distance(a, b)));
        assert.equal(colours.length, 24);
        assert.ok(Math.min(...gaps) > 0.07, `two ${colorScheme} colours are ${Math.min(...gaps)} apart`);
      }
    },
  },
  {
    name: "no-group-is-background", page: "news", only: "desktop",
    async check(reader) {
      assert.deepEqual(await reader.texts("#legend span"), ["markets", "No group"]);
      const [grouped, background] = (await reader.page.evaluate(legendColours)).map(([, a, b]) => Math.hypot(a, b));
      assert.ok(background < 0.03 && grouped > 0.1, "only the background is grey");
      assert.deepEqual((await reader.marks()).flatMap((mark) => mark.group ?? []), ["markets"]);
    },
  },
  {
    name: "results-come-into-view", page: "crowd",
    async check(reader) {
      await reader.search("Café 59999", "Enter", "Escape");
      await reader.tapOn("#legend button");
      assert.deepEqual([await reader.litCount(), await shownShare(reader)], [2500, 1]);
      await reader.search("Café 59999", "Enter");
      await reader.search("Café 1234");
      assert.deepEqual([await reader.litCount(), await shownShare(reader)], [11, 1]);
      await reader.assertLegible(["Café 1234"]);
    },
  },
];
