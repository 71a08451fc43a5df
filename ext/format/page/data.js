// The points and their groups. The scripts of this folder run as one, in the order of page.c.
/* exported element, clamp, readMap */
"use strict";

const element = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Groups in natural order (2 before 10), with rows that have none last. */
function sortGroups(groups) {
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  return groups.sort((a, b) => (a.name === null) - (b.name === null) || compare(a.name, b.name));
}

/** The page's data, as points {x, y, label, group, image} in row order, and groups. */
function readMap() {
  const { markers, places } = JSON.parse(element("data").textContent);
  const groups = new Map();
  const points = markers.map(([label, name, image], i) => {
    if (!groups.has(name)) groups.set(name, { name, points: [] });
    const group = groups.get(name);
    const [x, y] = [places[2 * i], -places[2 * i + 1]]; // on screen, y runs downwards
    const point = { x, y, label: label ?? "", group, image, lit: true, caption: null, tile: null };
    group.points.push(point);
    return point;
  });
  return { points, groups: sortGroups([...groups.values()]) };
}

