// The search box and the legend, which both choose the points that are lit.
/* global element */
/* exported Panel */

const MOST_RESULTS = 50;
const MOST_GROUPS = 500;

/** Text without case or accents. Lower case alone would keep the Greek final sigma apart, and the sharp s. */
const fold = (text) => text.normalize("NFKD").toLowerCase().toUpperCase().replace(/[\u0300-\u036f]/g, "");

function listRow(group, text, note, onclick) {
  const [button, swatch, name, aside] = ["button", "i", "span", "small"].map((tag) =>
    document.createElement(tag));
  swatch.style.background = group.colour.css;
  name.textContent = button.title = text.slice(0, 300);
  aside.textContent = note;
  button.append(swatch, name, aside);
  return Object.assign(button, { onclick });
}

/** A bare number, as a cluster has, says little: the first few labels say more. */
function groupTitle({ name, points }) {
  if (!/^\d+$/.test(name)) return name ?? "(none)";
  const labels = new Set(points.slice(0, 6).map((point) => point.label).filter(Boolean));
  return [name, [...labels].join(", ")].join(labels.size ? " · " : "");
}

class Panel {
  constructor(map, { onChange, onPick }) {
    Object.assign(this, { map, onChange, onPick, chosen: new Set(), found: [] });
    const count = map.points.length;
    element("search").placeholder = `Search ${count.toLocaleString()} point${count > 1 ? "s" : ""}`;
    element("search").oninput = () => this.update();
    element("search").onkeydown = (event) => {
      if (event.key === "Enter" && !event.isComposing && this.found.length) onPick(this.found[0]);
    };
  }

  showLegend() {
    const { groups } = this.map;
    if (groups.length === 1 && groups[0].name === null) return;
    element("legend").replaceChildren(...groups.slice(0, MOST_GROUPS).map((group) => {
      const row = listRow(group, groupTitle(group), group.points.length.toLocaleString(), () => {
        if (!this.chosen.delete(group)) this.chosen.add(group);
        row.setAttribute("aria-pressed", this.chosen.has(group));
        this.update();
      });
      row.setAttribute("aria-pressed", this.chosen.has(group));
      return row;
    }));
    if (groups.length > MOST_GROUPS) element("legend").append(`and ${groups.length - MOST_GROUPS} more`);
  }

  /** Lights every point. Leaving the box gives the keys back to the map, and closes a phone's keyboard. */
  clear() {
    element("search").value = "";
    element("search").blur();
    this.chosen.clear();
    for (const row of element("legend").children) row.setAttribute("aria-pressed", false);
    this.update();
  }

  /** Results come as whole labels, then as their beginnings, then as any other part. */
  update() {
    const query = fold(element("search").value.trim());
    const ranks = [[], [], []];
    for (const point of this.map.points) {
      const text = query ? (point.folded ??= fold(point.label)) : "";
      point.lit = query ? text.includes(query) : !this.chosen.size || this.chosen.has(point.group);
      if (query && point.lit) ranks[text === query ? 0 : text.startsWith(query) ? 1 : 2].push(point);
    }
    this.found = ranks.flat();
    const count = this.found.length;
    element("status").textContent = query && `${count.toLocaleString()} match${count === 1 ? "" : "es"}`;
    element("results").replaceChildren(...this.found.slice(0, MOST_RESULTS).map((point) =>
      listRow(point.group, point.label, point.group.name?.slice(0, 14), () => this.onPick(point))));
    this.onChange();
  }
}

