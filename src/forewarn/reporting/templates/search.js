// How well a firm answers a search: 0 is the best, and Infinity is not at all.
const fold = (text) => text.normalize("NFKC").toLowerCase();
const squeezed = (text) => fold(text ?? "").replace(/\s/g, "");
const bare = (code) => code.replace(/^0+/, "");
const CODE = /^(?:(?:sh|sz|bj)[.:]?)?(\d+)(?:\.?(?:sh|sz|bj|ss|xshg|xshe))?$/;

function searchable(firm) {
  const { firm_id: code, name, industry, triggers, warning, reason_1, reason_2, reason_3 } = firm.row;
  const text = [code, name, industry, triggers, warning, reason_1, reason_2, reason_3, !isForecast(firm) && statusOf(firm)];
  return firm.searchable ??= {
    code: squeezed(code),
    name: squeezed(name),
    others: (firm.names ?? []).map((other) => squeezed(other.name)),
    text: fold(text.filter(Boolean).join(" ")),
  };
}

function byCode(digits, { code }) {
  if (bare(code) === bare(digits) || code.replace(/^\D+/, "") === digits) return 0;
  if (code.startsWith(digits)) return 1;
  return code.includes(digits) ? 2 : Infinity;
}

function byWords(terms, { code, name, others, text }) {
  const whole = terms.join("");
  if (whole === code || whole === name) return 0;
  if (name.includes(whole) || code.includes(whole)) return 1;
  if (others.some((other) => other.includes(whole))) return 2;
  return terms.every((term) => text.includes(term)) ? 3 : Infinity;
}

/** Several codes find each of their firms. Several words must all be found. */
function matcher(query) {
  const terms = fold(query).split(/[\s,;、]+/).filter(Boolean);
  const codes = terms.map((term) => CODE.exec(term)?.[1]);
  if (!terms.length) return () => 0;
  if (!codes.every(Boolean)) return (firm) => byWords(terms, searchable(firm));
  return (firm) => Math.min(...codes.map((digits) => byCode(digits, searchable(firm))));
}
