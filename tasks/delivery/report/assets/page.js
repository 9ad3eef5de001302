// Starting a page, and moving between it and the view of a student.

// A report may be opened long after it was written, and only the reader's clock can tell.
function warnOfAge(notice) {
  const { scored, run } = notice.dataset;
  const date = scored || run;
  const days = Math.floor((Date.now() - new Date(`${date}T00:00`)) / DAY);
  if (days < 2) return;
  const [subject, source] = scored ? ["These scores are", "The newest are"] : ["This report is", "It is"];
  notice.append(
    element("b", {}, `${subject} ${counted(days, "day")} old.`),
    ` ${source} from ${fullDay(date)}. Look for a newer report, or tell whoever runs stillhere.`,
  );
  notice.hidden = false;
  document.getElementById("sound")?.classList.remove("good");
}

function followAddress(facts, isCourse) {
  const [page, view] = ["page", "student"].map((id) => document.getElementById(id));
  let left = null;
  let redraw = null;

  async function show() {
    const address = location.hash;
    const id = new URLSearchParams(address.slice(1)).get("student");
    if (id === null) {
      if (view.hidden) return;
      [page.hidden, view.hidden] = [false, true];
      if (left?.address !== address) return document.getElementById(address.slice(1))?.scrollIntoView();
      // The browser moves the focus to the address's section after this, and the row may have been redrawn.
      const { section, href, top } = left;
      setTimeout(() => {
        const link = [...section.querySelectorAll("a")].find((each) => each.getAttribute("href") === href);
        (link ?? Object.assign(section, { tabIndex: -1 })).focus({ preventScroll: true });
        scrollTo(0, top);
      });
      return;
    }
    const row = people.get(id);
    let fault = row
      ? "This student's file is missing. Copy the whole folder, with the folder students in it."
      : "No student here has that id.";
    const student = row && (await recordOf(row).catch((error) => void (fault = error.message)));
    if (location.hash !== address) return;
    let contents = element("h1", { tabindex: -1 }, fault);
    if (student) [contents, redraw] = studentView(student, facts, isCourse);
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
        contents,
      ),
    );
    [page.hidden, view.hidden] = [true, false];
    view.querySelector("h1").focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  page.addEventListener("click", ({ target }) => {
    const link = target.closest("a[href^='#student=']");
    if (link) 
      left = { address: location.hash, top: scrollY, section: link.closest("section"), href: link.getAttribute("href") };
  });
  addEventListener("hashchange", show);
  addEventListener("recorded", () => redraw && keepingFocus(redraw));
  addEventListener("beforeprint", () =>
    view.querySelectorAll("section > details").forEach((past) => (past.open = true)),
  );
  show();
}

(async () => {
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
  const isCourse = "course" in section.dataset;
  // Nobody is shown before it is known whether they have just asked not to be contacted.
  if (isServed) await connect();
  // A course's folder knows nothing of a student's other courses, and the front page does.
  const viewer = cameFromFront && isCourse ? `${front}?back` : "";
  const linkTo = (id) => `${viewer}#${new URLSearchParams({ student: id })}`;
  drawStudents(section, rows, facts, linkTo);
  if (!isCourse) {
    const draw = () => {
      drawConcerns(document.getElementById("concerns"), linkTo);
      drawFollowUp(document.getElementById("follow-up"), facts, linkTo);
    };
    draw();
    addEventListener("recorded", () => keepingFocus(draw));
  }
  followAddress(facts, isCourse);
})();
