// Above the list, the concerns that lecturers have raised. Below it, what has come of recent calls.

// Show a section and its link only if it has something to say.
function fill(section, title, lead, headings, lines) {
  section.hidden = !lines.length;
  document.querySelector(`nav a[href='#${section.id}']`)?.toggleAttribute("hidden", !lines.length);
  section.replaceChildren(element("h2", {}, title), aside(lead), plainTable(headings, lines));
  labelCells(section.querySelector("table"));
}

const studentLink = (id, linkTo) => [element("a", { href: linkTo(id) }, nameOf(id)), isBarred(id) && tag("Do not contact", "bad")];

function drawConcerns(section, linkTo) {
  const open = [...live.concerns.keys()].filter((id) => people.has(id)).flatMap(openConcerns);
  const lines = sorted(open, ({ at }) => at, -1).map(({ student_id, outcome, course_id, date, by }) => [
    studentLink(student_id, linkTo),
    outcome,
    course_id,
    `${day(date)}, by ${by}`,
  ]);
  const lead = "Each stays here until the student is reached, for up to four weeks.";
  fill(section, "Concerns from lecturers", lead, ["Student", "Concern", "Course", "Raised"], lines);
}

// Activity is known by the day, so on the day of a call it may have come first.
function sinceTheCall(call, last, facts) {
  if (last > call.date) return element("b", {}, `Yes, last on ${day(last)}`);
  if (last === call.date) return "On the day of the call";
  return call.date >= facts.last_run ? "Too early to tell" : "No";
}

const MOST_FOLLOWED = 50;

function drawFollowUp(section, facts, linkTo, isWhole = false) {
  const today = visit?.today ?? after(facts.as_of, 1);
  const since = after(today, -facts.followed_days);
  const calls = [...people.values()].flatMap((person) => {
    const tried = contactsOf(person.id).filter(isCall);
    const last = tried.at(-1);
    if (!last || !(last.date >= since || last.follow_up_on >= since) || isBarred(person.id)) return [];
    // A missed call does not hide the conversation before it.
    const spoken = tried.findLast(({ outcome, date }) => date >= since && ["reached", "referred"].includes(outcome));
    return [{ person, last, call: spoken ?? last, due: last.follow_up_on }];
  });
  const newestFirst = sorted(calls, ({ last }) => last.date, -1);
  const ordered = sorted(newestFirst, ({ due }) => (due && due <= today ? due : null), 1);
  const words = ({ outcome, date, by }) => `${OUTCOMES[outcome].tag} ${day(date)}${by ? `, by ${by}` : ""}`;
  const lines = ordered.slice(0, isWhole ? Infinity : MOST_FOLLOWED).map(({ person, last, call, due }) => [
    studentLink(person.id, linkTo),
    [words(call), call !== last && small(words(last))],
    sinceTheCall(call, person.active_on, facts),
    sinceTheCall(call, person.handed_on, facts),
    due ? (due <= today ? tag(`Due ${day(due)}`, "bad") : day(due)) : "–",
  ]);
  const headings = ["Student", "Call", "Active since", "Handed work in since", "Follow up"];
  const lead = `Those contacted in the last four weeks, and what they had done by ${day(facts.last_run)}, in any course.`;
  fill(section, "Follow-up", lead, headings, lines);
  const onclick = () => {
    drawFollowUp(section, facts, linkTo, true);
    section.querySelectorAll("tbody tr")[lines.length].querySelector("a").focus();
  };
  if (lines.length < calls.length)
    section.append(element("button", { class: "more", onclick }, `Show all ${whole(calls.length)}`));
}
