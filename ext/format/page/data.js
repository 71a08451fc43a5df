// The points and their groups. The scripts of this folder run as one, in the order of page.c.
/* exported element, clamp, squaredDistance, readMap, nearestPoints */
"use strict";

const element = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const squaredDistance = (a, b) => (a.x - b.x) ** 2 + (a.y - b.y) ** 2;

/** Groups in natural order (2 before 10), with rows that have none last. */
function sortGroups(groups) {
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  return groups.sort((a, b) => (a.name === null) - (b.name === null) || compare(a.name, b.name));
}

/**
 * The page's data: groups, and points {x, y, label, group, image} in order of importance. That is
 * the order of the rows, except that those without a group are background, and come last.
 */
function readMap() {
  const { markers, places } = JSON.parse(element("data").textContent);
  const groups = new Map();
  const rows = markers.map(([label, name, image], i) => {
    if (!groups.has(name))
      groups.set(name, { name, points: [], isNumbered: /^-?\d+$/.test(name), isBackground: false });
    const group = groups.get(name);
    const [x, y] = [places[2 * i], -places[2 * i + 1]]; // On screen, y runs downwards.
    const point = { x, y, label: label ?? "", group, image, lit: true, folded: null };
    group.points.push(point);
    return point;
  });
  const ungrouped = groups.get(null);
  if (ungrouped) ungrouped.isBackground = groups.size > 1;
  const points = rows.filter((point) => point.group !== ungrouped).concat(ungrouped?.points ?? []);
  return { points, groups: sortGroups([...groups.values()]) };
}

/** The `count` points that are nearest to a place, nearest first. */
function nearestPoints(points, place, count) {
  const nearest = [];
  for (const point of points) {
    const distance = squaredDistance(point, place);
    let rank = nearest.length;
    while (rank > 0 && distance < nearest[rank - 1].distance) rank--;
    if (rank === count) continue;
    nearest.splice(rank, 0, { point, distance });
    if (nearest.length > count) nearest.pop();
  }
  return nearest.map(({ point }) => point);
}

