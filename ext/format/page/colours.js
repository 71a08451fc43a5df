// The theme's colours, and one for each group.
/* global squaredDistance */
/* exported theme, chooseColours */

// Lightness, chroma and hue in OKLCH, where distance follows the eye. The most distinct come first.
const PALETTE = [
  [0.58, 0.17, 255], [0.72, 0.17, 55], [0.62, 0.17, 148], [0.58, 0.21, 22], [0.55, 0.2, 305], [0.75, 0.12, 205],
  [0.74, 0.17, 350], [0.81, 0.16, 98], [0.47, 0.1, 60], [0.47, 0.08, 195], [0.74, 0.13, 290], [0.46, 0.17, 355],
  [0.79, 0.17, 150], [0.44, 0.18, 275], [0.61, 0.12, 100], [0.64, 0.24, 335], [0.45, 0.12, 138], [0.62, 0.1, 200],
  [0.8, 0.09, 30], [0.62, 0.09, 10], [0.82, 0.07, 250], [0.42, 0.09, 310], [0.69, 0.13, 245], [0.44, 0.16, 30],
];
const MOST_ARRANGED = 72; // Arranging takes cubic time, so smaller groups take the palette in turn.

const theme = {};

/** Any CSS colour, with its pixel as ImageData packs it, and a colour for text on top of it. */
function resolveColour(css) {
  const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  context.fillStyle = css;
  context.fillRect(0, 0, 1, 1);
  const { data } = context.getImageData(0, 0, 1, 1);
  const [red, green, blue] = data;
  const isLight = 0.21 * red ** 2 + 0.72 * green ** 2 + 0.07 * blue ** 2 > 138 ** 2;
  const [pixel] = new Int32Array(data.buffer);
  return { css: `rgb(${red} ${green} ${blue})`, pixel, text: isLight ? "#000" : "#fff" };
}

/** How alike two colours of the palette look on small dots, where lightness tells less than hue. */
function likeness([lightnessA, chromaA, hueA], [lightnessB, chromaB, hueB]) {
  const angle = ((hueA - hueB) * Math.PI) / 180;
  const across = chromaA ** 2 + chromaB ** 2 - 2 * chromaA * chromaB * Math.cos(angle);
  return 1 / (0.005 + across + (lightnessA - lightnessB) ** 2 / 3) ** 2;
}

/** A place in the palette for each group. Pairs swap while that makes neighbours on the map less alike. */
function arrangeColours(groups) {
  const choices = groups.map((_, i) => i % PALETTE.length);
  const centres = groups.slice(0, MOST_ARRANGED).map((group) => group.centre);
  const closeness = centres.map((a) => centres.map((b) => 1 / (0.001 + squaredDistance(a, b))));
  const alike = PALETTE.map((a) => PALETTE.map((b) => likeness(a, b)));
  const gainOfSwap = (a, b) => {
    const [likeA, likeB] = [alike[choices[a]], alike[choices[b]]];
    let gain = 0;
    for (let i = 0; i < centres.length; i++)
      if (i !== a && i !== b) gain += (closeness[a][i] - closeness[b][i]) * (likeA[choices[i]] - likeB[choices[i]]);
    return gain;
  };
  for (let pass = 0; pass < 3; pass++)
    for (let a = 0; a < centres.length; a++)
      for (let b = 0; b < a; b++) if (gainOfSwap(a, b) > 0) [choices[a], choices[b]] = [choices[b], choices[a]];
  return choices;
}

/** Reads the theme from the style sheet, and sets each group's `colour`. */
function chooseColours(map) {
  const setting = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
  for (const name of ["paper", "ink", "faint", "background"]) theme[name] = resolveColour(setting(name));
  const lift = parseFloat(setting("lift"));
  const colours = PALETTE.map(([lightness, chroma, hue]) =>
    resolveColour(`oklch(${lightness + lift * (1 - lightness)} ${chroma} ${hue})`));
  for (const group of map.groups) group.colour = group.isBackground ? theme.background : colours[0];
  arrangeColours(map.named).forEach((choice, i) => (map.named[i].colour = colours[choice]));
}

