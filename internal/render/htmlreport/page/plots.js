// The plots of an open row, and what the plot of cores shares with them. Their logarithms are to base 2.

const plotArea = { left: 46, right: 348, top: 16, bottom: 146 };

class Plot {
  constructor(parent, label) {
    this.svg = parent.appendChild($("#plot").content.firstChild.cloneNode());
    this.svg.setAttribute("viewBox", "0 0 360 168");
    this.svg.ariaLabel = label;
  }

  // add draws a shape. Its text is its tooltip, unless it is text itself.
  add(tag, attributes, text, parent = this.svg) {
    const shape = parent.appendChild(document.createElementNS(this.svg.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
    if (tag === "text" || tag === "title") shape.append(text);
    else if (text) this.add("title", {}, text, shape);
  }

  // axis draws the grid for logarithms from low to high, and returns their position.
  axis(vertical, low, high, format, left = plotArea.left) {
    const { right, top, bottom } = plotArea;
    const [from, to] = vertical ? [bottom, top] : [left, right];
    const position = (log) => from + ((to - from) * (log - low)) / (high - low);
    for (const tick of ticks(low, high)) {
      const at = position(Math.log2(tick));
      this.add("line", { class: "grid", ...(vertical ? { x1: left, x2: right, y1: at, y2: at } : { x1: at, x2: at, y1: top, y2: bottom }) });
      const text = format(tick).replace(/\.0+(?!\d)/, "");
      this.add("text", vertical ? { x: left - 4, y: at + 3.5, "text-anchor": "end" } : { x: at, y: bottom + 14, "text-anchor": "middle" }, text);
    }
    return position;
  }
}

// ticks returns at most seven round numbers whose logarithms are from low to high.
function ticks(low, high) {
  const decades = (high - low) * Math.log10(2);
  const factors = decades < 0.6 ? [1, 1.5, 2, 3, 4, 6, 8] : decades < 2 ? [1, 2, 5] : [1];
  const all = [];
  for (let power = 0; power < 20; power += Math.ceil(decades / 7)) all.push(...factors.map((factor) => factor * 10 ** power));
  return all.filter((tick) => Number.isInteger(tick) && Math.log2(tick) >= low && Math.log2(tick) <= high);
}

// distributionPlot shows the time beside the runs, since a tail too thin to see may hold most of it.
function distributionPlot(parent, { buckets, p50, p90, p99 }, count) {
  const percentiles = [["p50", p50], ["p90", p90], ["p99", p99]];
  const figures = percentiles.map(([name, ns]) => `${name} ${duration(ns)}`).join(", ");
  const known = sum(buckets.map(([, runs]) => runs));
  const part = known < count ? `, of only ${integer(known)} of its ${plural(count, "run")}` : "";
  const plot = new Plot(panel(parent, "distribution", "Length of a run", `${figures}${part}. Bars count the runs, and the line adds up their time.`), figures);

  // A bucket is an eighth of a power of two. A bar is a power of two of buckets, so that none has more than another.
  const bucketOf = (ns) => {
    const power = Math.floor(Math.log2(Math.max(1, ns)));
    return 8 * power + Math.floor((8 * Math.max(1, ns)) / 2 ** power) - 8;
  };
  const floorOf = (bucket) => 2 ** Math.floor(bucket / 8) * (1 + (bucket % 8) / 8);
  const used = buckets.map(([ns]) => bucketOf(ns));
  const [least, most] = [used.reduce((a, b) => Math.min(a, b)), used.reduce((a, b) => Math.max(a, b))];
  const width = 2 ** Math.max(0, Math.ceil(Math.log2((most - least + 1) / 48)));
  const first = Math.max(0, Math.floor(least / width) - 4);
  const bars = indices(Math.floor(most / width) + 5 - first).map((n) => ({ from: floorOf((first + n) * width), to: floorOf((first + n + 1) * width), runs: 0, time: 0 }));
  buckets.forEach(([, runs], n) => {
    const bar = bars[Math.floor(used[n] / width) - first];
    bar.runs += runs;
    bar.time += (runs * (floorOf(used[n]) + floorOf(used[n] + 1))) / 2;
  });

  const { top, bottom } = plotArea;
  const x = plot.axis(false, Math.log2(bars[0].from), Math.log2(bars.at(-1).to), duration, 14);
  const [mostRuns, mostTime] = ["runs", "time"].map((of) => Math.max(1, ...bars.map((bar) => bar[of])));
  const points = [];
  for (const bar of bars) {
    const [x0, x1] = [x(Math.log2(bar.from)), x(Math.log2(bar.to))];
    const height = Math.max(2, ((bottom - top) * bar.runs) / mostRuns);
    const about = `${plural(bar.runs, "run")} of ${duration(bar.from)} to ${duration(bar.to)}, about ${duration(bar.time)} in all`;
    if (bar.runs > 0) plot.add("rect", { class: "mark", x: x0, y: bottom - height, width: x1 - x0 - 0.5, height }, about);
    const y = bottom - ((bottom - top) * Math.max(0, bar.time)) / mostTime;
    points.push(x0, y, x1, y);
  }
  plot.add("polyline", { class: "line", points: points.join(" ") });
  let labeled = -Infinity;
  for (const [name, ns] of percentiles) {
    const at = x(Math.log2(Math.max(1, ns)));
    plot.add("line", { class: "guide", x1: at, x2: at, y1: top - 2, y2: bottom });
    if (at - labeled < 22) continue;
    plot.add("text", { x: at, y: top - 5, "text-anchor": "middle" }, name);
    labeled = at;
  }
}

// growthPlot shows the mean run of each class of sizes, and the longest runs that have a size.
function growthPlot(parent, { sizes, growth, finding }, inputRows) {
  const { inputs } = data;
  const sized = inputRows.filter((at) => inputs.size[at] > 0 && inputs.max[at] > 0)
    .map((at) => ({ at, size: Math.log2(inputs.size[at]), time: Math.log2(inputs.max[at]) }));
  const verdict = strings[finding ?? 0];
  const legend = `${growth ? "Dashes are linear. " : ""}Dots are typical runs${sized.length ? ", and rings the longest" : ""}.`;
  const plot = new Plot(panel(parent, "growth", "Wall time against size", `${verdict} ${legend}`), verdict);

  const [x, y] = ["size", "time"].map((of) => {
    const logs = [...sizes, ...sized].map((point) => point[of]);
    return plot.axis(of === "time", Math.min(...logs) - 0.7, Math.max(...logs) + 0.7, of === "time" ? duration : (n) => scaled(n, ["", "k", "M", "G", "T"]));
  });
  const most = Math.max(...sizes.map(({ count }) => count));
  for (const { size, time, count } of sizes) {
    const about = `${plural(count, "run")} of about size ${integer(Math.round(2 ** size))} and ${duration(2 ** time)}`;
    plot.add("circle", { class: "mark", cx: x(size), cy: y(time), r: 2.5 + 4 * Math.sqrt(count / most) }, about);
  }
  for (const { at, size, time } of sized) {
    plot.add("circle", { class: "input", cx: x(size), cy: y(time), r: 2.8 }, `${strings[inputs.detail[at]]}: size ${integer(inputs.size[at])}, ${duration(inputs.max[at])}`);
  }
  if (!growth) return;
  // The exponent was fitted to about these classes, so the line passes among them.
  const fitted = sizes.slice(-5);
  const [from, to] = [fitted[0].size, fitted.at(-1).size];
  const time = fitted.map(({ size, time }) => time - growth * (size - from)).sort((a, b) => a - b)[fitted.length >> 1];
  for (const [className, slope] of [["guide", 1], ["line", growth]]) {
    plot.add("line", { class: className, x1: x(from), y1: y(time), x2: x(to), y2: y(time + slope * (to - from)) });
  }
}
