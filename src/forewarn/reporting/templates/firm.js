// The page of one firm.
const cell = (className, ...children) => element("td", className, ...children);
const tile = (value, label) => element("div", "tile", element("b", "", value), element("span", "", label));

/** Sets a part of the page, and hides it and its heading if there is nothing to show. */
function fill(name, ...children) {
  const node = byId(`firm-${name}`);
  node.replaceChildren(...children.filter(Boolean));
  (node.tagName === "H3" ? node : node.closest(".part") ?? node).hidden = !node.hasChildNodes();
}

function fillTable(name, headings, rows) {
  const head = element("tr", "", ...headings.map(([text, style = ""]) => element("th", style, text)));
  fill(name, ...(rows.length ? [element("thead", "", head), element("tbody", "", ...rows)] : []));
}

/** A row of amounts, each under its bar, so that the row is also a small chart. */
function chartedRow(item, periods) {
  const values = periods.map((period) => period[item]);
  const [top, bottom] = [Math.max(0, ...values), Math.min(0, ...values)];
  const span = top - bottom || 1;
  const bar = (value) => sized(value < 0 ? "amount worse" : "amount", {
    zero: top / span, from: (top - Math.max(value, 0)) / span, share: Math.abs(value) / span,
  });
  return element("tr", "", element("th", "", words[`item_${item}`]), ...values.map((value) => (
    cell(value < 0 ? "number worse" : "number", value !== null && bar(value), number(value))
  )));
}

function fillAccounts(name, firm) {
  const periods = records(name, firm);
  const items = Object.keys(tables[name]).slice(2).filter((item) => periods.some((period) => period[item] !== null));
  const opinions = () => element("tr", "opinions", element("th", "", words.item_opinion), ...periods.map(
    (period) => cell("", period.opinion ?? NOTHING),
  ));
  fillTable(name, [[""], ...periods.map(({ period }) => [period, "number"])], items.map(
    (item) => (item === "opinion" ? opinions() : chartedRow(item, periods)),
  ));
}

/** A test's limit, the firm's value, and how far apart they are. */
function measured({ unit, limit, value, opinion, failed }) {
  const room = value - limit;
  if (unit === "opinion") return [words.opinion_3, opinion];
  if (unit === "amount") {
    return [yuan(limit), yuan(value), say(room < 0 ? "js_test_below" : "js_test_above", { gap: yuan(Math.abs(room)) })];
  }
  const away = room < 0 ? say("js_test_years_away", { count: -room }) : !failed && words.js_test_other_condition;
  return [say("js_test_years", { count: limit }), say("js_test_years", { count: value }), away];
}

function testRow(test) {
  const [limit, value, distance] = measured(test);
  const [name, failure] = test.since ? [say("js_test_from", test), "js_test_would_fail"] : [test.test, "js_test_failed"];
  const verdict = [words[test.failed ? failure : "js_test_passed"], distance].filter(Boolean).join(words.separator);
  return element("tr", test.failed ? "failed" : "",
    cell("", name), cell("number", limit), cell("number", element("b", "", test.value === null ? NOTHING : value)),
    cell("", test.value === null ? words.js_test_unknown : verdict),
  );
}

function fillTests(firm) {
  fill("tested", tables.tests && say("js_tests", { year: records("years", firm).at(-1)?.period }));
  const headings = [[words.js_test], [words.js_limit, "number"], [words.js_firm, "number"], [words.js_distance]];
  fillTable("tests", headings, records("tests", firm).map(testRow));
}

/** `points` are a label and a risk, or the words that stand in place of one. */
function fillColumns(name, points) {
  // Below this, a tall column would make a safe firm look risky.
  const top = Math.max(0.05, ...points.map(([, risk]) => risk).filter(Number.isFinite));
  fill(name, ...points.map(([label, risk]) => element("div", "",
    element("b", "", Number.isFinite(risk) ? chance(risk) : risk),
    risk !== NOTHING && sized(Number.isFinite(risk) ? "column" : "column fact", { share: Number.isFinite(risk) ? risk / top : 1 }),
    element("span", "", label),
  )));
}

function fillRisks(firm) {
  const past = records("history", firm);
  const earlier = Array.from({ length: past.length && past.at(-1).year - past[0].year + 1 }, (_, at) => {
    const point = past.find(({ year }) => year === past[0].year + at);
    return [past[0].year + at, point?.fact ? words.js_fact : point?.risk ?? NOTHING];
  });
  const now = { forecasts: [[words.js_now, firm.row.risk]], facts: [[words.js_now, words.js_fact]], apart: [] };
  fillColumns("history", earlier.length ? [...earlier, ...now[firm.list]] : []);
  const ahead = Object.entries(isForecast(firm) ? firm.row : {})
    .map(([column, risk]) => [/^(within|hazard)_(\d)y$/.exec(column), risk]).filter(([found, risk]) => found && risk !== null);
  fill("ahead", words[`js_${ahead[0]?.[0][1]}`]);
  fillColumns("horizons", ahead.length > 1 ? ahead.map(([found, risk]) => [about.fiscal_year + Number(found[2]), risk]) : []);
}

function comparedRow(name, value, median, drawn, last) {
  return element("tr", "",
    cell("", ...name), cell("number", element("b", "", value ?? NOTHING)), cell("number", median ?? NOTHING),
    cell("track wide-only", drawn), cell("number", last),
  );
}

function fillComparisons(firm) {
  const headings = (last) => [
    [words.column_indicator], [words.js_firm, "number"], [words.js_median, "number"], ["", "wide-only"], [last, "number"],
  ];
  const drivers = records("drivers", firm);
  const widest = Math.max(0.3, ...drivers.map(({ contribution }) => Math.abs(contribution)));
  fillTable("drivers", headings(words.js_effect), drivers.map(({ topic, name, value, peer_median, contribution }) => comparedRow(
    topic ? [element("b", "", topic), " · ", name] : [name], value, peer_median,
    sized(`push ${contribution > 0 ? "worse" : "better"}`, { share: Math.abs(contribution) / widest }),
    `×${Math.exp(contribution).toFixed(contribution > Math.LN10 ? 0 : 2)}`,
  )));
  const written = (value, unit) => (unit === "percent" ? percent(value, Math.abs(value) < 10 ? 1 : 0) : number(value));
  fill("peers", firm.own_peers ? say("js_peers", firm) : words.js_market);
  fillTable("ratios", headings(words.column_peer_percentile), records("ratios", firm).map(({ name, value, median, place, unit }) => comparedRow(
    [name], written(value, unit), written(median, unit),
    place !== null && sized("place", { share: place }), place === null ? NOTHING : fixed(100 * place),
  )));
}

function fillStanding(firm) {
  const { row } = firm;
  const since = row.since && say("js_since", row);
  const status = {
    forecasts: row.warning && say("js_warned", row),
    facts: `${say("js_is_fact", { status: [statusOf(firm), row.triggers].filter(Boolean).join(words.js_colon) })} ${lastReport(row)}`,
    apart: say("js_is_apart", { status: [statusOf(firm), since].filter(Boolean).join(words.js_comma) }),
  };
  fill("status", status[firm.list]);
  fill("tiles", ...(isForecast(firm) ? [
    tile(chance(row.risk), row.alert ? words.js_risk_on_alert : words.column_risk),
    tile(chip(row.grade), words.column_grade),
    tile(say("js_rank", { rank: fixed(row.rank), firms: fixed(about.firms) }), words.column_rank),
    hasLastList && tile(chance(row.last_risk), words.column_last_risk),
    tile(chance(row.previous_risk), words.column_previous_risk),
    tile(fixed(Math.floor(100 * row.peer_percentile + 1e-9)), words.column_peer_percentile),
  ] : []));
  const reasons = [row.reason_1, row.reason_2, row.reason_3].filter(Boolean);
  fill("reasons", ...reasons.map((reason) => element("li", "", unbroken(reason))));
  const moves = (firm.changes ?? []).map((move) => [move.change, move.detail].filter(Boolean).join(words.js_colon));
  fill("changes", moves.length && say("js_changes", { changes: moves.join(" · ") }));
  fill("gaps", row.data_gaps && say("js_gaps", row));
}

function fillFirm(firm) {
  const { row } = firm;
  const former = new Set(firm.names.filter(({ name, past }) => past && name !== row.name).map(({ name }) => name));
  fill("name", [row.name, row.firm_id].filter(Boolean).join("  "));
  fill("about", [
    row.industry, firm.board && known("group", firm.board),
    former.size && say("js_former", { names: [...former].slice(-3).join(words.js_comma) }),
    typeof row.position === "number" && words.column_position + words.js_colon + number(row.position), ...ownColumns(row),
  ].filter(Boolean).join(" · "));
  fill("unit", about.in_yuan ? words.js_in_yuan : words.js_in_own_unit);
  fillStanding(firm);
  fillAccounts("years", firm);
  fillAccounts("quarters", firm);
  fillTests(firm);
  fillRisks(firm);
  fillComparisons(firm);
}
