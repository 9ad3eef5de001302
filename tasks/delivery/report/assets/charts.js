// Draws each figure's embedded description (see charts.py) with Bokeh.
(() => {
  "use strict";

  const INK = "#4a5560";
  const FONT = "system-ui, sans-serif";
  const DAY = 86400000;
  const TONES = {
    main: { colour: "#1b5e8c", dash: [], marker: "circle" },
    second: { colour: "#c2570c", dash: [7, 4], marker: "square" },
    third: { colour: "#2a7f62", dash: [2, 3], marker: "triangle" },
    fourth: { colour: "#8a4b9c", dash: [10, 3, 2, 3], marker: "diamond" },
    fifth: { colour: "#6b5b16", dash: [14, 5], marker: "inverted_triangle" },
    guide: { colour: "#8b959e", dash: [4, 4], marker: "circle" },
  };
  // Both run evenly in lightness from their palest, so they survive a grey printer.
  const RISING = ["#f2f7fb", "#d9e8f3", "#b9d5e9", "#92bddb", "#69a1ca", "#4383b4", "#246597", "#124873"];
  const DIVERGING = ["#b9540e", "#dc8a4a", "#efbf98", "#f8e6d6", "#dfecf5", "#a9cbe4", "#69a1ca", "#246597"];

  const field = (name) => ({ field: name });
  const numbers = new Intl.NumberFormat("en-GB", { maximumSignificantDigits: 3 });
  const counts = new Intl.NumberFormat("en-GB", { maximumFractionDigits: 1 });
  const dates = new Intl.DateTimeFormat("en-GB", {
    day: "numeric",
    month: "short",
    year: "numeric",
    timeZone: "UTC",
  });

  function inWords(value, axis) {
    if (axis.scale === "category") return String(value);
    if (axis.scale === "date") return dates.format(Date.parse(value));
    if (axis.scale === "percent") return `${numbers.format(value * 100)}%`;
    return (axis.scale === "count" ? counts : numbers).format(value);
  }

  // With categories down the side, a mark's length lies along x.
  const sideways = (chart) => chart.y.scale === "category" && chart.x.scale !== "category";
  const axisOf = (chart, role) => chart[role] ?? (sideways(chart) ? chart.x : chart.y);

  // Each of a layer's points as [where it is, what it shows].
  function readings(chart, { columns }) {
    const say = (role, i) => inWords(columns[role][i], axisOf(chart, role));
    const [place, size] = sideways(chart) ? ["y", "x"] : ["x", "y"];
    return columns[place].map((_, i) => {
      if (columns.value) return [`${say("x", i)}, ${say("y", i)}`, say("value", i)];
      return [say(place, i), columns.low ? `${say("low", i)} to ${say("high", i)}` : say(size, i)];
    });
  }

  function range(chart, role) {
    const { scale, start, end } = chart[role];
    if (scale !== "category")
      return new Bokeh.DataRange1d({
        start: start ?? NaN,
        end: end ?? NaN,
        range_padding: chart.value || role === "x" ? 0.03 : 0.1,
      });
    const factors = [...new Set(chart.layers.flatMap((layer) => layer.columns[role].map(String)))];
    return new Bokeh.FactorRange({ factors: role === "y" ? factors.reverse() : factors });
  }

  function source(chart, layer) {
    const data = {
      reading: readings(chart, layer).map(([place, size]) => `${layer.label}, ${place}: ${size}`),
    };
    for (const [role, values] of Object.entries(layer.columns)) {
      const convert = { date: Date.parse, category: String }[axisOf(chart, role).scale] ?? Number;
      data[role] = values.map((value) => convert(value));
    }
    return new Bokeh.ColumnDataSource({ data });
  }

  // The distance between neighbouring bars or cells.
  function pitch(axis, values) {
    if (axis.scale === "category") return 1;
    if (axis.scale === "date") return 7 * DAY;
    const sorted = [...new Set(values)].sort((a, b) => a - b);
    return sorted.length > 1 ? Math.min(...sorted.slice(1).map((value, i) => value - sorted[i])) : 1;
  }

  function shades(chart) {
    const values = chart.layers.flatMap((layer) => layer.columns.value ?? []);
    const low = chart.value.start ?? Math.min(...values);
    const high = chart.value.end ?? Math.max(...values);
    return { low, high, palette: low < 0 && low === -high ? DIVERGING : RISING };
  }

  function addMark(plot, chart, layer) {
    const { colour, dash, marker } = TONES[layer.tone];
    const shared = { source: source(chart, layer) };
    const [x, y, low, high] = ["x", "y", "low", "high"].map(field);
    const stroke = {
      line_color: colour,
      line_width: layer.tone === "guide" ? 1 : 2.2,
      line_dash: dash,
      ...shared,
    };
    const cell = () => ({
      x,
      y,
      width: pitch(chart.x, layer.columns.x),
      height: pitch(chart.y, layer.columns.y),
      ...shared,
    });
    const marks = {
      line: () => plot.line({ x, y, ...stroke }),
      step: () => plot.step({ x, y, mode: "after", ...stroke, line_dash: [], line_width: 1.3 }),
      band: () => plot.varea({ x, y1: low, y2: high, fill_color: colour, fill_alpha: 0.16, ...shared }),
      points: () => plot.scatter({ x, y, marker, size: 7, color: colour, ...shared }),
      whiskers: () => {
        const ends = sideways(chart)
          ? { x0: low, x1: high, y0: y, y1: y }
          : { x0: x, x1: x, y0: low, y1: high };
        return plot.segment({ ...ends, line_color: "#1d2730", line_width: 1.2, ...shared });
      },
      bars: () => {
        const fill = { fill_color: colour, fill_alpha: 0.8, line_color: null, ...shared };
        if (layer.tone !== "main")
          Object.assign(fill, { hatch_pattern: "/", hatch_color: "white", hatch_scale: 8 });
        return sideways(chart)
          ? plot.hbar({ y, right: x, height: 0.7, ...fill })
          : plot.vbar({ x, top: y, width: 0.8 * pitch(chart.x, layer.columns.x), ...fill });
      },
      cells: () => {
        const transform = new Bokeh.LinearColorMapper(shades(chart));
        return plot.rect({
          ...cell(),
          fill_color: { field: "value", transform },
          line_color: "white",
          line_width: 0.5,
        });
      },
      star: () =>
        plot.scatter({ x, y, marker: "star", size: 15, fill_color: "white", line_color: "black", ...shared }),
    };
    return marks[layer.mark]();
  }

  function addCellValues(plot, chart, layer) {
    const labelled = source(chart, layer);
    const { low, high, palette } = shades(chart);
    const depth = (value) => (palette === DIVERGING ? Math.abs(value) / high : (value - low) / (high - low));
    labelled.set(
      "text",
      layer.columns.value.map((value) => value.toFixed(1).replace("-0.0", "0.0").replace("-", "−")),
    );
    labelled.set(
      "ink",
      layer.columns.value.map((value) => (depth(value) >= 0.75 ? "white" : "black")),
    );
    plot.text({
      x: field("x"),
      y: field("y"),
      text: field("text"),
      text_color: field("ink"),
      source: labelled,
      text_align: "center",
      text_baseline: "middle",
      text_font: FONT,
      text_font_size: "10px",
    });
  }

  function styleAxis(axis, { label, scale }) {
    axis.setv({
      axis_label: label || null,
      axis_label_text_font: FONT,
      axis_label_text_font_style: "normal",
      axis_label_text_font_size: "12px",
      axis_label_text_color: INK,
      axis_line_color: "#c5ccd3",
      major_label_text_font: FONT,
      major_label_text_font_size: "11px",
      major_label_text_color: INK,
      major_tick_line_color: "#c5ccd3",
      minor_tick_line_color: null,
      major_tick_in: 0,
    });
    if (scale === "number") axis.formatter = new Bokeh.BasicTickFormatter({ use_scientific: false });
    if (scale === "percent") axis.formatter = new Bokeh.NumeralTickFormatter({ format: "0.[00]%" });
    if (scale === "count")
      axis.setv({
        formatter: new Bokeh.NumeralTickFormatter({ format: "0,0" }),
        ticker: new Bokeh.BasicTicker({ min_interval: 1 }),
      });
  }

  // Bokeh's own ticks may leave a phone one date. These fall on the data's, ending with the last.
  function tickDates(axis, chart, most) {
    const days = [...new Set(chart.layers.flatMap((layer) => layer.columns.x))].sort().reverse();
    const step = Math.max(1, Math[days.length > 20 ? "floor" : "ceil"]((days.length - 1) / (most - 1)));
    const ticks = days
      .filter((_, i) => i % step === 0)
      .map(Date.parse)
      .reverse();
    const labels = ticks.map((tick) => [tick, dates.format(tick).replace(/ \d+$/, "")]);
    axis.setv({ ticker: new Bokeh.FixedTicker({ ticks }), major_label_overrides: new Map(labels) });
  }

  // On a phone, a long name on one line would leave no room for its bar.
  function wrapNames(chart) {
    const wrapped = (name) => String(name).replace(/^(?=.{25})(.{1,24}) /, "$1\n");
    chart.layers.forEach(({ columns }) => (columns.y = columns.y.map(wrapped)));
  }

  function plotOf(chart, isNarrow) {
    if (isNarrow && sideways(chart)) wrapNames(chart);
    const type = ({ scale }) => (scale === "date" ? "datetime" : "auto");
    const [xRange, yRange] = [range(chart, "x"), range(chart, "y")];
    const grid = chart.x.scale === "category" && chart.y.scale === "category";
    const plot = Bokeh.Plotting.figure({
      x_range: xRange,
      y_range: yRange,
      x_axis_type: type(chart.x),
      y_axis_type: type(chart.y),
      height: yRange.factors
        ? Math.max(250, (isNarrow && !chart.value ? 30 : 22) * yRange.factors.length + (grid ? 150 : 60))
        : 250,
      sizing_mode: "stretch_width",
      tools: [],
      toolbar_location: null,
      outline_line_color: null,
      min_border_right: 24,
      context_menu: null,
    });
    styleAxis(plot.xaxes[0], chart.x);
    styleAxis(plot.yaxes[0], chart.y);
    // Long labels leave sideways bars little room at any width.
    if ((isNarrow || sideways(chart)) && !xRange.factors) {
      plot.xaxes[0].ticker.desired_num_ticks = isNarrow && sideways(chart) && !chart.value ? 2 : 4;
      plot.xaxes[0].major_label_policy = new Bokeh.NoOverlap();
    }
    if (xRange.factors?.join("").length > 36) plot.xaxes[0].major_label_orientation = 0.9;
    if (chart.x.scale === "date") tickDates(plot.xaxes[0], chart, isNarrow ? 4 : 6);
    plot.xgrid.grid_line_color = sideways(chart) ? "#e9edf0" : null;
    plot.ygrid.grid_line_color = sideways(chart) || chart.value ? null : "#e9edf0";
    const drawn = chart.layers.map((layer) => [layer, addMark(plot, chart, layer)]);
    if (grid) addCellValues(plot, chart, chart.layers[0]);
    const renderers = drawn
      .filter(([{ mark }]) => ["line", "bars", "points", "cells"].includes(mark))
      .map(([, drawing]) => drawing);
    plot.add_tools(new Bokeh.HoverTool({ tooltips: "@reading", renderers }));
    return plot;
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  // Bokeh's own legend covers the data on a phone. This one wraps, and a screen reader can read it.
  function legend(chart) {
    const items = [];
    if (chart.value) {
      const { low, high, palette } = shades(chart);
      const ramp = element("i", { className: "ramp" });
      ramp.style.background = `linear-gradient(to right, ${palette})`;
      items.push(
        element(
          "li",
          {},
          `${chart.value.label}: ${inWords(low, chart.value)}`,
          ramp,
          inWords(high, chart.value),
        ),
      );
    }
    const named = chart.layers.filter(({ label, mark }) => label && mark !== "cells");
    for (const { mark, tone, label } of named.length === 1 && named[0].mark === "bars" ? [] : named) {
      const key = element("i", { className: `key ${mark} ${tone}` });
      key.style.color = TONES[tone].colour;
      if (mark === "line")
        key.innerHTML = `<svg><path d="M0 1.5H40" stroke-dasharray="${TONES[tone].dash}"/></svg>`;
      items.push(element("li", {}, key, label));
    }
    return element("ul", { className: "legend" }, ...items);
  }

  function numbersTable(chart) {
    const layers = chart.layers.filter(({ label, tone }) => label && tone !== "guide");
    const columns = layers.map((layer) => new Map(readings(chart, layer)));
    const places = [...new Set(columns.flatMap((column) => [...column.keys()]))];
    // One layer's dates may fall between another's.
    if (chart.x.scale === "date") {
      const days = layers.flatMap((layer) => layer.columns.x).sort();
      places.splice(0, Infinity, ...new Set(days.map((date) => inWords(date, chart.x))));
    }
    const corner = chart.value
      ? `${chart.x.label}, ${chart.y.label}`
      : (sideways(chart) ? chart.y : chart.x).label;
    const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
    return element(
      "table",
      {},
      element("thead", {}, row("th", [corner, ...layers.map(({ label }) => label)])),
      element(
        "tbody",
        {},
        ...places.map((place) => row("td", [place, ...columns.map((column) => column.get(place) ?? "")])),
      ),
    );
  }

  async function draw(figure) {
    const chart = JSON.parse(figure.querySelector("script").textContent);
    const [frame, details] = [figure.querySelector(".plot"), figure.querySelector("details")];
    frame.before(legend(chart));
    details.addEventListener("toggle", () => details.lastElementChild.append(numbersTable(chart)), {
      once: true,
    });
    const view = await Bokeh.Plotting.show(plotOf(chart, (frame.clientWidth || innerWidth) < 420), frame);
    // A live plot keeps its width on screen, so paper gets a picture that can shrink to fit.
    addEventListener("beforeprint", () =>
      figure.querySelector(".picture").replaceChildren(view.export().canvas),
    );
    figure.dataset.drawn = "";
  }

  addEventListener("load", async () => {
    Bokeh.logger.set_level("warn");
    for (const figure of document.querySelectorAll("figure.chart")) {
      // Yield between charts, so that the table answers at once.
      await new Promise((resolve) => setTimeout(resolve));
      await draw(figure);
    }
  });
})();
