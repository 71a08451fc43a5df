// What the reader has chosen: a search or some groups, which light points up, and one picked point.
/* global fold, nearestPoints */
/* exported Choice */

const NEIGHBOURS = 10;

class Choice {
  constructor(points, onChange) {
    Object.assign(this, { points, onChange, query: "", found: [], groups: new Set() });
    Object.assign(this, { point: null, coincident: [], nearest: [] });
  }

  get isEmpty() {
    return !this.query && !this.groups.size && !this.point;
  }

  /** The picked point and those around it, whose labels must show. */
  get featured() {
    return this.point ? [this.point, ...this.coincident.slice(0, NEIGHBOURS), ...this.nearest] : [];
  }

  /** The other points at exactly the same place, as those of equal vectors are. */
  coincidentWith(point) {
    return this.points.filter((other) => other.x === point.x && other.y === point.y && other !== point);
  }

  /** Picks a point, or with null none. */
  pick(point) {
    const elsewhere = point ? this.points.filter(({ x, y }) => x !== point.x || y !== point.y) : [];
    this.point = point;
    this.coincident = point ? this.coincidentWith(point) : [];
    this.nearest = nearestPoints(elsewhere, point, NEIGHBOURS);
    this.onChange();
  }

  /** Results come as whole labels, then as their beginnings, then as any other part. An empty search clears all. */
  search(text) {
    const query = fold(text.trim());
    const ranks = [[], [], []];
    for (const point of this.points) {
      const label = query && (point.folded ??= fold(point.label));
      point.lit = label.includes(query);
      if (query && point.lit) ranks[label === query ? 0 : label.startsWith(query) ? 1 : 2].push(point);
    }
    Object.assign(this, { query, found: ranks.flat(), groups: new Set() });
    this.pick(null);
  }

  toggle(group) {
    if (!this.groups.delete(group)) this.groups.add(group);
    for (const point of this.points) point.lit = !this.groups.size || this.groups.has(point.group);
    this.pick(null);
  }
}

