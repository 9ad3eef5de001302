// Which students a page's table shows. A row is an enrolment, as students/rows.py describes it.

const HIGH_RISK = 50;
const FILTERS = {
  enrolled: "Enrolled now",
  listed: "On the list",
  waiting: "Still to contact",
  checked: "For the registrar",
  riskiest: "Riskiest tenth",
  quiet: "Gone quiet",
  never: "Never active",
  missed: "Missed work",
  withdrawn: "Withdrawn",
};
// Nobody passes two filters from one of these sets: only those still enrolled have scores.
const EXCLUSIVE = [
  ["withdrawn", "quiet", "never"],
  ...["enrolled", "waiting", "riskiest", "missed"].map((trait) => ["withdrawn", trait]),
];
const UNFILTERED = { show: [], risk: 0, course: "", typed: "", sort: "", limit: 0 };

// The changes that turn a filter on, and turn off those that would leave nobody beside it.
function turningOn(trait, { show, risk }) {
  const clashes = (other) => EXCLUSIVE.some((set) => set.includes(trait) && set.includes(other));
  const kept = show.filter((other) => other !== trait && !clashes(other));
  return { show: [...kept, trait], risk: trait === "withdrawn" ? 0 : risk };
}

function readRows(facts) {
  const columns = JSON.parse(document.getElementById("rows").textContent);
  const names = Object.keys(columns);
  const bits = Object.fromEntries(facts.traits.map((name, n) => [name, 1 << n]));
  // There may be 100,000 rows, so each only points into the columns.
  class Row {
    constructor(n) {
      this.n = n;
    }
    is(trait) {
      if (trait === "waiting") return this.is("callable") && isWaiting(this.id, facts.listed_on);
      return (columns.traits[this.n] & bits[trait]) > 0;
    }
  }
  for (const name of names)
    Object.defineProperty(Row.prototype, name, {
      get() {
        return columns[name][this.n];
      },
    });
  const rows = columns.id.map((_, n) => new Row(n));
  rows.forEach((row) => people.has(row.id) || people.set(row.id, row));
  return rows;
}

// The choice is kept in the address, for Back and reload. What was typed may be a name, so it goes
// in the browser's history instead, which no web server sees.
function savedChoice(usual) {
  const query = new URLSearchParams(location.search);
  return {
    show: query.has("show")
      ? query
          .get("show")
          .split(" ")
          .filter((name) => Object.hasOwn(FILTERS, name))
      : usual,
    risk: Number(query.get("risk")) || 0,
    course: query.get("course") ?? "",
    sort: query.get("sort") ?? "",
    limit: Number(query.get("limit")) || 0,
    typed: history.state?.typed ?? "",
  };
}

function saveChoice({ show, typed, ...rest }) {
  const query = new URLSearchParams(location.search);
  query.set("show", show.join(" "));
  for (const [name, value] of Object.entries(rest)) value ? query.set(name, value) : query.delete(name);
  history.replaceState({ typed }, "", `?${query}${location.hash}`);
}

// Letters that Unicode does not take apart, as a plain keyboard has them.
const PLAIN = { ł: "l", ø: "o", đ: "d", ð: "d", ħ: "h", ı: "i", ŧ: "t", ŋ: "n", ə: "e", þ: "th", ß: "ss", æ: "ae", œ: "oe" };
const folded = (text) =>
  text
    .toLowerCase()
    .replace(/['’‘ʼʻ`´]/g, "")
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .replace(/\p{Pd}/gu, "-")
    .replace(/[^\0-~]/g, (letter) => PLAIN[letter] ?? letter);

// A search looks at everyone, whatever the filters. The name of a filter, or "50%", is that filter.
// Beside ids and names it looks in the columns `searched`, which are those that the page shows.
function testOf({ show, risk, course, typed }, searched) {
  const text = folded(typed).trim();
  if (!text)
    return (row) =>
      show.every((trait) => row.is(trait)) &&
      (!risk || inPercent(row.risk) >= risk) &&
      (!course || row.course === course);
  const named = Object.keys(FILTERS).find((name) => folded(FILTERS[name]) === text);
  if (named) return testOf({ ...UNFILTERED, show: [named] });
  if (/^\d+ ?%$/.test(text)) return testOf({ ...UNFILTERED, risk: parseInt(text, 10) });
  const words = text.split(/[\s,]+/);
  return (row) => {
    const { former, email } = people.get(row.id);
    row.words ??= folded([row.id, former, row.name, ...searched.map((name) => row[name])].join(" "));
    // Every address has the university's name in it, so one is matched from its start.
    row.address ??= folded(email ?? "");
    return words.every((word) => row.words.includes(word) || row.address.startsWith(word));
  };
}

// Each student once, in the riskiest of their courses that passes the test. The registrar's list is
// of enrolments, so it keeps them all.
function selected(rows, choice, searched = []) {
  const found = rows.filter(testOf(choice, searched));
  const text = folded(choice.typed).trim();
  if (!text && choice.show.includes("checked")) return found;
  const seen = new Set();
  const students = found.filter(({ id }) => !seen.has(id) && seen.add(id));
  if (text) return sorted(students, ({ id }) => Number(id.toLowerCase() !== text), 1);
  return isTheList(choice) ? sorted(students, (row) => row.list.position, 1) : students;
}

const isTheList = ({ show, typed }) => !typed.trim() && (show.includes("listed") || show.includes("waiting"));
