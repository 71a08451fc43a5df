// Gives each group a title, and a place on the map to show it.
/* global squaredDistance, nearestPoints, shorten */
/* exported describeGroups */

const GROUP_SAMPLE = 48;

/** The densest third of a sample of the points, as a circle. Their mean may lie where none of them is. */
function densestPart(points) {
  const step = Math.ceil(points.length / GROUP_SAMPLE);
  const sample = points.filter((_, i) => i % step === 0);
  const count = Math.floor(sample.length / 3) + 1;
  const circleAround = (point) =>
    ({ x: point.x, y: point.y, squaredRadius: squaredDistance(point, nearestPoints(sample, point, count).at(-1)) });
  return sample.map(circleAround).reduce((a, b) => (b.squaredRadius < a.squaredRadius ? b : a));
}

/** The first few labels that hold a word, from the middle of the group if it has enough there. */
function examplesOf({ points, centre }) {
  const central = points.filter((point) => squaredDistance(point, centre) <= centre.squaredRadius);
  const examples = new Set();
  for (const { label } of central.concat(points)) {
    if (/\p{L}/u.test(label)) examples.add(shorten(label, 60));
    if (examples.size === 4) break;
  }
  return [...examples];
}

/** A bare number, as a cluster has, says little, so examples follow it. */
function titleOf(group, examples) {
  if (group.name === null) return "No group";
  return examples.length ? `${group.name} · ${examples.join(", ")}` : group.name;
}

/** Sets each group's `centre`, `title` and `shortTitle`. Returns those that have a name, largest first. */
function describeGroups(groups) {
  for (const group of groups) {
    group.centre = densestPart(group.points);
    const examples = group.isNumbered ? examplesOf(group) : [];
    group.title = titleOf(group, examples);
    group.shortTitle = titleOf(group, examples.slice(0, 1));
  }
  return groups.filter((group) => group.name !== null).sort((a, b) => b.points.length - a.points.length);
}

