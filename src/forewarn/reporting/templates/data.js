// The tables that FirmViews packed, and how their values are written.
// Text from the data only ever enters the page as text nodes.
const byId = (id) => document.getElementById(id);
const NOTHING = "–";

async function unpacked(name) {
  const text = atob(byId(`packed-${name}`).textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

// Each table is an object of columns.
const { about, ...tables } = await unpacked("lists");
const { words } = about;

/** A table's rows as objects: all of them, or those of one firm. */
function records(name, firm) {
  const columns = Object.entries(tables[name] ?? {});
  const places = (tables[name]?.firm_id ?? []).flatMap((id, at) => (!firm || id === firm.firm_id ? at : []));
  return places.map((at) => Object.fromEntries(columns.map(([column, values]) => [column, values[at]])));
}

const say = (key, values = {}) => words[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
const known = (prefix, name) => words[`${prefix}_${name.replaceAll(" ", "_")}`] ?? name;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

function sized(className, shares) {
  const node = element("i", className);
  for (const [name, share] of Object.entries(shares)) node.style.setProperty(`--${name}`, share);
  return node;
}

// These write numbers as reporting/words.py does.
const formats = [0, 1, 2].map((digits) => new Intl.NumberFormat("en", {
  minimumFractionDigits: digits, maximumFractionDigits: digits, signDisplay: "negative",
}));
const fixed = (value, digits = 0) => formats[digits].format(value).replace("-", "−");
const percent = (share, digits) => (share === null ? NOTHING : `${fixed(100 * share, digits)}%`);

function chance(risk) {
  if (risk > 0 && risk < 0.0001) return "<0.01%";
  return risk > 0.999 && risk < 1 ? ">99.9%" : percent(risk, risk < 0.01 ? 2 : 1);
}

function number(value) {
  if (value === null) return NOTHING;
  const [size, unit] = about.magnitudes.find(([least]) => Math.abs(value) >= least) ?? [];
  if (size) return number(value / size) + unit;
  return Math.abs(value) >= 100 ? fixed(value) : String(+value.toPrecision(3)).replace("-", "−");
}

const yuan = (amount) => say("yuan", { sign: amount < 0 ? "−" : "", amount: number(Math.abs(amount)) });

/** A browser would break the line after a minus, and a loss would read as a profit. */
const unbroken = (text) => element("span", "", ...text.split(/(−¥)/).map((part, at) => (at % 2 ? element("span", "unbroken", part) : part)));

const chip = (grade) => element("i", `chip grade-${grade}`, grade);

function change(points) {
  if (points === null || points === undefined) return element("span", "quiet", NOTHING);
  const size = Math.abs(100 * points).toFixed(1);
  if (size === "0.0") return element("span", "quiet", size);
  return element("span", points > 0 ? "worse" : "better", `${points > 0 ? "▲" : "▼"} ${size}`);
}

// Every firm of either list. `row` is its line of watchlist.csv or set_apart.csv.
const profiles = new Map(records("listed").map((row) => [row.firm_id, { ...row, names: [], changes: [] }]));
for (const name of records("names")) profiles.get(name.firm_id).names.push(name);
const changes = records("changes");
for (const row of changes) profiles.get(row.firm_id)?.changes.push(row);

const listed = (table, list) => records(table).map((row) => ({ ...profiles.get(row.firm_id), row, list: list(row) }));
const firms = [
  ...listed("watchlist", (row) => (row.status === "forecast" ? "forecasts" : "facts")),
  ...listed("set_apart", () => "apart"),
];
const firmsById = new Map(firms.map((firm) => [firm.firm_id, firm]));
const isForecast = (firm) => firm.list === "forecasts";
const hasLastList = firms.some((firm) => isForecast(firm) && typeof firm.row.last_risk === "number");
const lastReport = (row) => (row.status === "report overdue" && row.latest_report ? say("js_last_report", row) : "");
const ownColumns = (row) => about.own_columns.filter((column) => (row[column] ?? null) !== null)
  .map((column) => column + words.js_colon + row[column]);
const statusOf = (firm) => (firm.list === "apart" ? firm.row.status : known("status", firm.row.status));
