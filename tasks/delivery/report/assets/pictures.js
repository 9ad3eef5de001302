// The pictures of one student's activity and risk.

const ALPHABET = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
const LEVELS = ["", "1 to 4", "5 to 19", "20 or more"];
const STRIP_DAYS = 84;

// See students/activity.py.
function daysOf({ activity, days }) {
  return [...activity]
    .map((letter) => ALPHABET.indexOf(letter))
    .flatMap((pair) => [pair >> 3, pair & 7])
    .slice(0, days)
    .map((code) => ({ level: code & 3, inBreak: code >= 4 }));
}

// It stretches to its box, so its labels are set beside it as ordinary text.
function picture(width, height, label, ...shapes) {
  const box = { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none" };
  return element("svg", { ...box, role: "img", "aria-label": label }, shapes);
}

// Only activity rises from the floor. A break is a dotted stretch of the floor itself.
function activityBars(days, width, describe = () => null) {
  const first = width - days.length;
  const floor = (inBreak) =>
    days
      .map((one, i) =>
        one.inBreak === inBreak ? (days[i - 1]?.inBreak === inBreak ? "h1" : `M${first + i} 10h1`) : "",
      )
      .join("");
  const bar = ({ level }, i) =>
    level &&
    element(
      "rect",
      { x: first + i + 0.1, y: 10 - (10 * level) / 3, width: 0.8, height: (10 * level) / 3 },
      describe(i) && element("title", {}, describe(i)),
    );
  return picture(
    width,
    10,
    `Active on ${days.filter(({ level }) => level).length} of ${counted(days.length, "day")}`,
    element("path", { class: "floor", d: floor(false) }),
    element("path", { class: "pause", d: floor(true) }),
    days.map(bar),
  );
}

function strip(row) {
  const days = daysOf(row).slice(-STRIP_DAYS);
  return element("div", { class: "strip" }, activityBars(days, Math.max(days.length, 14)));
}

// A picture over a course's days, with dates along it that a phone has room for.
function overTime(kind, { start, days }, drawing, ...labels) {
  const places = [...new Set([0, 1, 2, 3].map((n) => Math.round((n * (days - 1)) / 3)))];
  const date = (n) => element("span", { style: `--at:${(n + 0.5) / days}` }, day(after(start, n)));
  return element(
    "div",
    { class: `timeline ${kind}` },
    element("div", {}, drawing, labels),
    element("div", { class: "dates" }, places.map(date)),
  );
}

function activityOverTime(course) {
  const days = daysOf(course);
  const describe = (i) => `${day(after(course.start, i))}: ${LEVELS[days[i].level]} clicks`;
  return overTime("bars", course, activityBars(days, days.length, describe));
}

// Each of `points` is [day of the course, thousandths].
function riskOverTime(course, points) {
  const places = points.map(([n, risk]) => `${n + 0.5} ${1000 - risk}`);
  const drawing = picture(
    course.days,
    1000,
    `Oldest first: ${points.map(([, risk]) => percent(risk)).join(", ")}`,
    element("path", { class: "floor", d: [0, 500, 1000].map((y) => `M0 ${y}H${course.days}`).join("") }),
    element("path", { class: "line", d: `M${places.join("L")}` }),
    element("path", { class: "dot", d: places.map((place) => `M${place}h0`).join("") }),
  );
  const scale = [100, 50, 0].map((n) => element("i", { style: `top:${100 - n}%` }, `${n}%`));
  return overTime("risks", course, drawing, scale);
}
