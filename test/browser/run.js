// Usage: node run.js PLAYWRIGHT CHROMIUM
// Runs the checks of this folder on the pages that test/tcl/plot.test wrote in the current one, at
// desktop and at phone size. It saves each result as NAME.result, which holds "ok" or the failure.
// VECSIM_SCREENSHOTS names a folder for a picture of each check's end.
const assert = require("node:assert/strict");
const { writeFileSync } = require("node:fs");
const { Reader } = require("./reader.js");

const DEVICES = {
  desktop: { viewport: { width: 1200, height: 800 } },
  phone: { viewport: { width: 390, height: 780 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true },
};
const CHECKS = ["pointing", "labels", "groups", "text", "controls"].flatMap((file) => require(`./${file}.js`));

/** Runs one check. Each leaves the page for the next to clear, since loading it again would take longer. */
async function run(reader, { name, page, check }) {
  let result = "ok";
  try {
    await reader.open(page);
    await check(reader);
    assert.deepEqual(reader.faults.splice(0), []);
  } catch (error) {
    result = error.stack;
    reader.opened = null;
  }
  const [title, folder] = [`${reader.device}-${name}`, process.env.VECSIM_SCREENSHOTS];
  writeFileSync(`${title}.result`, result);
  if (folder) await reader.page.screenshot({ path: `${folder}/${title}.png` });
}

async function main([playwright, executablePath]) {
  const browser = await require(playwright).chromium.launch({ executablePath, args: ["--disable-gpu"] });
  try {
    for (const [device, options] of Object.entries(DEVICES)) {
      const reader = await Reader.start(browser, device, options);
      const checks = CHECKS.filter(({ only = device }) => only === device);
      for (const check of checks.sort((a, b) => a.page.localeCompare(b.page))) await run(reader, check);
      await reader.page.close();
    }
  } finally {
    await browser.close();
  }
}

main(process.argv.slice(2));
