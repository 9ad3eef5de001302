// The buttons that record a call or raise a concern, and undo it. Only a served page has them.

// The ids of what was sent and not confirmed. Trying again sends the same one, so it counts once.
const unconfirmed = new Map();
addEventListener("recorded", () => {
  const saved = new Set([...live.contacts.values(), ...live.concerns.values()].flat().map(({ id }) => id));
  unconfirmed.forEach((id, key) => saved.has(id) && unconfirmed.delete(key));
});

function say(tone, ...parts) {
  const said = document.getElementById("said");
  const close = element("button", { "aria-label": "Close", onclick: () => said.replaceChildren() }, "×");
  said.replaceChildren(element("p", { class: `notice ${tone}` }, element("span", {}, parts), close));
}

async function send(address, body, ...done) {
  try {
    await ask(address, body);
  } catch (fault) {
    if (!(fault instanceof ServerFault)) throw fault;
    say("bad", element("b", {}, "Not saved. "), fault.message, " Then try again.");
    return false;
  }
  await listen();
  say("good", ...done);
  return true;
}

const nameOf = (id) => people.get(id)?.name ?? id;

function undoButton({ id, student_id }) {
  const onclick = () => send("undo", { id }, `Undone for ${nameOf(student_id)}.`);
  return element("button", { class: "small", "data-key": `undo ${id}`, onclick }, "Undo");
}

function recordButton(student_id, what, label, followUp) {
  const onclick = async () => {
    const date = followUp?.();
    if (date && !date.reportValidity()) return;
    const entry = { student_id, what, follow_up_on: date?.value || null };
    const key = JSON.stringify(entry);
    if (!unconfirmed.has(key)) unconfirmed.set(key, crypto.randomUUID());
    entry.id = unconfirmed.get(key);
    if (!(await send("entries", entry, `Saved for ${nameOf(student_id)}: ${label}. `, undoButton(entry)))) return;
    unconfirmed.delete(key);
    if (date) date.value = "";
  };
  // The second click of a double one may land on another student's row.
  const once = (event) => event.detail > 1 || onclick();
  const name = `${label}: ${nameOf(student_id)}`;
  return element("button", { class: "small", "aria-label": name, "data-key": name, onclick: once }, label);
}

// For a row of the list.
const quickButtons = (id) =>
  !isBarred(id) && !isUnclear(id) && ["reached", "no answer"].map((what) => recordButton(id, what, OUTCOMES[what].button));

// Drawn again whenever something is recorded, apart from the date, which may be half typed.
function callPanel(id) {
  const limits = { min: visit.today, max: after(visit.today, visit.follow_up_days) };
  const date = element("input", { type: "date", ...limits });
  const buttons = element("div", { class: "buttons", role: "group", "aria-label": "Outcome" });
  const draw = () => {
    const usual = isUnclear(id) ? [LIFTING, REQUEST] : ["reached", "no answer", "referred", REQUEST];
    const offered = isBarred(id) ? [LIFTING] : usual;
    buttons.replaceChildren(...offered.map((what) => recordButton(id, what, OUTCOMES[what].button, () => date)));
  };
  const panel = element(
    "section",
    { id: "record" },
    element("h2", {}, "Record a call"),
    element("div", { class: "controls" }, element("label", {}, "Follow up on (optional) ", date), buttons),
  );
  return [panel, draw];
}

function concernPanel(id) {
  const raised = element("ul", {});
  const line = (concern) =>
    element("li", {}, `${concern.outcome}, raised on ${day(concern.date)} by ${concern.by} `, concern.is_mine && undoButton(concern));
  const panel = element(
    "section",
    { id: "record" },
    element("h2", {}, "Raise a concern"),
    aside("It goes to this student's adviser."),
    element(
      "div",
      { class: "buttons" },
      visit.kinds_of_concern.map((what) => recordButton(id, what, what)),
    ),
    raised,
  );
  const draw = () => raised.replaceChildren(...(live.concerns.get(id) ?? []).filter((it) => !it.is_undone).map(line));
  return [panel, draw];
}

// Redraw part of the page, and leave the keyboard where it was.
function keepingFocus(redraw) {
  const active = document.activeElement;
  const [key, href, section] = [active.dataset?.key, active.getAttribute("href"), active.closest("section[id]")];
  redraw();
  if (active.isConnected || !section) return;
  const others = [...section.querySelectorAll("a, button")];
  const same = others.find((it) => (key ? it.dataset.key === key : href && it.getAttribute("href") === href));
  (same ?? Object.assign(section, { tabIndex: -1 })).focus({ preventScroll: true });
}
