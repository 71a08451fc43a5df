// Usage: node plot_frames.cjs PLAYWRIGHT CHROMIUM PAGE...
// Drags and zooms each page with the mouse, and prints its frame rates as JSON.
/* global window, CanvasRenderingContext2D */
const { parse } = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const { pathToFileURL } = require("node:url");

const SCREENS = {
  "1280 x 800": { viewport: { width: 1280, height: 800 } },
  "390 x 780, at 2x": { viewport: { width: 390, height: 780 }, deviceScaleFactor: 2 },
};
const MILLISECONDS = 3000;
const EVENT_MILLISECONDS = 8; // A usual mouse reports 125 times a second.

/** Runs in the page. Notes the end and the script time of each animation frame in which the map was painted. */
function recordFrames() {
  const [{ requestAnimationFrame }, { putImageData }] = [window, CanvasRenderingContext2D.prototype];
  let paints = 0;
  window.painted = [];
  CanvasRenderingContext2D.prototype.putImageData = function (...values) {
    paints++;
    putImageData.apply(this, values);
  };
  window.requestAnimationFrame = (callback) => requestAnimationFrame((time) => {
    const [start, before] = [performance.now(), paints];
    callback(time);
    if (paints > before) window.painted.push({ end: performance.now(), script: performance.now() - start });
  });
}

/** Sends events at a mouse's pace, without waiting for the page. `send` gets an angle that goes round in 1.5 s. */
async function frameRate(page, send) {
  await page.evaluate(() => (window.painted = []));
  const sent = [];
  for (const start = performance.now(); performance.now() - start < MILLISECONDS; await sleep(EVENT_MILLISECONDS))
    sent.push(send((4 * Math.PI * (performance.now() - start)) / MILLISECONDS));
  await Promise.all(sent);
  const frames = await page.evaluate(() => window.painted);
  const rate = (1000 * (frames.length - 1)) / (frames.at(-1).end - frames[0].end);
  const scripts = frames.map((frame) => frame.script).sort((a, b) => a - b);
  return `${rate.toFixed(0)} frames/s, ${scripts[frames.length >> 1].toFixed(1)} ms of script`;
}

async function measure(page, path) {
  await page.addInitScript(recordFrames);
  await page.goto(pathToFileURL(path).href);
  const opens = await page.evaluate(() => `${(performance.now() / 1000).toFixed(2)} s`);
  const { mouse } = page;
  const [x, y] = [0.65 * page.viewportSize().width, 0.6 * page.viewportSize().height];
  await mouse.move(x, y);
  await mouse.down();
  const dragging = await frameRate(page, (angle) => mouse.move(x + 40 * Math.sin(angle), y + 40 * Math.sin(2 * angle)));
  await mouse.up();
  const zooming = await frameRate(page, (angle) => mouse.wheel(0, -20 * Math.sin(angle)));
  return { opens, dragging, zooming };
}

async function main([playwright, executablePath, ...paths]) {
  const browser = await require(playwright).chromium.launch({ executablePath, args: ["--disable-gpu"] });
  const rows = [];
  try {
    for (const path of paths)
      for (const [screen, options] of Object.entries(SCREENS)) {
        const page = await browser.newPage(options);
        rows.push({ page: parse(path).name, screen, ...await measure(page, path) });
        await page.close();
      }
  } finally {
    await browser.close();
  }
  console.log(JSON.stringify(rows));
}

main(process.argv.slice(2));
