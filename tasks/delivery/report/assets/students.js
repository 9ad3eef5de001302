// A page's table of students, with its tiles and filters.

const PAGE_ROWS = 25;
// More rows than this would take the browser seconds to lay out.
const MOST_AT_ONCE = 500;
const CAME_BACK = {
  worse: "Back, as things got worse",
  "no answer": "Back after no answer",
  "not contacted": "Back, as nobody called",
  "not yet enrolled": "Back, as not yet enrolled",
};

// `known` says what the page's rows have. `linkTo` gives the address of a student's own view.
function columnsOf(facts, isCourse, known, linkTo, coursesOf) {
  const outcome = (row) => {
    const call = row.list && outcomeSince(row.id, facts.listed_on);
    return call && tag(`${OUTCOMES[call.outcome].tag} ${day(call.date)}`);
  };
  const who = (row, choice) => [
    element("a", { href: linkTo(row.id) }, row.name ?? row.id),
    small(row.name && row.id),
    small(choice.typed.trim() && people.get(row.id).former && `formerly ${people.get(row.id).former}`),
    small((isTheList(choice) || choice.typed.trim()) && known.caseloads && row.caseload && `Caseload ${row.caseload}`),
    row.is("withdrawn") && tag("Withdrawn", "bad"),
    isBarred(row.id) && tag(OUTCOMES[REQUEST].tag, "bad"),
    !isBarred(row.id) && isUnclear(row.id) && tag(OUTCOMES[UNKNOWN].tag, "bad"),
    outcome(row),
  ];
  const course = (row) => {
    const others = coursesOf(row.id).filter((other) => other !== row && other.is("enrolled"));
    return [
      row.course,
      small(row.title),
      small(others.length && `also ${others.map((other) => other.course).join(", ")}`),
      Object.hasOwn(facts.held, row.course) && tag(`Scores from ${day(facts.held[row.course])}`, "bad"),
    ];
  };
  const why = (row, choice) => {
    if (row.standing) return row.standing;
    if (choice.show.includes("checked") && row.check) return row.check;
    const isNow = isTheList(choice);
    const lines = (isNow && row.list.why_now) || row.reasons;
    return [
      lines?.length
        ? bullets(lines)
        : small(isNow && row.list.why_now ? "The reason for listing them no longer holds." : "No warning sign stands out."),
      isNow && row.list.came_back && tag(CAME_BACK[row.list.came_back]),
      isNow && row.last > facts.listed_on && tag("Active since the list was made"),
      !isNow && row.list && tag("On the list"),
    ];
  };
  const scored = (draw) => (row) => !row.standing && draw(row);
  const activity = (row) => [strip(row), element("small", {}, lastActive(row, facts.quiet_days))];
  const number = (key) => ({ key, draw: (row) => String(key(row) ?? ""), first: 1 });
  return {
    priority: { label: "Priority", ...number((row) => row.list?.position), when: isTheList },
    rank: { label: "Rank", ...number((row) => row.rank), when: (choice) => isCourse && known.chances && !isTheList(choice) },
    student: { label: "Student", key: (row) => row.name ?? row.id, draw: who, first: 1 },
    course: { label: "Course", key: (row) => row.course, draw: course, first: 1, when: () => !isCourse },
    risk: {
      label: riskLabel(known.chances),
      key: (row) => (known.chances ? row.risk : row.rank && (row.rank - 1) / row.of),
      draw: scored(riskWithChange),
      first: known.chances ? -1 : 1,
    },
    activity: { label: "Activity", key: (row) => row.silent, draw: scored(activity), first: -1 },
    withdraw: {
      label: "May withdraw in 28 days",
      key: (row) => row.withdraw,
      draw: scored((row) => percent(row.withdraw)),
      first: -1,
      when: () => isCourse && known.withdrawals,
    },
    why: { label: "Why", draw: why },
    call: {
      label: "Record a call",
      draw: (row) => element("div", { class: "buttons" }, quickButtons(row.id)),
      when: (choice) => Boolean(visit) && !isCourse && isTheList(choice),
    },
  };
}

function drawStudents(section, rows, facts, linkTo) {
  const isCourse = "course" in section.dataset;
  const [title, search, status, filters, table, more] = [
    "h2",
    "input",
    "[role=status]",
    ".filters",
    "table",
    ".more",
  ].map((part) => section.querySelector(part));
  const has = (trait) => rows.some((row) => row.is(trait));
  const usual = !isCourse && has("listed") ? ["listed"] : has("enrolled") ? ["enrolled"] : [];
  const known = {
    caseloads: rows.some((row) => row.caseload !== rows[0].caseload),
    chances: rows.some((row) => row.risk != null),
    withdrawals: rows.some((row) => row.withdraw != null),
    work: has("work_known"),
  };
  const searched = [!isCourse && "course", known.caseloads && "caseload"].filter(Boolean);
  const columns = columnsOf(facts, isCourse, known, linkTo, (id) => byStudent.get(id));
  const byStudent = new Map();
  rows.forEach((row) => byStudent.get(row.id)?.push(row) ?? byStudent.set(row.id, [row]));
  let choice = savedChoice(usual);

  function choose(changes) {
    choice = { ...choice, limit: 0, ...changes };
    saveChoice(choice);
    draw();
  }

  function tile(label, preset) {
    const tileChoice = { ...UNFILTERED, ...preset };
    const onclick = () => {
      choose(tileChoice);
      if (table.getBoundingClientRect().top > innerHeight * 0.7) section.scrollIntoView();
    };
    const count = element("b", {}, whole(selected(rows, tileChoice).length));
    if (preset.show?.includes("waiting"))
      addEventListener("recorded", () => (count.textContent = whole(selected(rows, tileChoice).length)));
    const button = element("button", { onclick }, count, " ", label);
    const same = (name) => String(choice[name]) === String(tileChoice[name]);
    return [button, () => (button.ariaPressed = ["show", "risk", "course", "typed"].every(same))];
  }

  const without = (trait) => ({ show: choice.show.filter((name) => name !== trait) });

  function checkbox(trait) {
    const onchange = () => choose({ ...(box.checked ? turningOn(trait, choice) : without(trait)), sort: "" });
    const box = element("input", { type: "checkbox", onchange });
    return [element("label", {}, box, FILTERS[trait]), () => (box.checked = choice.show.includes(trait))];
  }

  function menu(name, label, options, changes) {
    const onchange = () => choose(changes(select.value));
    const items = options.map(([value, text]) => element("option", { value }, text));
    const select = element("select", { "aria-label": label, onchange }, items);
    return [select, () => (select.value = choice[name])];
  }

  // Each control is [its element, a function that makes it show the choice].
  const tiles = [
    isCourse
      ? tile("on this week's list", { show: ["listed"] })
      : tile("still to contact", { show: ["waiting"] }),
    !isCourse && tile("for the registrar", { show: ["checked"] }),
    known.chances
      ? tile(`at ${HIGH_RISK}% risk or more`, { risk: HIGH_RISK })
      : tile("in the riskiest tenth", { show: ["riskiest"] }),
    tile("gone quiet", { show: ["quiet"] }),
    known.work && tile("missed work", { show: ["missed"] }),
    isCourse && tile("never active", { show: ["never"] }),
    tile("enrolled now", { show: ["enrolled"] }),
  ].filter(Boolean);
  const running = new Set(rows.filter((row) => row.is("enrolled")).map((row) => row.course));
  const courses = [...running].sort(collator.compare).map((id) => [id, id]);
  const risks = [30, HIGH_RISK, 70, 90].map((n) => [n, `Risk of ${n}% or more`]);
  const offered = { waiting: !isCourse, riskiest: !known.chances, missed: known.work };
  const controls = [
    known.chances &&
      menu("risk", "Risk", [[0, "Any risk"], ...risks], (risk) => ({ ...without("withdrawn"), risk: Number(risk) })),
    !isCourse && menu("course", "Course", [["", "Any course"], ...courses], (course) => ({ course })),
    ...Object.keys(FILTERS)
      .filter((trait) => offered[trait] ?? true)
      .map(checkbox),
  ].filter(Boolean);

  function heading([name, { label, key, first }]) {
    const sign = { [name]: 1, [`-${name}`]: -1 }[choice.sort];
    const onclick = () => {
      choose({ sort: (sign ? -sign : first) > 0 ? name : `-${name}` });
      table.querySelector(`thead .${name}-cell button`).focus();
    };
    const order = sign && (sign > 0 ? "ascending" : "descending");
    const words = name === "why" && isTheList(choice) ? "Why now" : label;
    return element(
      "th",
      { scope: "col", class: `${name}-cell`, "aria-sort": order },
      key ? element("button", { onclick }, words) : words,
    );
  }

  function draw(isPrinting = false) {
    const shown = Object.entries(columns).filter(([, { when }]) => when?.(choice) ?? true);
    const [, by] = shown.find(([name]) => name === choice.sort.replace("-", "")) ?? [];
    const matches = selected(rows, choice, searched);
    const found = by?.key ? sorted(matches, by.key, choice.sort.startsWith("-") ? -1 : 1) : matches;
    const isSearch = Boolean(choice.typed.trim());
    const isChecks = !isSearch && choice.show.includes("checked");
    // Paper has no button to show the rest.
    const limit = isPrinting ? Infinity : choice.limit || PAGE_ROWS;
    const cell =
      (row) =>
      ([name, column]) =>
        element(
          name === "student" ? "th" : "td",
          { class: `${name}-cell`, scope: name === "student" && "row", "data-label": column.label },
          column.draw(row, choice),
        );
    const line = (row) => element("tr", { class: row.standing && "idle" }, shown.map(cell(row)));
    table.tHead.replaceChildren(element("tr", {}, shown.map(heading)));
    table.tBodies[0].replaceChildren(...found.slice(0, limit).map(line));
    table.hidden = !found.length;

    const count = counted(found.length, isChecks ? "enrolment" : "student");
    const terms = [
      ...choice.show.map((name) => FILTERS[name].toLowerCase()),
      choice.risk && `risk of ${choice.risk}% or more`,
      choice.course,
    ].filter(Boolean);
    const scope = isSearch
      ? `found among all ${whole(byStudent.size)}`
      : terms.join(", ") || "including those who have left or finished";
    status.textContent = `${found.length > limit ? `First ${whole(limit)} of ` : ""}${count}${isSearch ? " " : ": "}${scope}`;
    title.textContent = isTheList(choice) ? "Whom to contact" : isChecks ? "For the registrar" : "Students";
    section.querySelector("#about-the-list")?.toggleAttribute("hidden", has("listed") && !isTheList(choice));
    const next = Math.min(found.length, limit + MOST_AT_ONCE);
    more.textContent = next === found.length ? `Show all ${whole(next)}` : `Show ${MOST_AT_ONCE} more`;
    more.hidden = found.length <= limit;
    more.onclick = () => {
      choose({ limit: next });
      table.tBodies[0].rows[limit].querySelector("a").focus();
    };
    filters.hidden = isSearch;
    if (search.value !== choice.typed) search.value = choice.typed;
    [...tiles, ...controls].forEach(([, update]) => update());
  }

  // With nobody scored, "0 gone quiet" would read as good news.
  if (rows.some((row) => !row.standing))
    document.querySelector(".tiles").append(...tiles.map(([button]) => button));
  filters.append(...controls.map(([control]) => control));
  search.oninput = () => choose({ typed: search.value, sort: "" });
  search.onkeydown = ({ key }) => {
    if (key === "Enter" && table.tBodies[0].rows.length === 1) table.querySelector("tbody a").click();
  };
  addEventListener("beforeprint", () => draw(!section.closest("[hidden]")));
  addEventListener("afterprint", () => draw());
  addEventListener("recorded", () => keepingFocus(draw));
  // A link within the page starts an entry of the history, which needs the choice too.
  addEventListener("hashchange", () => saveChoice(choice));
  draw();
}
