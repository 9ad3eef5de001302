// The view of one student, drawn from the files that students/records.py writes.

const KINDS = { a: "Assignment", q: "Quiz", e: "Exam" };
const records = new Map();

// Each of those files calls this.
function receiveStudents(students) {
  students.forEach(([person, courses]) => records.set(person.student_id, { ...person, courses }));
}

// The server gives one student at a time, and notes who looked.
async function recordOf({ id, file }) {
  if (isServed) receiveStudents([JSON.parse(await ask(`student?${new URLSearchParams({ id })}`))]);
  if (records.has(id)) return records.get(id);
  return new Promise((resolve) => {
    const done = () => resolve(records.get(id));
    document.head.append(element("script", { src: `students/${file}.js`, onload: done, onerror: done }));
  });
}

// See students/work.py.
function piecesOf({ work, titles, start }) {
  const date = (days) => (days ? after(start, Number(days)) : null);
  const names = titles?.split("\n") ?? [];
  const pieces = (work?.split(" ") ?? []).map((word, n) => {
    const [kind, due, handed, mark, state] = word.split(",");
    return { name: names[n] || (KINDS[kind] ?? "Work"), due: date(due), handed: date(handed), mark, state };
  });
  return sorted(pieces, ({ due, handed }) => due ?? handed, 1);
}

function progress({ due, handed, state }, facts) {
  if (state === "m") return tag("Missed", "bad");
  if (state === "c") return "Carried over";
  if (state === "d")
    return handed ? `Handed in ${day(handed)}${due && handed > due ? ", late" : ""}` : "Marked";
  return due > facts.as_of ? "Not due yet" : "Nothing on record";
}

function plainTable(headings, lines) {
  const row = (cells, kind) =>
    element(
      "tr",
      {},
      cells.map((cell) => element(kind, {}, cell)),
    );
  return element(
    "table",
    {},
    element("thead", {}, row(headings, "th")),
    element(
      "tbody",
      {},
      lines.map((cells) => row(cells, "td")),
    ),
  );
}

const aside = (text) => element("p", { class: "lead" }, text);
const block = (title, ...contents) => element("div", {}, element("h3", {}, title), contents);
const numbers = (...contents) => element("details", {}, element("summary", {}, "Show the dates"), contents);

// P(alive) can be high for weeks into a silence. Alone, it would be read as "doing well".
function silence({ last, silent, alive }, facts) {
  if (!last || silent < facts.quiet_days) return null;
  const [chance, low, high] = alive.map(percent);
  const range = low === high ? "" : ` (${low} to ${high})`;
  return element(
    "p",
    {},
    element("b", {}, `Not taking part for ${counted(silent, "teaching day")}. `),
    `Going by their own habit, the chance that they have not stopped for good is ${chance}${range}. `,
    "That does not mean that they are keeping up.",
  );
}

function outlook(scores, facts) {
  const { due_next: due, miss, withdraw, reasons } = scores;
  const figure = (label, ...value) => element("div", {}, element("dt", {}, label), element("dd", {}, value));
  return [
    element(
      "dl",
      { class: "outlook" },
      figure(riskLabel(scores.risk != null), riskWithChange(scores)),
      figure("Activity", lastActive(scores, facts.quiet_days)),
      due &&
        figure("Next deadline", day(due), miss != null && small(`Chance of missing it: ${percent(miss)}`)),
      withdraw != null && figure("May withdraw in 28 days", percent(withdraw)),
    ),
    reasons?.length ? bullets(reasons) : aside("No warning sign stands out."),
    silence(scores, facts),
  ];
}

function historyOf(course, facts) {
  const dated = (n) => day(after(course.start, n));
  const active = daysOf(course).flatMap(({ level }, n) => (level ? [dated(n)] : []));
  const points = (course.scored_days ?? []).map((n, i) => [n, course.risks[i]]);
  const pieces = piecesOf(course);
  const risks = points.map(([n, risk]) => [dated(n), percent(risk)]);
  const work = pieces.map((piece) => [
    piece.name,
    piece.due ? day(piece.due) : "–",
    progress(piece, facts),
    piece.mark && `${piece.mark}%`,
  ]);
  return element(
    "div",
    { class: "history" },
    element(
      "div",
      {},
      active.length
        ? block(
            `Active on ${counted(active.length, "day")}`,
            activityOverTime(course),
            numbers(element("p", {}, active.join(", "))),
          )
        : block("Activity", aside("None is on record.")),
      points.length > 0 &&
        block(
          "Chance of not passing, week by week",
          riskOverTime(course, points),
          numbers(plainTable(["Date", "Chance"], risks)),
        ),
    ),
    block(
      "Work",
      pieces.length
        ? plainTable(["Piece", "Due", "What happened", "Mark"], work)
        : aside("None is on record."),
    ),
  );
}

function courseView(course, facts) {
  const { scores, standing } = course;
  const title = [
    element("h2", {}, course.title ? `${course.course}: ${course.title}` : course.course),
    standing && tag(standing, standing.startsWith("Withdrew") ? "bad" : null),
    scores && scores.scored_on < facts.last_run && tag(`Scores from ${day(scores.scored_on)}`, "bad"),
    element("span", { class: "lead" }, `From ${fullDay(course.start)}`),
  ];
  if (course.running)
    return element(
      "section",
      {},
      element("div", { class: "course-title" }, title),
      scores && outlook(scores, facts),
      historyOf(course, facts),
    );
  return element(
    "section",
    {},
    element("details", {}, element("summary", { class: "course-title" }, title), historyOf(course, facts)),
  );
}

// An extension cannot be dialled as part of the number, and nor can the (0) in +44 (0)20.
const dialled = (phone) =>
  phone
    .replace(/(\d[\s.)]*)(\p{L}|[#,;/*]\s*\d{1,5}\s*$|\(\p{L}).*/u, "$1")
    .replace(/^(\s*\+[\d\s]+)\(0\)/, "$1")
    .replace(/[^\d+]/g, "");

function eventsOf(student) {
  const events = withLive(student.student_id, (student.events ?? []).toReversed()).toReversed();
  const words = (event) => [
    event.text ?? OUTCOMES[event.outcome].event,
    event.by && `, by ${event.by}`,
    event.follow_up_on && `. Follow up on ${day(event.follow_up_on)}`,
    event.is_mine && [" ", undoButton(event)],
  ];
  if (!events.length) return aside("Never, so far.");
  return element(
    "dl",
    { class: "terms events" },
    events.map((event) => [element("dt", {}, fullDay(event.date)), element("dd", {}, words(event))]),
  );
}

// Gives the view, and a function that redraws what a new contact changes.
function studentView(student, facts, isCourse) {
  const { student_id: id, name, email, phone, programme, faculty, former, courses } = student;
  const crm = facts.crm_url?.replaceAll("{student_id}", encodeURIComponent(id));
  const about = [
    name && `ID ${id}`,
    former && `formerly ${former}`,
    programme,
    faculty,
    phone && element("a", { href: `tel:${dialled(phone)}` }, phone),
    email && element("a", { href: `mailto:${encodeURIComponent(email).replace("%40", "@")}` }, email),
    crm && !isCourse && element("a", { href: crm, target: "_blank", rel: "noreferrer" }, "Notes and records"),
  ].filter(Boolean);
  const [running, past] = [true, false].map((state) => courses.filter((course) => course.running === state));
  const hasLeft = running.length > 0 && running.every(({ standing }) => standing?.startsWith("Withdrew"));
  const notice = (tone, text) => element("p", { class: `notice ${tone}` }, element("b", {}, text));
  const [cautions, events] = [element("div", {}), element("div", {})];
  const [panel, drawPanel] = visit ? (isCourse ? concernPanel : callPanel)(id) : [];
  const draw = () => {
    const concerns = isCourse ? [] : openConcerns(id);
    const notices = [
      isBarred(id) && notice("bad", "Do not contact: this student has asked not to be."),
      isUnclear(id) && notice("bad", "An outcome was not understood. Check that they did not ask not to be contacted."),
      ...concerns.map((it) => notice("", `${it.outcome}: raised for ${it.course_id} on ${day(it.date)}, by ${it.by}.`)),
    ];
    cautions.replaceChildren(...notices.filter(Boolean));
    events.replaceChildren(eventsOf(student));
    drawPanel?.();
  };
  draw();
  const view = [
    element("h1", { tabindex: -1 }, name ?? id),
    element(
      "p",
      { class: "lead about" },
      [...about, `As known at the end of ${fullDay(facts.as_of)}`].map((part) => element("span", {}, part)),
    ),
    cautions,
    hasLeft && notice("bad", `Withdrawn from ${running.map(({ course }) => course).join(" and ")}.`),
    !running.length && notice("", "Not in any running course."),
    panel,
    element("section", { id: "events" }, element("h2", {}, "Listed and contacted"), events),
    running.map((course) => courseView(course, facts)),
    past.length > 0 && element("h2", { class: "past" }, "Past courses"),
    past.map((course) => courseView(course, facts)),
  ];
  return [view, draw];
}
