// Text from the data only ever enters the page as text nodes.
const byId = (id) => document.getElementById(id);
const views = JSON.parse(byId("views").textContent);
const words = JSON.parse(byId("words").textContent);
const firms = views.firms.map((row) => Object.fromEntries(views.fields.map((f, at) => [f, row[at]])));
const NOTHING = "–";

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children.filter((child) => child !== null && child !== false));
  return node;
}

function sized(className, share) {
  const node = element("i", className);
  node.style.setProperty("--share", share);
  return node;
}

const say = (key, value) => words[key].replace("{}", () => value);
const times = (logOdds) => `×${Math.exp(logOdds).toFixed(logOdds > Math.LN10 ? 0 : 2)}`;
const chip = (grade) => element("i", `chip grade-${grade}`, grade);

function change(firm) {
  if (firm.change === null) return element("span", "quiet", NOTHING);
  const points = Math.abs(100 * firm.change).toFixed(1);
  if (points === "0.0") return element("span", "quiet", points);
  return element("span", firm.change > 0 ? "worse" : "better", `${firm.change > 0 ? "▲" : "▼"} ${points}`);
}

function column(title, field, show, options = {}) {
  const render = (value, purpose, firm) => (purpose === "display" ? show(firm) : value);
  return { title: words[title], data: field, render, searchable: false, ...options };
}

const number = { className: "number", type: "num", orderSequence: ["desc", "asc"] };
const text = { type: "string-utf8", orderSequence: ["asc", "desc"] };
const plain = (field) => (firm) => element("span", "", firm[field] ?? NOTHING);
const whenKnown = (field) => ({ ...text, visible: firms.some((firm) => firm[field] !== null) });

const table = jQuery("#firms").DataTable({
  data: firms,
  columns: [
    column("column_rank", "rank", (firm) => element("span", "", firm.alert && element("i", "dot"), firm.rank), {
      ...number,
      orderSequence: ["asc", "desc"],
    }),
    column("column_firm_id", "firm_id", (firm) => element("button", "link", firm.firm_id), text),
    column("column_name", "name", plain("name"), whenKnown("name")),
    column("column_industry", "industry", plain("industry"), whenKnown("industry")),
    column("column_grade", "grade", (firm) => chip(firm.grade), text),
    column("column_risk", "risk", (firm) => element("b", "", firm.text), number),
    column("js_change", (firm) => firm.change ?? 0, change, number),
    column("js_percentile", "percentile", plain("percentile"), number),
    column("js_reason", "reason", (firm) => element("span", "",
      firm.reason ?? NOTHING,
      " ",
      firm.triggers && element("span", "tag", firm.triggers),
      firm.data_gaps && element("span", "tag mild", words.column_data_gaps),
    ), { ...text, className: "reason" }),
  ],
  order: [[0, "asc"]],
  autoWidth: false,
  lengthMenu: [10, 25, 100],
  layout: { topStart: null, topEnd: null, bottomStart: ["info", "pageLength"], bottomEnd: "paging" },
  language: {
    info: words.js_info,
    infoEmpty: "",
    infoFiltered: "",
    lengthMenu: words.js_per_page,
    zeroRecords: words.js_no_match,
    emptyTable: words.js_no_match,
  },
});

const SHOWN = {
  all: () => true,
  alert: (firm) => firm.alert,
  downgraded: (firm) => firm.previous_grade !== null && firm.grade > firm.previous_grade,
  triggers: (firm) => firm.triggers !== null,
  untriggered: (firm) => firm.triggers === null,
  gaps: (firm) => firm.data_gaps !== null,
};
const fold = (text) => text.normalize("NFKC").toLowerCase();
for (const firm of firms) {
  firm.found_by = fold([firm.firm_id, firm.ticker, firm.name, firm.industry, firm.reason, firm.triggers].join(" "));
}

function filter() {
  const [query, show, grade, industry] = ["search", "show", "grade", "industry"].map((id) => byId(id).value);
  const terms = fold(query).split(/\s+/);
  table.search((_, firm) => SHOWN[show](firm)
    && (!grade || firm.grade === grade)
    && (!industry || firm.industry === industry)
    && terms.every((term) => firm.found_by.includes(term))).draw();
}
document.querySelector(".filters").addEventListener("input", filter);

function drawColumns(id, points) {
  // Below this, a tall column would make a safe firm look risky.
  const top = Math.max(0.05, ...points.map(([, risk]) => risk));
  byId(id).replaceChildren(...points.map(([label, risk, text]) => element("div", "",
    element("b", "", text), sized(text === NOTHING ? "" : "column", risk / top), element("span", "", label),
  )));
}

function everyYear(history) {
  const [first, last] = [history[0][0], history.at(-1)[0]];
  return Array.from({ length: last - first + 1 }, (_, at) => (
    history.find(([year]) => year === first + at) ?? [first + at, 0, NOTHING]
  ));
}

function comparedRow(name, value, median, drawn, last) {
  return element("tr", "",
    element("td", "", name),
    element("td", "number", element("b", "", value ?? NOTHING)),
    element("td", "number", median ?? NOTHING),
    element("td", "track", drawn),
    element("td", "number", last),
  );
}

function drawComparisons(firm) {
  const groups = firm.groups.map((size, at) => [size, views.groups[at]]).filter(([size]) => size);
  byId("firm-groups").replaceChildren(...groups.sort(([a], [b]) => b - a).map(([size, name]) => (
    element("span", "", `${name} `, element("b", size > 0 ? "worse" : "better", times(size)))
  )));
  const widest = Math.max(0.3, ...firm.drivers.map((driver) => Math.abs(driver[3])));
  byId("firm-drivers").replaceChildren(...firm.drivers.map(([name, value, median, size]) => comparedRow(
    name, value, median,
    sized(`push ${size > 0 ? "worse" : "better"}`, Math.abs(size) / widest),
    times(size),
  )));
  byId("firm-ratios").replaceChildren(...firm.ratios.map(([value, median, share], at) => comparedRow(
    views.ratios[at], value, median,
    share !== null && sized("place", share),
    share === null ? NOTHING : Math.round(100 * share),
  )));
}

function open(firm) {
  const texts = {
    name: [firm.name, firm.firm_id].filter(Boolean).join("  "),
    facts: [firm.industry, firm.alert && words.js_on_alert].filter(Boolean).join(" · "),
    risk: firm.text,
    grade: chip(firm.grade),
    previous_risk: firm.previous,
    rank: firm.rank,
    peer_percentile: firm.percentile,
    triggers: firm.triggers ? say("js_triggers", firm.triggers) : "",
    gaps: firm.data_gaps ? say("js_gaps", firm.data_gaps) : "",
    start: say("js_start", firm.start),
    peers: firm.own_peers ? say("js_peers", firm.industry) : words.js_market,
  };
  for (const [key, content] of Object.entries(texts)) {
    byId(`firm-${key}`).replaceChildren(content);
    byId(`firm-${key}`).hidden = content === "";
  }
  drawColumns("firm-horizons", firm.horizons.map((point, at) => [views.horizons[at], ...point]));
  drawColumns("firm-history", everyYear(firm.history));
  drawComparisons(firm);
  byId("firm").showModal();
  byId("firm").scrollTop = 0;
}

table.on("click", "tbody tr", (event) => {
  const firm = table.row(event.currentTarget).data();
  if (firm) open(firm);
});
byId("firm").addEventListener("click", (event) => {
  if (event.target === event.currentTarget) event.target.close();
});
