// Sorting, search and paging for the tables, and the small pictures in their rows.
(() => {
  "use strict";

  const collator = new Intl.Collator("en", { numeric: true });

  function svg(width, height, label, paths) {
    const make = (tag, attributes) => {
      const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
      Object.entries(attributes).forEach(([name, value]) => made.setAttribute(name, value));
      return made;
    };
    const picture = make("svg", {
      viewBox: `0 0 ${width} ${height}`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": label,
    });
    picture.append(...Object.entries(paths).map(([name, d]) => make("path", { class: name, d })));
    return picture;
  }

  // One character a day: 0 for no click, 1 to 4 for more and more, and b for a quiet day in a break.
  function strip(text) {
    const days = [...text];
    const width = Math.max(days.length, 14);
    const each = (shape) => days.map((day, i) => shape(day, i + width - days.length)).join("");
    const active = days.filter((day) => day > 0).length;
    return svg(width, 10, `Active on ${active} of the last ${days.length} days`, {
      pause: each((day, x) => (day === "b" ? `M${x} 0h1v10h-1z` : "")),
      floor: `M${width - days.length} 10H${width}`,
      bars: each((day, x) => (day > 0 ? `M${x + 0.1} 10v${-2.5 * day}h.8V10z` : "")),
    });
  }

  // Points of "days ago, probability, low, high", the last three in hundredths, oldest first.
  function trend(text) {
    const points = text.split(",").map((point) => point.split(" ").map(Number));
    const span = Math.max(points[0][0], 1);
    const at = (point, index) => `${96 - (92 * point[0]) / span} ${110 - point[index]}`;
    const along = (index) => points.map((point) => at(point, index));
    const last = points.at(-1);
    return svg(100, 120, `Oldest first: ${points.map((point) => `${point[1]}%`).join(", ")}`, {
      floor: "M0 110H100M0 10H100",
      band: `M${[...along(2), ...along(3).reverse()].join("L")}z`,
      whisker: `M${at(last, 2)}L${at(last, 3)}`,
      line: `M${along(1).join("L")}`,
      dot: `M${at(last, 1)}h0`,
    });
  }

  // Done only to rows that are shown, which is what keeps a large class quick.
  function decorate(row, labels) {
    if (row.cells[0].dataset.label) return;
    [...row.cells].forEach((cell, i) => (cell.dataset.label = labels[i]));
    row.querySelectorAll("[data-strip]").forEach((cell) => cell.prepend(strip(cell.dataset.strip)));
    row.querySelectorAll("[data-trend]").forEach((cell) => cell.prepend(trend(cell.dataset.trend)));
  }

  function sorted(rows, column, sign) {
    const key = ({ dataset, textContent }) => {
      if (dataset.v === undefined) return textContent.trim();
      return dataset.v === "" ? "" : Number(dataset.v);
    };
    const compare = (a, b) => {
      // Unknown values go last in either direction.
      if (a === "" || b === "") return (a === "") - (b === "");
      return sign * (typeof a === "number" ? a - b : collator.compare(a, b));
    };
    return rows
      .map((row) => [key(row.cells[column]), row])
      .sort(([a], [b]) => compare(a, b))
      .map(([, row]) => row);
  }

  function enliven(listing) {
    const [search, status, more, body] = ["input", "[role=status]", ".more", "tbody"].map((part) =>
      listing.querySelector(part),
    );
    const headers = [...listing.querySelectorAll("thead th")];
    const labels = headers.map((header) => header.dataset.label);
    const original = [...body.rows];
    const words = new Map();
    let limit = Number(listing.dataset.limit);

    // Figures are left out, or searching for an id would also find every row with those digits.
    function wordsOf(row) {
      if (!words.has(row)) {
        const cells = [...row.cells].filter((cell) => cell.dataset.v === undefined);
        words.set(
          row,
          cells
            .map((cell) => cell.textContent)
            .join(" ")
            .toLowerCase(),
        );
      }
      return words.get(row);
    }

    function show() {
      const wanted = search.value.trim().toLowerCase();
      let found = 0;
      for (const row of body.rows) {
        const matches = !wanted || wordsOf(row).includes(wanted);
        found += matches;
        row.hidden = !matches || found > limit;
        if (!row.hidden) decorate(row, labels);
      }
      const total = found.toLocaleString("en");
      status.textContent = found
        ? `Showing ${Math.min(found, limit).toLocaleString("en")} of ${total}`
        : "Nothing matches";
      more.textContent = `Show all ${total}`;
      more.hidden = found <= limit;
    }

    function showAll() {
      limit = Infinity;
      show();
    }

    headers.forEach((header, column) =>
      header.querySelector("button")?.addEventListener("click", () => {
        const order =
          { ascending: "descending", descending: "ascending" }[header.getAttribute("aria-sort")] ??
          header.dataset.first;
        headers.forEach((other) => other.removeAttribute("aria-sort"));
        header.setAttribute("aria-sort", order);
        body.append(...sorted(original, column, order === "ascending" ? 1 : -1));
        show();
      }),
    );
    search.addEventListener("input", show);
    more.addEventListener("click", () => {
      const next = body.querySelectorAll("tr:not([hidden])").length;
      showAll();
      // The button has gone, so the keyboard carries on from the first new row.
      Object.assign(body.querySelectorAll("tr:not([hidden])")[next], { tabIndex: -1 }).focus();
    });
    // A printed list with its end missing would leave students uncontacted.
    if ("printAll" in listing.dataset) addEventListener("beforeprint", showAll);
    search.value = query.get(listing.id) ?? "";
    show();
  }

  const query = new URLSearchParams(location.search);
  document.querySelectorAll(".listing").forEach(enliven);

  // A course's folder may have been shared alone, so it leads back only for those who came from there.
  if (query.has("from")) {
    const back = Object.assign(document.createElement("a"), {
      href: "../../index.html",
      textContent: "← All courses",
    });
    document.querySelector("nav").prepend(back);
  }
})();
