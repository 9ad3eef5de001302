// Sorting, search and paging for the tables of totals.

// On a narrow screen a row is a card, in which each cell repeats its heading.
function labelCells(table) {
  const labels = [...table.tHead.rows[0].cells].map((heading) =>
    [...heading.childNodes]
      .map((part) => part.textContent)
      .join(" ")
      .trim(),
  );
  table.querySelectorAll("td").forEach((cell) => (cell.dataset.label = labels[cell.cellIndex]));
}

function enliven(listing) {
  const [search, status, more, body] = ["input", "[role=status]", ".more", "tbody"].map((part) =>
    listing.querySelector(part),
  );
  const headers = [...listing.querySelectorAll("thead th")];
  const original = [...body.rows];
  let limit = Number(listing.dataset.limit);

  function show() {
    const wanted = search.value.trim().toLowerCase();
    let found = 0;
    for (const row of body.rows) {
      const matches = row.cells[0].textContent.toLowerCase().includes(wanted);
      found += matches;
      // Paper has every row that was found.
      row.toggleAttribute("data-found", matches);
      row.hidden = !matches || found > limit;
    }
    status.textContent = found
      ? `Showing ${whole(Math.min(found, limit))} of ${whole(found)}`
      : "Nothing matches";
    more.textContent = `Show all ${whole(found)}`;
    more.hidden = found <= limit;
  }

  function sortBy(header, column) {
    const order =
      { ascending: "descending", descending: "ascending" }[header.ariaSort] ?? header.dataset.first;
    const key = ({ cells }) => {
      const { dataset, textContent } = cells[column];
      return dataset.v === undefined ? textContent.trim() : dataset.v === "" ? null : Number(dataset.v);
    };
    headers.forEach((other) => (other.ariaSort = other === header ? order : null));
    body.append(...sorted(original, key, order === "ascending" ? 1 : -1));
    show();
  }

  headers.forEach(
    (header, column) => (header.querySelector("button").onclick = () => sortBy(header, column)),
  );
  search.oninput = show;
  more.onclick = () => {
    const next = limit;
    limit = Infinity;
    show();
    // The button has gone, so the keyboard carries on from the first new row.
    Object.assign(body.querySelectorAll("tr:not([hidden])")[next], { tabIndex: -1 }).focus();
  };
  show();
}

// Unknown values go last in either direction.
function sorted(rows, key, sign) {
  const compare = (a, b) => {
    if (a == null || b == null) return (a == null) - (b == null);
    return sign * (typeof a === "number" ? a - b : collator.compare(a, b));
  };
  return rows
    .map((row) => [key(row), row])
    .sort(([a], [b]) => compare(a, b))
    .map(([, row]) => row);
}
