// Wording figures and dates, and making elements. Text from the data only ever becomes a text node.
// The files named in SCRIPTS in pages.py are joined into one, and share their names.
"use strict";

const DAY = 86400000;
const collator = new Intl.Collator("en", { numeric: true });
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

// Children that are null, false or empty are left out, so that a condition can stand in place.
function element(tag, attributes, ...children) {
  const made = ["svg", "path", "rect", "title"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made[name] = value;
    else if (name === "style") made.style.cssText = value;
    else if (value != null && value !== false) made.setAttribute(name, value);
  }
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

const whole = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const after = (date, days) => new Date(Date.parse(date) + days * DAY).toISOString().slice(0, 10);
const day = (date) => `${Number(date.slice(8))} ${MONTHS[date.slice(5, 7) - 1]}`;
const fullDay = (date) => `${day(date)} ${date.slice(0, 4)}`;
const small = (text) => text && element("small", {}, text);
const tag = (text, tone) => element("mark", { class: tone }, text);
const bullets = (lines) =>
  element(
    "ul",
    {},
    lines.map((line) => element("li", {}, line)),
  );

// Probabilities come in thousandths. A filter goes by the percentage that is shown.
const inPercent = (thousandths) => Math.round(thousandths / 10);

// None is ever worded as certain.
function percent(thousandths) {
  if (thousandths == null) return "–";
  return thousandths < 5 ? "<1%" : thousandths >= 995 ? ">99%" : `${inPercent(thousandths)}%`;
}

const ORDINALS = new Intl.PluralRules("en", { type: "ordinal" });
const ordinal = (n) => whole(n) + ({ one: "st", two: "nd", few: "rd" }[ORDINALS.select(n)] ?? "th");
const riskLabel = (hasChance) => (hasChance ? "Chance of not passing" : "Place in the class");

// Where no chance is known, the student's place stands in for it.
function riskWithChange({ risk, change, rank, of }) {
  if (risk == null) return [element("b", {}, ordinal(rank)), small(`most at risk of ${whole(of)}`)];
  const moved = change && `${change > 0 ? "▲" : "▼"} ${counted(Math.abs(change), "point")} in a week`;
  return [
    element("div", { class: "risk", style: `--p:${risk / 1000}` }, percent(risk)),
    small(change === 0 ? "Steady" : moved),
  ];
}

function lastActive({ last, silent }, quietDays) {
  if (!last) return element("b", {}, "Never active");
  return silent < quietDays ? `Last active ${day(last)}` : element("b", {}, `Silent since ${day(last)}`);
}
