// Each student's contacts: those that the report was written with, and those recorded on the web since.

const [REQUEST, LIFTING, UNKNOWN] = ["do not contact", "contact again", "unknown"];
const OUTCOMES = {
  reached: { button: "Reached", tag: "✓ Reached", event: "Contacted, and reached" },
  "no answer": { button: "No answer", tag: "No answer", event: "Contacted, with no answer" },
  referred: { button: "Referred", tag: "✓ Referred", event: "Contacted, and referred" },
  [REQUEST]: { button: "Do not contact", tag: "Do not contact", event: "Asked not to be contacted" },
  [LIFTING]: { button: "May be contacted", tag: "May be contacted", event: "May be contacted again" },
  [UNKNOWN]: { tag: "Outcome not understood", event: "Contacted, with an outcome that was not understood" },
};
// Each student's first row, which holds what is the student's own.
const people = new Map();
// What server.js last heard, by student. A page that is opened from disk has none.
const live = { contacts: new Map(), concerns: new Map() };

// Oldest first. The server knows best of what was recorded there, since it may have been undone.
function withLive(id, written) {
  const entries = live.contacts.get(id);
  if (!entries) return written;
  const isEntry = (one) => one.is_web && entries.some((it) => it.date === one.date && it.outcome === one.outcome);
  const all = [...written.filter((one) => !isEntry(one)), ...entries.filter((one) => !one.is_undone)];
  // As at night, a request from a file wins its day unless it is known to have been lifted.
  const isLifted = (one) =>
    written.slice(written.indexOf(one)).some(({ date, outcome }) => date === one.date && outcome === LIFTING);
  const wins = (one) => !one.is_web && written.includes(one) && [REQUEST, UNKNOWN].includes(one.outcome) && !isLifted(one);
  return sorted(all, (one) => `${one.date} ${Number(wins(one))}`, 1);
}

const contactsOf = (id) => withLive(id, people.get(id)?.contacts ?? []);
const isCall = ({ outcome }) => outcome !== LIFTING;
const stands = (kind) => (id) =>
  contactsOf(id).findLast(({ outcome }) => outcome === kind || outcome === LIFTING)?.outcome === kind;
const [isBarred, isUnclear] = [REQUEST, UNKNOWN].map(stands);

// What has come of the week's list. Once a student has been reached, a later miss changes nothing.
function outcomeSince(id, listedOn) {
  const since = contactsOf(id).filter(({ date }) => date >= listedOn);
  const last = (...outcomes) => since.findLast(({ outcome }) => outcomes.includes(outcome));
  return last("reached", "referred") ?? last("no answer");
}

const isWaiting = (id, listedOn) =>
  !isBarred(id) && !isUnclear(id) && (outcomeSince(id, listedOn)?.outcome ?? "no answer") === "no answer";

// A concern is open until someone reaches the student.
const openConcerns = (id) =>
  (live.concerns.get(id) ?? []).filter(
    (concern) =>
      !concern.is_undone &&
      !contactsOf(id).some(
        ({ outcome, date, at }) =>
          ["reached", "referred", REQUEST].includes(outcome) && (at ? at > concern.at : date > concern.date),
      ),
  );
