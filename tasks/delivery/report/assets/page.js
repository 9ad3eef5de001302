// Starting a page, and moving between it and the view of a student.

// A report may be opened long after it was written, and only the reader's clock can tell.
function warnOfAge(notice) {
  const scored = notice.dataset.scored;
  const days = Math.floor((Date.now() - new Date(`${scored}T00:00`)) / DAY);
  if (days < 2) return;
  notice.append(
    element("b", {}, `These scores are ${counted(days, "day")} old.`),
    ` They are from ${fullDay(scored)}. Look for a newer report, or tell whoever runs stillhere.`,
  );
  notice.hidden = false;
  document.getElementById("sound")?.classList.remove("good");
}

function followAddress(rows, facts) {
  const [page, view] = ["page", "student"].map((id) => document.getElementById(id));
  let left = null;

  async function show() {
    const address = location.hash;
    const id = new URLSearchParams(address.slice(1)).get("student");
    if (id === null) {
      if (view.hidden) return;
      [page.hidden, view.hidden] = [false, true];
      if (left?.address === address) {
        left.link?.focus({ preventScroll: true });
        scrollTo(0, left.top);
      } else document.getElementById(address.slice(1))?.scrollIntoView();
      return;
    }
    const row = rows.find((one) => one.id === id);
    const student = row && (await recordOf(row));
    if (location.hash !== address) return;
    const fault = row
      ? "This student's file is missing. Copy the whole folder, with the folder students in it."
      : "No student here has that id.";
    const onclick = (event) => {
      if (!left && !(new URLSearchParams(location.search).has("back") && history.length > 1)) return;
      event.preventDefault();
      history.back();
    };
    view.replaceChildren(
      element(
        "div",
        {},
        element("a", { class: "back", href: "#students", onclick }, "← Back to the students"),
        student ? studentView(student, facts) : element("h1", { tabindex: -1 }, fault),
      ),
    );
    [page.hidden, view.hidden] = [true, false];
    view.querySelector("h1").focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  page.addEventListener("click", ({ target }) => {
    const link = target.closest("a[href^='#student=']");
    if (link) left = { address: location.hash, top: scrollY, link };
  });
  addEventListener("hashchange", show);
  addEventListener("beforeprint", () =>
    view.querySelectorAll("section > details").forEach((past) => (past.open = true)),
  );
  show();
}

(() => {
  // A folder may have been shared alone, so it leads to the front page only for those who came from there.
  const cameFromFront = new URLSearchParams(location.search).has("from");
  const front = "../../index.html";
  if (cameFromFront) document.querySelector("nav").prepend(element("a", { href: front }, "← Front page"));
  warnOfAge(document.getElementById("age"));
  document.querySelectorAll(".figures table").forEach(labelCells);
  document.querySelectorAll(".listing").forEach(enliven);

  const section = document.getElementById("students");
  if (!section) return;
  const facts = JSON.parse(document.getElementById("facts").textContent);
  const rows = readRows(facts);
  // A course's folder knows nothing of a student's other courses, and the front page does.
  const viewer = cameFromFront && "course" in section.dataset ? `${front}?back` : "";
  drawStudents(section, rows, facts, (id) => `${viewer}#${new URLSearchParams({ student: id })}`);
  followAddress(rows, facts);
})();
