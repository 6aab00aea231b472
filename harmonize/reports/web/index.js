"use strict";
const COLUMNS = ["file", "status", "key", "chords", "p_human", "verdict", "warnings", "error"];
const [STATUS, WARNINGS] = ["status", "warnings"].map((name) => COLUMNS.indexOf(name));
const GROUPS = {
  all: () => true,
  failed: (entry) => entry[STATUS] === "error",
  "with warnings": (entry) => entry[WARNINGS] !== null,
  "without notes": (entry) => entry[STATUS] === "empty",
};
// Only a page of rows is in the document at a time, which keeps large folders quick.
const PAGE = 200;
const byId = (id) => document.getElementById(id);
const all = JSON.parse(byId("data").textContent);
// The folder that all the files lie in is named once, above the table.
const folder = all.reduce((shared, [file]) => {
  while (!file.startsWith(shared)) shared = shared.slice(0, -1);
  return shared;
}, all[0]?.[0] ?? "").replace(/[^/\\]*$/, "");
const collator = new Intl.Collator(undefined, { numeric: true });
// The view lives in the address, because a page opened from disk is loaded afresh on Back.
let view, sorted, shown;

function restore() {
  const saved = new URLSearchParams(location.hash.slice(1));
  view = {
    filter: saved.get("filter") ?? "",
    only: Object.hasOwn(GROUPS, saved.get("only")) ? saved.get("only") : "all",
    sort: COLUMNS.includes(saved.get("sort")) ? saved.get("sort") : "",
    order: saved.get("order") === "descending" ? "descending" : "ascending",
    first: Math.max(parseInt(saved.get("first")) || 0, 0),
  };
  byId("filter").value = view.filter;
  byId("only").value = view.only;
  sort();
  select();
  draw();
}

function change(changes) {
  Object.assign(view, { first: 0 }, changes);
  history.replaceState(null, "", `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`);
  if ("sort" in changes) sort();
  if (!("first" in changes)) select();
  draw();
}

function sort() {
  const column = COLUMNS.indexOf(view.sort), sign = view.order === "ascending" ? 1 : -1;
  [...byId("heads").children].forEach((head, index) => { head.ariaSort = index === column ? view.order : null; });
  sorted = column < 0 ? all : [...all].sort(({ [column]: a }, { [column]: b }) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return sign * (typeof a === "number" ? a - b : collator.compare(a, b));
  });
}

function select() {
  const wanted = view.filter.toLowerCase();
  shown = sorted.filter(GROUPS[view.only]);
  if (wanted) shown = shown.filter((entry) => entry.slice(0, COLUMNS.length).join(" ").toLowerCase().includes(wanted));
  if (view.first >= shown.length) view.first = 0;
}

function tableRow(entry) {
  const row = Object.assign(document.createElement("tr"), { className: entry[STATUS] });
  COLUMNS.forEach((name, column) => {
    const value = name === "p_human" ? entry[column]?.toFixed(2) : entry[column];
    const cell = Object.assign(row.insertCell(), { textContent: value ?? "" });
    cell.dataset.column = name;
  });
  const href = entry[COLUMNS.length];
  const textContent = entry[0].slice(folder.length);
  row.cells[0].replaceChildren(href ? Object.assign(document.createElement("a"), { href, textContent }) : textContent);
  return row;
}

function draw() {
  const { first } = view, last = Math.min(first + PAGE, shown.length);
  byId("rows").replaceChildren(...shown.slice(first, last).map(tableRow));
  byId("range").textContent = shown.length ? `${first + 1} to ${last} of ${shown.length}` : "No file matches";
  byId("previous").disabled = first === 0;
  byId("next").disabled = last === shown.length;
  byId("previous").hidden = byId("next").hidden = all.length <= PAGE;
}

for (const name of COLUMNS) {
  const head = byId("heads").appendChild(document.createElement("th"));
  head.append(Object.assign(document.createElement("button"), { textContent: name }));
  head.onclick = () => change({ sort: name, order: head.ariaSort === "ascending" ? "descending" : "ascending" });
}
const counts = Object.entries(GROUPS).map(([name, belongs]) => [name, all.filter(belongs).length]);
for (const [name, count] of counts) byId("only").add(new Option(`${name} (${count})`, name));
const others = counts.slice(1).filter(([name, count]) => count || name === "failed").map(([name, count]) => `${count} ${name}`);
byId("counts").textContent = `${all.length} ${all.length === 1 ? "file" : "files"}${folder && ` in ${folder}`}: ${others.join(", ")}`;
byId("filter").oninput = () => change({ filter: byId("filter").value });
byId("only").onchange = () => change({ only: byId("only").value });
byId("previous").onclick = () => change({ first: Math.max(view.first - PAGE, 0) });
byId("next").onclick = () => change({ first: view.first + PAGE });
onhashchange = restore;
restore();
