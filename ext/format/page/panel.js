// The panel: the search box, and below it the legend, the results or the picked point.
/* global element, counted, fillCard, fillList, focusRow, groupRow, pointRow */
/* exported Panel */

class Panel {
  constructor(map, choice, { onSearch, onVisit, onToggle }) {
    Object.assign(this, { map, choice, onVisit, onToggle, legendRows: new Map(), showing: null });
    const [search, sheet] = [element("search"), element("sheet")];
    search.placeholder = `Search ${counted(map.points.length, "point")}`;
    search.oninput = () => onSearch(search.value);
    search.onkeydown = (event) => this.keyInSearch(event);
    sheet.onscroll = () => this.showScrolling();
    element("more").onclick = () => sheet.scrollBy(0, this.hasMoreBelow ? 0.8 * sheet.clientHeight : -sheet.scrollTop);
    const observer = new ResizeObserver(() => requestAnimationFrame(() => this.showScrolling()));
    for (const part of [sheet, ...sheet.children]) observer.observe(part);
    this.fillLegend();
    this.update();
  }

  keyInSearch(event) {
    const [first] = this.choice.found;
    if (event.isComposing || !first || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Enter") this.onVisit(first);
    else focusRow(element("results").firstChild);
  }

  fillLegend() {
    const { groups, named } = this.map;
    fillList(element("legend"), named.length ? groups : [], (group) => {
      const row = groupRow(group, () => this.onToggle(group));
      row.ariaPressed = this.choice.groups.has(group);
      this.legendRows.set(group, row);
      return row;
    });
  }

  /** Shows what is chosen now. */
  update() {
    const { point, query, found, groups, coincident, nearest, isEmpty } = this.choice;
    const showing = point ? "picked" : query ? "results" : "legend";
    for (const part of element("sheet").children) part.hidden = part.id !== showing;
    if (showing !== "legend" || this.showing !== "legend") element("sheet").scrollTop = 0;
    this.showing = showing;
    element("clear").hidden = isEmpty;
    element("status").textContent = showing === "results" ? counted(found.length, "match", "matches") : "";
    for (const [group, row] of this.legendRows) row.ariaPressed = groups.has(group);
    for (const [id, points] of Object.entries({ results: found, coincident, nearest }))
      fillList(element(id), points, (other) => pointRow(other, () => this.onVisit(other)));
    if (point) fillCard(element("card"), point.image, point.label, point.group.name === null ? "" : point.group.title);
    this.showScrolling();
  }

  get hasMoreBelow() {
    const { scrollTop, clientHeight, scrollHeight } = element("sheet");
    return scrollTop + clientHeight < scrollHeight - 2;
  }

  /** Many browsers hide their scroll bars, so the panel says when it has more than it shows. */
  showScrolling() {
    const [sheet, more] = [element("sheet"), element("more")];
    more.hidden = sheet.scrollHeight <= sheet.clientHeight + more.offsetHeight + 2;
    more.textContent = this.hasMoreBelow ? "Scroll for more ↓" : "Back to the top ↑";
    sheet.classList.toggle("fading", this.hasMoreBelow);
  }
}

