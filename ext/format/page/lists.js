// Lists of points and of groups, as rows of buttons. Tab stops once in a list, and the arrows move in it.
/* global shorten */
/* exported textElement, pointRow, groupRow, fillList, focusRow */

const ROWS_AT_A_TIME = 100;

/** An element that holds a user's text, in that text's own direction. */
const textElement = (tag, textContent) => Object.assign(document.createElement(tag), { textContent, dir: "auto" });

function listRow(group, text, note, onclick) {
  const [row, swatch] = ["button", "i"].map((tag) => document.createElement(tag));
  swatch.style.background = group.colour.css;
  row.append(swatch, textElement("span", shorten(text, 200)), textElement("small", note));
  return Object.assign(row, { onclick, title: shorten(text, 200) });
}

function pointRow(point, onclick) {
  const { name, isNumbered } = point.group;
  const note = isNumbered ? `group ${name}` : shorten(name ?? "", 40);
  const row = listRow(point.group, point.label || "(no label)", note, onclick);
  if (point.image) row.firstChild.after(Object.assign(new Image(), { src: point.image, alt: "" }));
  return row;
}

const groupRow = (group, onclick) => listRow(group, group.title, group.points.length.toLocaleString(), onclick);

function focusRow(row) {
  if (!row) return;
  for (const other of row.parentNode.children) other.tabIndex = other === row ? 0 : -1;
  row.focus();
}

function moveInList(event) {
  const { target: row, currentTarget: list } = event;
  const next = { ArrowDown: row.nextSibling, ArrowUp: row.previousSibling, Home: list.firstChild, End: list.lastChild };
  if (!next[event.key]) return;
  event.preventDefault();
  focusRow(next[event.key]);
}

/** Adds the next rows, and a last one that gives way to more. */
function extendList(list, items, makeRow) {
  const shown = list.children.length;
  const rows = items.slice(shown, shown + ROWS_AT_A_TIME).map(makeRow);
  const rest = items.length - shown - rows.length;
  if (rest) {
    const more = textElement("button", `Show more (${rest.toLocaleString()} left)`);
    more.onclick = () => {
      more.remove();
      focusRow(extendList(list, items, makeRow));
    };
    rows.push(more);
  }
  rows.forEach((row, i) => (row.tabIndex = i ? -1 : 0));
  list.append(...rows);
  return rows[0];
}

function fillList(list, items, makeRow) {
  list.replaceChildren();
  list.onkeydown = moveInList;
  extendList(list, items, makeRow);
}

