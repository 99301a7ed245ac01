// The lists of firms. The address holds the filters, the order and the open firm, and all is drawn from it.
const FIRST_ROWS = 10;
const MORE_ROWS = 100;
const form = byId("filters");
const dialog = byId("firm");
const isPortfolio = "portfolio" in byId("lists").dataset;
const address = () => new URLSearchParams(location.search);

const tag = (text, style = "") => text && element("span", `tag ${style}`, text);
const has = (field) => firms.some((firm) => (firm.row[field] ?? null) !== null);
const plain = (field, style = "") => ({ field, style, show: ({ row }) => row[field] ?? NOTHING, shown: has(field) });
const figure = (field, show, more = {}) => ({ field, style: "number", show: ({ row }) => show(row[field], row), falling: true, ...more });
const moved = (before, now, show) => [before === null ? NOTHING : show(before), " → ", now === null ? NOTHING : show(now)];

const identity = [
  { field: "firm_id", style: "code", show: ({ row }) => (firmsById.has(row.firm_id) && row.firm_id ? element("button", "link", row.firm_id) : row.firm_id ?? NOTHING) },
  plain("name", "name"),
];
const industry = plain("industry", "wide-only");
const position = figure("position", number, { shown: has("position"), style: "number wide-only" });
const COLUMNS = {
  forecasts: [
    figure("rank", (rank, row) => [row.alert && element("i", "dot"), fixed(rank)], { falling: false, title: say("js_rank_of", { firms: fixed(about.firms) }) }),
    ...identity, industry, position,
    figure("grade", chip, { style: "" }),
    figure("risk", (risk) => element("b", "", chance(risk))),
    figure("change_since_last", change, { style: "number wide-only", shown: hasLastList, title: words.js_change_since_last }),
    figure("change", change, { style: "number wide-only", title: words.js_change }),
    { field: "reason_1", style: "reason", title: words.js_reason, show: ({ row }) => [
      row.reason_1 ? unbroken(row.reason_1) : element("span", "quiet", words.js_no_reason), " ", tag(row.triggers), tag(row.warning), tag(row.data_gaps && words.column_data_gaps, "mild"),
    ] },
  ],
  facts: [
    ...identity, industry, position,
    { field: "status", show: (firm) => tag(statusOf(firm)) },
    { field: "triggers", style: "reason", title: words.js_what, show: ({ row }) => [
      row.triggers && element("b", "", row.triggers), " ", element("span", "quiet", unbroken(row.reason_1 ?? lastReport(row))),
    ] },
  ],
  changes: [
    ...identity,
    { field: "change", title: words.js_what_changed, show: ({ row }) => tag(row.change, /better|cleared|left|apart/.test(row.kind) ? "mild" : "") },
    { field: "grade", style: "wide-only", show: ({ row }) => moved(row.grade_before, row.grade, chip) },
    figure("risk", (risk, row) => moved(row.risk_before, risk, chance), { style: "number wide-only" }),
    { field: "detail", style: "reason", show: ({ row }) => unbroken(row.detail ?? "") },
  ],
  apart: [
    ...identity, industry, position,
    { field: "status", style: "reason", title: words.js_why_apart, show: (firm) => [
      statusOf(firm), " ", !firm.row.name && element("span", "quiet", ownColumns(firm.row).join(" · ")),
    ] },
    { ...plain("since", "wide-only"), falling: true },
  ],
};
const MEMBERS = Object.fromEntries(Object.keys(COLUMNS).map((name) => [name, firms.filter((firm) => firm.list === name)]));
MEMBERS.changes = changes.map((row) => ({ list: "changes", row, firm: firmsById.get(row.firm_id) }));

const SHOWN = {
  alert: ({ row }) => row.alert,
  changed: (firm) => firm.changes?.length,
  downgraded: (firm) => isForecast(firm) && firm.row.previous_grade !== null && firm.row.grade > firm.row.previous_grade,
  gaps: ({ row }) => row.data_gaps,
};

function ordering(state, list) {
  const [name, field, way] = (state.get("sort") ?? "").split(".");
  if (name !== list) return () => 0;
  return (a, b) => {
    const [x, y] = [a.row[field] ?? null, b.row[field] ?? null];
    if (x === null || y === null) return (x === null) - (y === null);
    return (way === "down" ? -1 : 1) * ((x > y) - (x < y));
  };
}

/** For each list, the rows that the filters leave, each with how well it fits the search. */
function selection(state) {
  const [fit, grades] = [matcher(state.get("q") ?? ""), state.getAll("grade")];
  const is = (firm, key) => !state.get(key) || (firm[key] ?? "(none)") === state.get(key);
  const passes = (firm) => (SHOWN[state.get("show")]?.(firm) ?? !(state.get("show") in SHOWN))
    && (!grades.length || (isForecast(firm) && grades.includes(firm.row.grade)))
    && is(firm, "board") && is(firm, "industry");
  return Object.fromEntries(Object.entries(MEMBERS).map(([name, members]) => {
    const order = ordering(state, name);
    const found = members.map((member) => [member, member.firm ?? member])
      .filter(([, firm]) => passes(firm)).map(([member, firm]) => ({ ...member, fit: fit(firm) }));
    return [name, found.filter((member) => member.fit < Infinity).sort((a, b) => order(a, b) || a.fit - b.fit)];
  }));
}

const isFiltered = (state) => ["q", "show", "grade", "board", "industry"].some((key) => state.get(key));

function go(changed, replace = false) {
  const state = address();
  for (const [key, values] of Object.entries(changed)) {
    state.delete(key);
    for (const value of [values].flat().filter(Boolean)) state.append(key, value);
  }
  history[replace ? "replaceState" : "pushState"](null, "", `${location.pathname}${String(state) && "?"}${state}`);
  draw();
}

function heading(list, column, sorted) {
  const key = `${list}.${column.field}`;
  const way = sorted.startsWith(`${key}.`) && sorted.split(".")[2];
  const button = element("button", "", column.title ?? words[`column_${column.field}`]);
  const down = way ? way === "up" : column.falling;
  button.addEventListener("click", () => go({ sort: `${key}.${down ? "down" : "up"}` }));
  return Object.assign(element("th", column.style ?? "", button), { ariaSort: way ? { up: "ascending", down: "descending" }[way] : null });
}

function drawList(name, members, limit, state) {
  const [node, columns] = [byId(name), COLUMNS[name].filter((column) => column.shown !== false)];
  node.hidden = !members.length;
  node.querySelector(".count").textContent = fixed(members.length);
  node.querySelector("thead").replaceChildren(element("tr", "", ...columns.map((column) => heading(name, column, state.get("sort") ?? ""))));
  node.querySelector("tbody").replaceChildren(...members.slice(0, limit).map((member) => {
    const row = element("tr", "", ...columns.map((column) => cell(column.style ?? "", ...[column.show(member)].flat())));
    if (row.querySelector(".link")) row.addEventListener("click", () => go({ firm: member.row.firm_id }));
    return row;
  }));
  const more = Object.assign(node.querySelector(".more"), { hidden: members.length <= limit });
  more.textContent = say("js_more", { count: fixed(Math.min(MORE_ROWS, members.length - limit)) });
  more.onclick = () => drawList(name, members, (limits[name] = limit + MORE_ROWS), state);
}

let limits = {};
let drawnFor = null;

function drawLists(state) {
  const chosen = selection(state);
  for (const [name, members] of Object.entries(chosen)) drawList(name, members, limits[name] ?? FIRST_ROWS, state);
  // The list with the best answer to a search comes first.
  const best = (name) => chosen[name].reduce((least, { fit }) => Math.min(least, fit), 9);
  for (const name of Object.keys(chosen)) byId(name).style.order = best(name) + (name === "changes" && state.get("q") ? 9 : 0);
  byId("no-match").hidden = Object.values(chosen).some((members) => members.length);
  byId("clear").hidden = !isFiltered(state);
}

function draw() {
  const state = address();
  for (const control of form.querySelectorAll("[name]")) {
    if (control.type === "checkbox") control.checked = state.getAll(control.name).includes(control.value);
    else if (control.value !== (state.get(control.name) ?? "")) control.value = state.get(control.name) ?? "";
  }
  const firm = state.get("firm") && firmsById.get(state.get("firm"));
  state.delete("firm");
  if (drawnFor !== String(state)) {
    [drawnFor, limits] = [String(state), {}];
    drawLists(state);
  }
  if (!firm) return dialog.close();
  if (!tables.years) return;
  fillFirm(firm);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

/** The selected firms with the columns of the two CSV files, and the same guard against formulas. */
function exported() {
  const { forecasts, facts, apart } = selection(address());
  const rows = [...facts, ...forecasts, ...apart].map(({ row }) => (about.simulated ? { ...row, data: "simulated" } : row));
  const columns = [...new Set([...about.columns, ...rows.flatMap(Object.keys)])];
  const formula = new RegExp(about.formula);
  const written = (value) => {
    if (typeof value === "boolean") return value ? "True" : "False";
    return typeof value === "string" ? `"${value.replace(formula, "'").replaceAll('"', '""')}"` : value ?? "";
  };
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column]))];
  return `\ufeff${lines.map((line) => `${line.map(written).join(",")}\r\n`).join("")}`;
}

/** Paper gets every selected row. Of a whole market with no filter, it gets the alerts. */
function drawForPaper() {
  const state = address();
  if (!isFiltered(state) && !isPortfolio) state.set("show", "alert");
  for (const [name, members] of Object.entries(selection(state))) drawList(name, members, Infinity, state);
  const label = (key) => [...form.elements[key]?.options ?? []].find(({ value }) => value && value === state.get(key))?.text;
  const filters = [state.get("q"), label("show"), label("board"), label("industry"), state.getAll("grade").join(" ")];
  byId("printed").textContent = isFiltered(state) ? say("js_printed", { filters: filters.filter(Boolean).join(" · ") }) : "";
}

document.body.append(dialog);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target: { name } }) => {
  // One step of the history for a whole search, and not one for each letter.
  go({ [name]: new FormData(form).getAll(name) }, name === "q" && address().has("q"));
});
byId("clear").addEventListener("click", () => go({ q: [], show: [], grade: [], board: [], industry: [] }));
byId("export").addEventListener("click", () => {
  const href = URL.createObjectURL(new Blob([exported()], { type: "text/csv" }));
  Object.assign(element("a", ""), { href, download: `watchlist_${about.scored_on}.csv` }).click();
});
byId("print-list").addEventListener("click", () => {
  document.body.classList.add("list-only");
  print();
});
byId("print-firm").addEventListener("click", () => print());
byId("close-firm").addEventListener("click", () => dialog.close());
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
dialog.addEventListener("close", () => !dialog.open && firmsById.has(address().get("firm") ?? "") && go({ firm: [] }));
addEventListener("beforeprint", () => dialog.open || drawForPaper());
addEventListener("afterprint", () => {
  document.body.classList.remove("list-only");
  drawLists(address());
});
addEventListener("popstate", draw);
addEventListener("pageshow", draw);
draw();
// The firms' own pages are most of the data, so the lists do not wait for them.
Object.assign(tables, await unpacked("details"));
draw();
