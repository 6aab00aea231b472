"use strict";
const COLUMNS = ["file", "status", "key", "chords", "p_human", "verdict", "error"];
// Only a page of rows is in the document at a time, which keeps large folders quick.
const PAGE = 200;
const byId = (id) => document.getElementById(id);
const all = JSON.parse(byId("data").textContent);
const collator = new Intl.Collator(undefined, { numeric: true });
let shown = all;
let first = 0;

function draw() {
  byId("rows").replaceChildren(...shown.slice(first, first + PAGE).map((entry) => {
    const row = document.createElement("tr");
    COLUMNS.forEach((_, column) => { row.insertCell().textContent = entry[column] ?? ""; });
    const href = entry[COLUMNS.length];
    if (href) row.cells[0].replaceChildren(Object.assign(document.createElement("a"), { href, textContent: entry[0] }));
    return row;
  }));
  const last = Math.min(first + PAGE, shown.length);
  byId("range").textContent = `${Math.min(first + 1, last)} to ${last} of ${shown.length}`;
  byId("previous").disabled = first === 0;
  byId("next").disabled = last === shown.length;
}

function filter() {
  const wanted = byId("filter").value.toLowerCase();
  shown = all.filter((entry) => entry.slice(0, COLUMNS.length).join(" ").toLowerCase().includes(wanted));
  first = 0;
  draw();
}

function sortBy(column, head) {
  const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of byId("heads").children) other.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  all.sort(({ [column]: a }, { [column]: b }) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return sign * (typeof a === "number" ? a - b : collator.compare(a, b));
  });
  filter();
}

COLUMNS.forEach((name, column) => {
  const head = byId("heads").appendChild(document.createElement("th"));
  head.append(Object.assign(document.createElement("button"), { textContent: name }));
  head.onclick = () => sortBy(column, head);
});
byId("filter").oninput = filter;
byId("previous").onclick = () => { first -= PAGE; draw(); };
byId("next").onclick = () => { first += PAGE; draw(); };
draw();
